"""Doing many tasks on other cores or other machines, with few of them under way at once."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Executor, Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from napari_mfish.errors import InputError
from napari_mfish.runtime import limit_threads

Task = TypeVar("Task")
Done = TypeVar("Done")

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# loky takes growth since a worker's first task for a leak, though that task may have been a bad file.
_ROOM = {"LOKY_MAX_MEMORY_LEAK_SIZE": "2e9"}
_PATIENCE = 20  # seconds, for a scheduler to answer


@dataclass(frozen=True)
class Workers:
    """So many `processes`, or those of the Dask `scheduler`. With neither, the caller works."""

    processes: int = 0
    scheduler: str | None = None

    def run(
        self, work: Callable[[Task], Done], tasks: Iterable[Task], lost: Callable[[Task], Done]
    ) -> Generator[Done, None, None]:
        """What `work` gives for each task as they finish, or `lost` for one that kills its worker."""
        if not (self.processes or self.scheduler):
            yield from map(work, tasks)
            return
        waiting = iter(tasks)
        while suspects := (yield from self._until_broken(work, waiting, lost)):
            # A dying process takes the whole pool with it, so each task that was under way is tried alone.
            for task in suspects:
                if (yield from Workers(1)._until_broken(work, iter([task]), lost)):
                    yield lost(task)

    def _until_broken(
        self, work: Callable[[Task], Done], waiting: Iterator[Task], lost: Callable[[Task], Done]
    ) -> Generator[Done, None, list[Task]]:
        running: dict[Future[Done], Task] = {}
        unsent: deque[Task] = deque()
        with _cluster(self.scheduler) if self.scheduler else _local_pool(self.processes) as (pool, size):
            try:
                while True:
                    while len(running) < 2 * size() and (task := next(waiting, None)) is not None:
                        unsent.append(task)
                        running[pool.submit(partial(_on_one_core, work), task)] = unsent.pop()
                    if not running:
                        return []
                    for future in wait(running, return_when=FIRST_COMPLETED).done:
                        killed = type(future.exception()).__name__ == "KilledWorker"  # Dask has given up
                        yield lost(running[future]) if killed else future.result()
                        del running[future]
            except BrokenExecutor:
                return [*running.values(), *unsent]


def _on_one_core(work: Callable[[Task], Done], task: Task) -> Done:
    import cv2

    cv2.setNumThreads(1)
    with limit_threads(1):
        return work(task)


@contextmanager
def _local_pool(processes: int) -> Iterator[tuple[Executor, Callable[[], int]]]:
    import loky

    pool = loky.ProcessPoolExecutor(
        processes, initializer=_serve, initargs=(os.getpid(),), env=_ONE_THREAD | _ROOM
    )
    try:
        yield pool, lambda: processes
    finally:
        pool.shutdown(kill_workers=True)


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    import psutil

    def watch() -> None:
        with suppress(psutil.Error):
            psutil.Process(parent).wait()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, Callable[[], int]]]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            "--scheduler needs Dask. Install it with: pip install 'napari-mfish[cluster]'"
        ) from error
    try:
        client = Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address} ({error}).") from error
    with client:
        try:
            yield client.get_executor(pure=False), lambda: max(sum(client.nthreads().values()), 1)
        except CancelledError as error:
            raise InputError(f"The Dask scheduler at {address} has gone. Run this again to go on.") from error
