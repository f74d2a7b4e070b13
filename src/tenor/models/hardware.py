"""Where the models run: on how many cores, on which device, and on which cluster."""

import os
import re
import sys
import warnings
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

from tenor.errors import InputError, check_at_least, needs_extra


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@dataclass(frozen=True)
class Hardware:
    """What the user asked for. What they left open is settled on the machine that does the work."""

    asked_workers: int | None = None
    asked_device: str | None = None
    cluster: str | None = None

    def __post_init__(self) -> None:
        check_at_least(1, workers=self.asked_workers)
        if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", self.asked_device or "auto"):
            raise InputError(f"There is no device {self.asked_device!r}. Use cpu, cuda or cuda:N.")

    @property
    def workers(self) -> int:
        return self.asked_workers or usable_cores()

    @property
    def is_remote(self) -> bool:
        return self.cluster not in (None, "local")

    @cached_property
    def device(self) -> str:
        if self.is_remote:
            return "cpu" if self.asked_device in (None, "auto") else self.asked_device
        if self.asked_device in (None, "auto"):
            gpus = range(_gpus()) if _has_driver() and find_spec("torch") else ()
            first = next(filter(_has_kernels, gpus), None)
            return "cpu" if first is None else f"cuda:{first}" if first else "cuda"
        if self.asked_device == "cpu":
            return "cpu"
        if (number := int(self.asked_device[5:] or 0)) >= _gpus():
            raise InputError(
                f"torch sees no GPU {self.asked_device!r} here.\n"
                "Use --device cpu, or install a CUDA build of torch on a machine with a GPU."
            )
        if not _has_kernels(number):
            raise InputError(
                f"This build of torch cannot run on the GPU {self.asked_device!r}.\n"
                "Use --device cpu, or install a build that supports that card."
            )
        return self.asked_device

    @property
    def floats(self) -> str:
        """What inference in torch computes in."""
        if self.device == "cpu":
            return "fp32"
        return "bf16 or fp32" if self.is_remote else "bf16" if has_bf16(self.device) else "fp32"


def has_bf16(device: str) -> bool:
    """In hardware. Older GPUs imitate it, more slowly than they compute in fp32."""
    import torch

    if device == "cpu":
        return torch.cpu._is_avx512_bf16_supported()
    with torch.cuda.device(device):
        return torch.cuda.is_bf16_supported(including_emulation=False)


def _has_driver() -> bool:
    """Asking torch takes seconds, which most laptops would spend to hear no."""
    if sys.platform == "win32":
        return Path(os.environ.get("SYSTEMROOT", ""), "System32", "nvcuda.dll").exists()
    return Path("/dev/nvidiactl").exists() or Path("/dev/dxg").exists()


def _gpus() -> int:
    with needs_extra("torch", "--device cuda"):
        import torch
    return torch.cuda.device_count() if torch.cuda.is_available() else 0


def _has_kernels(number: int) -> bool:
    """torch lists cards that are too old or too new for its build, and fails at the first sum."""
    import torch

    try:
        with warnings.catch_warnings(action="ignore"):
            return bool(torch.ones(2, device=f"cuda:{number}").sum().item())
    except RuntimeError:
        return False
