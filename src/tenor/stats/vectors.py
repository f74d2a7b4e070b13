"""Vectors as directions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def unit(vectors: NDArray[Any]) -> NDArray[Any]:
    """Each at length 1. One of length 0 stays so."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)
