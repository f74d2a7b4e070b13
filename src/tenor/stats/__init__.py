"""Statistics that know nothing of text."""

from typing import Any

from numpy.typing import NDArray

Numbers = NDArray[Any]
