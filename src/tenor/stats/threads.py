"""Hold BLAS to one thread while other threads work, since its idle ones spin on their cores."""

import threading
from contextlib import ExitStack
from functools import cache

from threadpoolctl import ThreadpoolController


class _OneBlasThread:
    """The limit is the whole process's, so the first caller sets it and the last one lifts it."""

    def __init__(self) -> None:
        self._lock, self._callers, self._limit = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._callers:
                self._limit.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
            self._callers += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._callers -= 1
            if not self._callers:
                self._limit.close()


_thread_pools = cache(ThreadpoolController)
one_blas_thread = _OneBlasThread()
