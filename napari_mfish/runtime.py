"""How long work reports its progress, and how many threads it may use."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Done = TypeVar("Done")

Progress = Callable[[float, str], None]
"""Told the share done, 0 to 1, and the step's name. It cancels the work by raising."""

_thread_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)


def silent(share: float, step: str) -> None:
    """The `Progress` of a caller who is not watching."""


def within(progress: Progress, start: float, end: float) -> Progress:
    """Map a step's own 0 to 1 onto the part of `progress` between `start` and `end`."""
    return lambda share, step: progress(start + share * (end - start), step)


def thread_count() -> int:
    """The cores that this process may run on, unless `limit_threads` says otherwise."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return _thread_limit.get() or cores or 1


def in_parallel(work: Callable[[Item], Done], items: Iterable[Item]) -> list[Done]:
    """`work` on each of a few large items, which gains as far as it runs outside Python."""
    if thread_count() == 1:
        return list(map(work, items))
    with ThreadPoolExecutor(thread_count()) as pool:
        return list(pool.map(work, items))


@contextmanager
def limit_threads(count: int) -> Iterator[None]:
    """Make the work started inside the block use `count` threads."""
    token = _thread_limit.set(count)
    try:
        yield
    finally:
        _thread_limit.reset(token)
