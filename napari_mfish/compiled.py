"""How compiled loops are declared, and how they use several cores."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

import numba
from numba.core import event

from napari_mfish.runtime import Progress, silent, thread_count

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class _Announcer(event.Listener):
    """Says once, as a warning in the log, why the first analysis takes so long."""

    announced = False

    def on_start(self, compiling: event.Event) -> None:
        if not self.announced and compiling.data["dispatcher"].py_func.__module__.startswith(__package__):
            self.announced = True
            logging.getLogger(__package__).warning(
                "Compiling for this computer, as is needed once after installing."
            )

    def on_end(self, _: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile `function` on its first call, and keep the machine code for later runs.

    The kernel releases the GIL, and divides by zero as numpy does. Keep kernels that call each other
    in one file: numba's cache does not notice an edit to a callee in another.
    """
    options = {
        "nogil": True,
        "error_model": "numpy",  # a check before each division would stop loops from vectorising
        "fastmath": {"contract"},  # fused multiply-add only, so NaN and the order of sums are kept
        "no_cfunc_wrapper": True,
    }
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no folder for the cache is writable, so each run compiles afresh
        return numba.njit(**options)(function)


def map_chunks(
    work: Callable[[slice], Result],
    count: int,
    *,
    chunk_size: int,
    progress: Progress = silent,
    step: str = "",
) -> list[Result]:
    """Run `work` on successive slices of `range(count)`, on `thread_count()` threads.

    The slices do not depend on the number of threads, so neither do the results. This stands in for
    numba's `parallel=True`, which can abort the process when two threads use it at once.

    Parameters
    ----------
    work
        Called once with each slice. It gains from threads as far as it runs in kernels or numpy.
    count, chunk_size
        The number of items in all, and in one slice.
    progress, step
        `progress` is called on the caller's thread after each slice, with `step` as the name. If it
        raises, slices that have not started are dropped.

    Returns
    -------
    list
        What `work` returned, in the order of the slices.
    """
    chunks = [slice(start, min(start + chunk_size, count)) for start in range(0, count, chunk_size)]
    threads = thread_count()
    pool = ThreadPoolExecutor(threads)
    run = pool.map if threads > 1 and len(chunks) > 1 else map
    results = []
    try:
        for result in run(work, chunks):
            results.append(result)
            progress(len(results) / len(chunks), step)
    finally:
        pool.shutdown(cancel_futures=True)
    return results
