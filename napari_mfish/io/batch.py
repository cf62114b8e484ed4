"""Analysing many spreads into result folders."""

import multiprocessing
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import cv2
from threadpoolctl import threadpool_limits

from napari_mfish.analysis import analyse
from napari_mfish.errors import InputError
from napari_mfish.io.images import find_spreads, read_labels, read_spread, spread_name
from napari_mfish.io.results import free_folder, write_result
from napari_mfish.runtime import limit_threads, thread_count
from napari_mfish.settings import Settings
from napari_mfish.spread.kit_table import find_kit
from napari_mfish.spread.training import draw_training

_WORTH_A_PROCESS = 4  # spreads; starting a process takes as long as about three


@dataclass(frozen=True)
class Task:
    source: Path
    folder: Path
    settings: Settings
    training: Path | None


@dataclass(frozen=True)
class Outcome:
    summary: str
    failed: bool = False


def plan_batch(
    paths: Sequence[Path], out: Path, settings: Settings, training: Path | None = None
) -> list[Task]:
    """A task for each spread. No two share a folder, and none takes that of another spread's result."""
    sources = find_spreads(paths)
    if not sources:
        raise InputError(f"There is no TIFF image in {', '.join(map(str, paths))}.")
    if training and len(sources) > 1:
        raise InputError(f"{training} can train on one spread only, but {len(sources)} were given.")
    if settings.kit:
        find_kit(settings.kit)
    tasks = []
    taken: set[str] = set()
    for source in sources:
        folder = free_folder(out, spread_name(source), [source], taken)
        taken.add(folder.name.casefold())
        tasks.append(Task(source, folder, settings, training))
    return tasks


def classify_files(tasks: Sequence[Task], jobs: int | None = None) -> Iterator[Outcome]:
    """Do the `tasks` on `jobs` cores. A bad spread is reported, and the rest are done."""
    cores = jobs or thread_count()
    workers = min(cores, len(tasks) // _WORTH_A_PROCESS)
    if workers < 2:
        with limit_threads(cores):
            yield from map(_classify, tasks)
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"))
    try:
        yield from pool.map(_classify_on_one_core, tasks)
    finally:
        pool.shutdown(cancel_futures=True)


def _classify_on_one_core(task: Task) -> Outcome:
    cv2.setNumThreads(1)
    with limit_threads(1), threadpool_limits(1):
        return _classify(task)


def _classify(task: Task) -> Outcome:
    settings = task.settings
    try:
        spread = read_spread(task.source)
        picks = (
            draw_training(read_labels(task.training), settings.samples, settings.seed)
            if task.training
            else None
        )
        result = analyse(spread, settings, training=picks, picks=picks)
        write_result(result, task.folder)
    except InputError as error:
        return Outcome(str(error), failed=True)
    except OSError as error:
        return Outcome(f"{task.folder}: {error.strerror or error}.", failed=True)
    review = (
        f"  (review: {'; '.join(result.review_reasons)})" if result.iscn and result.review_reasons else ""
    )
    return Outcome(f"{task.folder.name}: {result.verdict or 'classified'}{review}")
