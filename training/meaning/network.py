"""The meaning model in torch: an encoder, and linear heads on each token."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from tenor.models.checkpoints import Checkpoint
from tenor.models.loop import padded, trainable_encoder
from tenor.models.tokens import open_word_pieces
from tenor.statements import heads


class Network(torch.nn.Module):
    def __init__(self, base: Checkpoint, device: str, dropout: float = 0) -> None:
        super().__init__()
        self.base, self.device = base, device
        self.encoder = trainable_encoder(base, device, dropout, add_pooling_layer=False)
        self.encoder.embeddings.requires_grad_(False)
        width = self.encoder.config.hidden_size
        self.labels = torch.nn.Linear(width, heads.VECTOR.start, device=device)
        self.vector = torch.nn.Linear(width, heads.DIMENSIONS, device=device)
        self.topic = torch.nn.Linear(heads.DIMENSIONS, heads.TOPIC_DIMENSIONS, False, device)

    def tokens(self, texts: Sequence[str]) -> tuple[Tensor, Tensor, Tensor]:
        """Ids, the mask of real tokens, and where each token starts: -1 for a mark or padding."""
        ids, offsets = open_word_pieces(self.base).encode(texts)
        starts = [[start if end else -1 for start, end in each] for each in offsets]
        filled, mask = padded(ids, self.encoder.config.pad_token_id, self.device)
        return filled, mask, padded(starts, -1, self.device)[0]

    def states(self, ids: Tensor, mask: Tensor) -> Tensor:
        return self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        states = self.states(ids, mask)
        return torch.cat([self.labels(states), self.vector(states)], -1).float()

    def whole(self, texts: Sequence[str]) -> Tensor:
        """The outputs for short texts that are all core."""
        ids, mask, starts = self.tokens(texts)
        return mean_over(self(ids, mask), starts >= 0)

    def arrays(self) -> dict[str, np.ndarray]:
        """What has been learned, by the names that `checkpoints.Adapted` reads."""
        arrays = {
            name.removeprefix("encoder."): each.detach().float().cpu().numpy()
            for name, each in self.named_parameters()
            if each.requires_grad
        }
        for part in "weight", "bias":
            both = arrays.pop(f"labels.{part}"), arrays.pop(f"vector.{part}")
            arrays[f"heads.{part}"] = np.concatenate(both)
        return arrays


def mean_over(values: Tensor, chosen: Tensor) -> Tensor:
    return (values * chosen[..., None]).sum(1) / chosen.sum(1, keepdim=True).clamp(min=1)
