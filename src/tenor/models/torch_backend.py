"""Models in torch: loading them quietly, running an encoder, and coping with a full GPU."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, TypeVar

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from torch.nn import functional
from torch.overrides import TorchFunctionMode
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForSequenceClassification,
    AutoModelForTextEncoding,
)
from transformers.utils import logging

from tenor.errors import InputError, TenorError
from tenor.models.checkpoints import Checkpoint
from tenor.models.hardware import has_bf16

Item = TypeVar("Item")
Result = TypeVar("Result")


@contextmanager
def quietly() -> Iterator[None]:
    """Without progress bars, or the report on weights that are left out on purpose."""
    level, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if had_bars:
            logging.enable_progress_bar()


@contextmanager
def on_cores(count: int | None) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count or before)
    try:
        yield
    finally:
        torch.set_num_threads(before)


class _ThroughOneDnn(TorchFunctionMode):
    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is torch.addmm and not kwargs:
            # GPT-2's spelling of a linear layer.
            func, args = functional.linear, (args[1], args[2].T, args[0])
        if func is functional.linear and args[0].numel() and args[0].dtype == torch.float32:
            return func(args[0].to_mkldnn(), *args[1:], **kwargs or {}).to_dense()
        return func(*args, **kwargs or {})


def wide_products(device: torch.device) -> AbstractContextManager[Any]:
    """For inference in fp32. torch's default, MKL, leaves the AVX-512 of AMD's processors idle."""
    is_wide = device.type == "cpu" and torch.backends.cpu.get_cpu_capability() == "AVX512"
    return _ThroughOneDnn() if is_wide and torch.backends.mkldnn.is_available() else nullcontext()


def precision(device: str) -> torch.dtype:
    return torch.bfloat16 if device != "cpu" and has_bf16(device) else torch.float32


def architecture(name: str, config: dict[str, Any]) -> Any:
    """A configuration of one of transformers' own classes, so that no remote code runs."""
    try:
        return AutoConfig.for_model(**config)
    except (ValueError, TypeError) as error:
        raise InputError(
            f"transformers does not know the architecture of {name}, and tenor runs no code that "
            "comes with a model.\nChoose another model, or upgrade transformers."
        ) from error


def load_encoder(model: Checkpoint, auto: Any = AutoModel, **options: Any) -> Any:
    """It is refused on its configuration alone, before any weights are fetched."""
    settings = model.config()
    config = architecture(model.name, settings)
    if auto is AutoModel and settings.get("architectures") == ["T5EncoderModel"]:
        auto = AutoModelForTextEncoding
    if (
        type(config) not in auto._model_mapping
        or (config.is_encoder_decoder and auto is AutoModel)
        or auto._model_mapping[type(config)].main_input_name != "input_ids"
        or "vision_config" in settings
    ):
        raise InputError(f"{model.name} is not a text encoder. Choose one such as roberta-base.")
    is_known = any(hasattr(transformers, each) for each in settings.get("architectures") or ())
    if ("auto_map" in settings and not is_known) or "quantization_config" in settings:
        raise InputError(
            f"{model.name} comes with code of its own or is quantised, and tenor runs neither.\n"
            "Choose a model that transformers loads as it is."
        )
    state = {name: torch.from_numpy(each) for name, each in model.weights().items()}
    with quietly():
        return auto._model_mapping[type(config)].from_pretrained(
            None, config=config, state_dict=state, **({"dtype": torch.float32} | options)
        )


def in_halves(run: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item]) -> list[Result]:
    """Run a batch, halving it for as long as the device runs out of memory."""
    try:
        return run(items)
    except torch.OutOfMemoryError:
        if len(items) == 1:
            raise TenorError(
                "The GPU ran out of memory on a single text. Use --device cpu, or a smaller model."
            ) from None
    # Only out here has the error let go of the tensors that it was holding.
    torch.cuda.empty_cache()
    middle = len(items) // 2
    return in_halves(run, items[:middle]) + in_halves(run, items[middle:])


class TorchEncoder:
    """For GPUs, and for encoders that the int8 path cannot run. With its head it gives logits."""

    def __init__(self, model: Checkpoint, device: str, with_head: bool = False) -> None:
        self.batch_tokens = 2048 if device == "cpu" else 65_536
        auto = AutoModelForSequenceClassification if with_head else AutoModel
        self._network = load_encoder(model, auto, dtype=precision(device)).to(device).eval()
        self._output = "logits" if with_head else "last_hidden_state"
        self._turn = threading.Lock()

    def __call__(
        self, ids: list[list[int]], types: list[list[int]] | None = None
    ) -> NDArray[np.float32]:
        @torch.inference_mode()
        def run(rows: Sequence[int]) -> list[NDArray[np.float32]]:
            inputs = {"input_ids": ids} | ({"token_type_ids": types} if types else {})
            tensors = {
                name: torch.from_numpy(np.array([each[at] for at in rows])).to(self._network.device)
                for name, each in inputs.items()
            }
            return [self._network(**tensors)[self._output].cpu().float().numpy()]

        with self._turn:
            return np.concatenate(in_halves(run, range(len(ids))))
