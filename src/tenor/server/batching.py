"""Run the texts of requests that wait at the same time as one batch."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate
from typing import Any

from starlette.exceptions import HTTPException

from tenor.execution.runner import Tables

Rows = dict[str, list[dict[str, Any]]]
_BATCH_CHARACTERS, _WAITING_CHARACTERS = 250_000, 4_000_000
# Clients that were answered together come back together, and a fuller batch is more efficient.
_GATHERING_SECONDS = 0.006


class Batcher:
    """`run` gives tables with a `row` for each record."""

    def __init__(self, run: Callable[[list[Any]], Tables], at_once: int = 1) -> None:
        self._run, self._free, self._threads = run, at_once, ThreadPoolExecutor(at_once)
        self._waiting: deque[tuple[list[Any], int, asyncio.Future[Rows]]] = deque()

    async def __call__(self, records: list[Any]) -> Rows:
        if sum(size for _, size, _ in self._waiting) > _WAITING_CHARACTERS:
            raise HTTPException(
                503, "The server is busy. Try again in a moment.", {"Retry-After": "5"}
            )
        future = asyncio.get_running_loop().create_future()
        self._waiting.append((records, len(str(records)), future))
        asyncio.get_running_loop().call_later(_GATHERING_SECONDS, self._start)
        return await future

    def _start(self) -> None:
        if not (self._free and self._waiting):
            return
        taken, size = [], 0
        while self._waiting and size < _BATCH_CHARACTERS:
            taken.append(self._waiting.popleft())
            size += taken[-1][1]
        self._free -= 1

        def deliver(done: asyncio.Future[list[Rows]]) -> None:
            self._free += 1
            self._start()
            for at, (_, _, future) in enumerate(taken):
                if future.cancelled():
                    continue
                if error := done.exception():
                    future.set_exception(error)
                else:
                    future.set_result(done.result()[at])

        requests = [records for records, _, _ in taken]
        asyncio.get_running_loop().run_in_executor(
            self._threads, self._parted, requests
        ).add_done_callback(deliver)

    def _parted(self, requests: list[list[Any]]) -> list[Rows]:
        tables = self._run([record for each in requests for record in each])
        firsts = [0, *accumulate(map(len, requests))]
        owners = [at for at, each in enumerate(requests) for _ in each]
        results: list[Rows] = [{name: [] for name in tables} for _ in requests]
        for name, table in tables.items():
            for row in table.to_dicts():
                row["row"] -= firsts[owner := owners[row["row"]]]
                results[owner][name].append(row)
        return results
