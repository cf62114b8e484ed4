"""Analysing many spreads into result folders."""

import errno
import hashlib
import json
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from napari_mfish._version import __version__
from napari_mfish.errors import InputError, UnclearChannels
from napari_mfish.io.edits import EDITS
from napari_mfish.io.finding import find_spreads
from napari_mfish.io.folders import Folders
from napari_mfish.io.images import read_labels, read_source
from napari_mfish.io.record import Json, record_of, settings_record
from napari_mfish.io.results import holds_work, peek_record, write_result
from napari_mfish.runtime import limit_threads, thread_count
from napari_mfish.saving import replacing_file, settle, sweep
from napari_mfish.settings import Settings
from napari_mfish.spread.kit_table import find_kit, known_kits
from napari_mfish.spread.source import Source
from napari_mfish.spread.training import draw_training
from napari_mfish.tables import write_table
from napari_mfish.workers import Workers

SUMMARY = "summary.csv"
ANALYSED, EARLIER, KEPT, FAILED = "analysed", "analysed earlier", "kept for its corrections", "failed"
_WORTH_A_PROCESS = 4  # spreads; starting a process takes as long as about three


@dataclass(frozen=True, eq=False)
class Task:
    """`recipe` stands for everything but the images that decides the result."""

    source: Source
    folder: Path
    settings: Settings
    training: Path | None = None
    overwrite: bool = False
    recipe: str = ""


@dataclass(frozen=True)
class Outcome:
    """`note` says what to review, why there is no karyotype, or why it failed."""

    folder: Path
    status: str
    iscn: str = ""
    note: str = ""
    kit: str = ""
    unclear_channels: bool = False
    disk_full: bool = False

    @property
    def failed(self) -> bool:
        return self.status == FAILED

    @classmethod
    def of(cls, folder: Path, status: str, record: Json) -> "Outcome":
        note = " ".join(record.get("problems", ())) or "; ".join(record.get("review_reasons", ()))
        return cls(folder, status, record.get("iscn", ""), note, record.get("kit") or "")


def plan_batch(
    paths: Sequence[Path],
    out: Path,
    settings: Settings,
    training: Path | None = None,
    *,
    channels: Sequence[str] = (),
    overwrite: bool = False,
) -> list[Task]:
    """A task for each spread. No two share a folder, and none takes that of another spread's result."""
    sources = [replace(source, channels=tuple(channels)) for source in find_spreads(paths)]
    if not sources:
        raise InputError(f"There is no M-FISH image in {', '.join(map(str, paths))}.")
    if training and len(sources) > 1:
        raise InputError(f"{training} can train on one spread only, but {len(sources)} were given.")
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file, and the results need a folder.")
    kits = [find_kit(settings.kit)] if settings.kit else known_kits().values()
    if settings.kit and Path(settings.kit).is_file():  # a worker may be in another folder
        settings = replace(settings, kit=str(Path(settings.kit).resolve()))
    tables = [(kit.name, kit.fluors, kit.codes.tolist(), kit.colours.tolist()) for kit in kits]
    picks = Source("", (training,)).fingerprint if training else ""
    told = json.dumps([__version__, settings_record(settings), tables, channels, picks])
    recipe, folders = hashlib.sha256(told.encode()).hexdigest()[:20], Folders(out.resolve())
    training = training.resolve() if training else None
    return [Task(s, folders.for_source(s), settings, training, overwrite, recipe) for s in sources]


def classify_files(
    tasks: Sequence[Task], jobs: int | None = None, *, scheduler: str | None = None, aside: bool = False
) -> Generator[Outcome, None, None]:
    """Do the `tasks` on `jobs` cores. A bad spread is reported, and the rest are done.

    What is finished already comes first. `aside` keeps the work out of this process, and leaves it a core.
    """
    cores, todo = jobs or max(thread_count() - aside, 1), []
    for task in tasks:
        if outcome := _finished(task):
            yield outcome
        else:
            todo.append(task)
    if not todo:
        return
    processes = min(cores, len(todo) // _WORTH_A_PROCESS)
    workers = Workers(max(processes, 1) if aside or processes > 1 else 0, scheduler)
    _sweep(todo)
    try:
        with closing(
            workers.run(partial(_classify, cores=None if workers != Workers() else cores), todo, _lost)
        ) as outcomes:
            for outcome in outcomes:
                yield outcome
                if outcome.disk_full:
                    return
    finally:
        _sweep(todo)


def write_summary(tasks: Sequence[Task], outcomes: Sequence[Outcome], out: Path) -> None:
    known = {outcome.folder: outcome for outcome in outcomes}

    def row(task: Task) -> list[str]:
        outcome = known.get(task.folder, Outcome(task.folder, "not reached"))
        written = outcome.status in (ANALYSED, EARLIER, KEPT)
        review = ("yes" if outcome.note else "no") * written
        told = outcome.status, outcome.iscn, review, outcome.note, outcome.kit
        return [task.source.name, *told, task.folder.name * written, str(task.source.files[0])]

    columns = ("spread", "status", "iscn", "needs_review", "note", "kit", "folder", "source")
    with replacing_file(out / SUMMARY) as draft:
        write_table(draft, columns, map(row, tasks))


def _finished(task: Task) -> Outcome | None:
    if task.overwrite or not task.folder.exists():
        return None
    record = peek_record(task.folder)
    if holds_work(task.folder):
        return Outcome.of(task.folder, KEPT, record)
    with suppress(InputError, OSError):  # met again, and named, when it is redone
        if task.recipe and (record.get("recipe"), record.get("fingerprint")) == (
            task.recipe,
            task.source.fingerprint,
        ):
            settle(task.folder)
            return Outcome.of(task.folder, EARLIER, record)
    return None


def _classify(task: Task, cores: int | None) -> Outcome:
    from napari_mfish.analysis import analyse  # a process that only hands out tasks need not load it

    settings = task.settings
    try:
        picks = (
            draw_training(read_labels(task.training), settings.samples, settings.seed)
            if task.training
            else None
        )
        with limit_threads(cores or thread_count()):
            result = analyse(read_source(task.source), settings, training=picks, picks=picks)
        if finished := _finished(task):  # a person may have started on it meanwhile
            return finished
        write_result(result, task.folder, recipe=task.recipe)
        (task.folder / EDITS).unlink(missing_ok=True)
        return Outcome.of(task.folder, ANALYSED, record_of(result, task.folder))
    except InputError as error:
        return Outcome(
            task.folder, FAILED, note=str(error), unclear_channels=isinstance(error, UnclearChannels)
        )
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        return Outcome(task.folder, FAILED, note=f"{task.folder}: {error.strerror or error}.", disk_full=full)
    except Exception as error:  # one odd spread must not end a night's work
        return Outcome(task.folder, FAILED, note=f"{task.source}: it could not be analysed ({error!r}).")


def _lost(task: Task) -> Outcome:
    return Outcome(task.folder, FAILED, note=f"{task.source}: its process died, perhaps for want of memory.")


def _sweep(tasks: Sequence[Task]) -> None:
    for parent in {task.folder.parent for task in tasks}:
        sweep(parent, {task.folder.name for task in tasks})
