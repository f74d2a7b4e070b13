"""Run a batch function on a Dask cluster, whose workers share no disk with this machine."""

import ctypes
import logging
import os
import platform
import shutil
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from distributed import Client, KilledWorker, LocalCluster, Worker, WorkerPlugin, get_worker

from tenor import __version__, packing
from tenor.errors import InputError, TenorError
from tenor.execution.runner import BatchFunction, Runner
from tenor.models import hub
from tenor.models.hardware import Hardware

_CONNECT_SECONDS, _WORKERS_SECONDS = 10, 120
_AGAIN = "Run the same command again to go on."
_TRIM, _KEPT_BYTES = "MALLOC_TRIM_THRESHOLD_", 32 * 2**20
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
log = logging.getLogger("tenor")


class _Delivery(WorkerPlugin):  # type: ignore[misc,unused-ignore]
    """Brings the model to each worker once, and to any that joins later."""

    def __init__(self, function: BatchFunction, model: Any, device: str | None) -> None:
        self.function, self.model, self.device = function, model, device
        named = (hub.HubModel(**each) for each in packing.models_in(model))
        self.folders = {
            each.revision: {
                name: path.read_bytes() for name, path in hub.model_files(Path(each.name)).items()
            }
            for each in named
            if each.is_folder
        }

    def setup(self, worker: Worker) -> None:
        self.hardware = Hardware(worker.state.nthreads, self.device)
        _keep_freed_memory(_KEPT_BYTES)
        self.root = Path(worker.local_directory, f"tenor-{uuid.uuid4().hex}")
        for revision, files in self.folders.items():
            (folder := self.root / revision).mkdir(parents=True)
            while files:
                name, content = files.popitem()
                (folder / name).parent.mkdir(exist_ok=True)
                (folder / name).write_bytes(content)
            hub.DELIVERED[revision] = folder

    def teardown(self, worker: Worker) -> None:
        shutil.rmtree(self.root, ignore_errors=True)
        _keep_freed_memory(int(os.environ.get(_TRIM, 0)))


def _keep_freed_memory(size: int) -> None:
    """Dask has glibc return freed memory at once, which leaves an encoder mostly page-faulting."""
    if _TRIM in os.environ and platform.libc_ver()[0] == "glibc":
        for setting in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(setting, size)


def _run(name: str, batch: Any) -> Any:
    delivery: Any = get_worker().plugins[name]
    return delivery.function(delivery.model, batch, delivery.hardware)


@contextmanager
def on_cluster(function: BatchFunction, model: Any, hardware: Hardware) -> Iterator[Runner]:
    with ExitStack() as stack:
        client = stack.enter_context(_connected(hardware, stack))
        _check_workers(client)
        name = f"tenor-{uuid.uuid4().hex}"
        client.register_plugin(_Delivery(function, model, hardware.asked_device), name=name)

        def start(batch: Any) -> Callable[[], Any]:
            future = client.submit(_run, name, batch, pure=False)

            def wait() -> Any:
                try:
                    return future.result()
                except (KilledWorker, CancelledError, OSError) as error:
                    raise TenorError(f"The cluster failed: {error!r}.\n{_AGAIN}") from error

            return wait

        try:
            yield Runner(start, 3 * sum(client.nthreads().values()))
        finally:
            with suppress(Exception):
                client.unregister_worker_plugin(name)


def _connected(hardware: Hardware, stack: ExitStack) -> Client:
    if hardware.cluster == "local":
        cluster = LocalCluster(
            n_workers=hardware.workers,
            threads_per_worker=1,
            host="127.0.0.1",
            # Left alone, the dashboard would listen on every interface.
            dashboard_address="127.0.0.1:0",
            worker_dashboard_address="127.0.0.1:0",
            memory_limit=None,
            silence_logs=logging.CRITICAL,
        )
        log.info("The cluster's dashboard is at %s", stack.enter_context(cluster).dashboard_link)
        return Client(cluster, set_as_default=False)
    try:
        return Client(hardware.cluster, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {hardware.cluster}.\n"
            "Give its address, such as tcp://HOST:8786, or use --cluster local."
        ) from error


def _check_workers(client: Client) -> None:
    """Another release would give other results."""
    try:
        client.wait_for_workers(1, _WORKERS_SECONDS)
        versions = set(client.run(lambda: __import__("tenor").__version__).values())
    except TimeoutError as error:
        raise InputError("The cluster has no workers. Start some with `dask worker`.") from error
    except ModuleNotFoundError:
        versions = {"none"}
    if versions != {__version__}:
        raise InputError(
            f"Every worker needs tenor {__version__}, and they have: {', '.join(versions)}."
        )
