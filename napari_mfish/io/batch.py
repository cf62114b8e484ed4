"""Analysing many spreads into result folders."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import loky
from threadpoolctl import threadpool_limits

from napari_mfish.analysis import analyse
from napari_mfish.errors import InputError
from napari_mfish.io.edits import EDITS
from napari_mfish.io.images import find_spreads, read_labels, read_source
from napari_mfish.io.results import free_folder, has_result, holds_work, read_summary, write_result
from napari_mfish.io.source import Source
from napari_mfish.runtime import limit_threads, thread_count
from napari_mfish.settings import Settings
from napari_mfish.spread.kit_table import find_kit
from napari_mfish.spread.training import draw_training

_WORTH_A_PROCESS = 4  # spreads; starting a process takes as long as about three


@dataclass(frozen=True, eq=False)
class Task:
    source: Source
    folder: Path
    settings: Settings
    training: Path | None = None
    overwrite: bool = False


@dataclass(frozen=True)
class Outcome:
    task: Task
    summary: str
    failed: bool = False


def plan_batch(
    paths: Sequence[Path],
    out: Path,
    settings: Settings,
    training: Path | None = None,
    *,
    overwrite: bool = False,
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
        folder = free_folder(out, source.name, source.fingerprint, source.files, taken)
        taken.add(folder.name.casefold())
        tasks.append(Task(source, folder, settings, training, overwrite))
    return tasks


def classify_files(tasks: Sequence[Task], jobs: int | None = None) -> Iterator[Outcome]:
    """Do the `tasks` on `jobs` cores. A bad spread is reported, and the rest are done."""
    cores = jobs or thread_count()
    workers = min(cores, len(tasks) // _WORTH_A_PROCESS)
    if workers < 2:
        with limit_threads(cores):
            yield from map(_classify, tasks)
        return
    yield from classify_aside(tasks, workers)


def classify_aside(tasks: Sequence[Task], workers: int | None = None) -> Generator[Outcome, None, None]:
    """In other processes, which by default leave one core to the caller."""
    pool = loky.ProcessPoolExecutor(workers or max(thread_count() - 1, 1))
    try:
        for task, outcome in zip(tasks, pool.map(_classify_on_one_core, tasks), strict=True):
            yield replace(outcome, task=task)
    finally:
        pool.shutdown(kill_workers=True)


def _classify_on_one_core(task: Task) -> Outcome:
    cv2.setNumThreads(1)
    with limit_threads(1), threadpool_limits(1):
        return _classify(task)


def _kept(task: Task) -> Outcome | None:
    if task.overwrite or not holds_work(task.folder):
        return None
    iscn = read_summary(task.folder).iscn if has_result(task.folder) else ""
    return Outcome(
        task, f"{task.folder.name}: {iscn}  (kept, since a person has worked on it; --overwrite replaces it)"
    )


def _classify(task: Task) -> Outcome:
    settings = task.settings
    try:
        if kept := _kept(task):
            return kept
        spread = read_source(task.source)
        picks = (
            draw_training(read_labels(task.training), settings.samples, settings.seed)
            if task.training
            else None
        )
        result = analyse(spread, settings, training=picks, picks=picks)
        if kept := _kept(task):  # a person may have started on it meanwhile
            return kept
        write_result(result, task.folder)
        (task.folder / EDITS).unlink(missing_ok=True)
    except InputError as error:
        return Outcome(task, str(error), failed=True)
    except OSError as error:
        return Outcome(task, f"{task.folder}: {error.strerror or error}.", failed=True)
    review = (
        f"  (review: {'; '.join(result.review_reasons)})" if result.iscn and result.review_reasons else ""
    )
    return Outcome(task, f"{task.folder.name}: {result.verdict or 'classified'}{review}")
