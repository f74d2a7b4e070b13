"""Find personal details in text, and mask them in whatever is made to be passed on."""

from tenor.privacy.masking import blanked, masked, masked_column, masked_pieces

__all__ = ["blanked", "masked", "masked_column", "masked_pieces"]
