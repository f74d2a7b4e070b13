"""Go on with an encoder's masked-word training, on a user's unlabelled text."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from torch.nn import functional
from transformers import AutoModelForMaskedLM

from tenor.errors import InputError
from tenor.models.hub import HubModel
from tenor.models.loop import batches_by_length, fit, padded, trainable_encoder
from tenor.models.tokens import open_framer

_MASKED, _RATE, _LONGEST, _BATCH_TOKENS = 0.15, 5e-5, 128, 2048


def adapt_to_text(
    encoder: Any,
    base: HubModel,
    texts: Sequence[str],
    checkpoint_stem: Path | None,
    progress: Callable[[int, int], object],
) -> None:
    """One pass over the texts. The encoder is changed in place."""
    framer = open_framer(base, _LONGEST)
    marks = [framer.tokenizer.token_to_id(each) for each in ("[MASK]", "<mask>")]
    if (mark := next((each for each in marks if each is not None), None)) is None:
        raise InputError(f"{base.name} has no mask token, so --adapt cannot train it.")
    model = trainable_encoder(base, str(encoder.device), auto=AutoModelForMaskedLM)
    windows = [each.ids for each in framer.windows(texts) if len(each.ids) > 2]
    batches = batches_by_length(list(map(len, windows)), _BATCH_TOKENS, 0)
    # Sentence encoders come without the head. A new one learns alone before it may steer them.
    has_head = base.weights(
        lambda name: any(h in name for h in ("predictions", "lm_head", "vocab_"))
    )

    def loss_of(batch: list[int]) -> torch.Tensor:
        ids, real = padded(
            [windows[at] for at in batch], model.config.pad_token_id or 0, model.device
        )
        inner = real.roll(-1, 1) & real
        inner[:, [0, -1]] = False
        draws = torch.rand(ids.shape, device=ids.device).masked_fill(~inner, 2)
        chosen = draws <= max(_MASKED, draws.min().item())
        shown = ids.masked_fill(chosen & (draws < 0.8 * _MASKED), mark)
        # Only the chosen places go through the wide output layer.
        output = model.get_output_embeddings()
        with output.register_forward_pre_hook(lambda _, inputs: inputs[0][chosen]):
            logits = model(shown, attention_mask=real).logits
        return functional.cross_entropy(logits.float(), ids[chosen])

    if not has_head:
        model.base_model.requires_grad_(False)
        fit(model, loss_of, batches[: len(batches) // 4 + 1], 1e-3)
        model.base_model.requires_grad_(True)
    checkpoint = checkpoint_stem and checkpoint_stem.with_suffix(".adapting")
    fit(
        model,
        loss_of,
        batches,
        _RATE,
        checkpoint=checkpoint,
        on_step=lambda done, total, _: progress(done, total),
    )
    encoder.load_state_dict(model.base_model.state_dict(), strict=False)
