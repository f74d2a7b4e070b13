"""The errors that tenor raises on purpose."""


class TenorError(Exception):
    """A failure whose message is fit to show as it stands. The command exits with status 1."""


class InputError(TenorError):
    """Input that the user can mend. The command exits with status 2."""
