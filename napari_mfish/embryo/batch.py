"""Annotating many images into a table, on all cores, in a way that can be taken up again."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import astuple, dataclass, replace
from pathlib import Path

from napari_mfish._version import __version__
from napari_mfish.embryo.examples import Example
from napari_mfish.embryo.files import replacing
from napari_mfish.embryo.folder import Entry, annotate_files, check_count, rank, table_columns, table_row
from napari_mfish.embryo.model import SHIPPED_MODELS, Model, load_model
from napari_mfish.runtime import Progress, limit_threads, silent, thread_count
from napari_mfish.tables import Cell, write_table
from napari_mfish.workers import Workers

_CHUNK = 64
_WORTH_A_PROCESS = 400  # images; starting a process takes as long as about three hundred


@dataclass(frozen=True)
class Job:
    """`existing` are annotations to check, by image."""

    out: Path
    model: str
    stage_range: str | None
    threshold: float
    existing: dict[Path, Example] | None
    images: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Line:
    """One image's row of the table. `stamp` changes when its file does."""

    image: str
    stamp: str
    cells: list[Cell]
    rank: float
    notes: Sequence[str]
    readable: bool
    annotated: bool


def annotate_into_table(
    job: Job, jobs: int | None = None, scheduler: str | None = None, progress: Progress = silent
) -> list[Line]:
    """Write `job.out`, surest first. Until then the finished rows wait in a hidden file beside it."""
    check_count(job.images)
    model, cores = load_model(job.model), jobs or thread_count()
    journal = job.out.with_name(f".{job.out.name}.{_recipe(job)}.unfinished")
    stamps = {str(image): _stamp(image) for image in job.images}
    lines = {
        line.image: line for line in _read(journal) if line.readable and stamps.get(line.image) == line.stamp
    }
    todo = [image for image in job.images if str(image) not in lines]
    parts = (_part(job, todo[start : start + _CHUNK]) for start in range(0, len(todo), _CHUNK))
    processes = min(cores, len(todo) // _WORTH_A_PROCESS)
    finishing = Workers(processes * (processes > 1), scheduler).run(_annotate, parts, _lost)
    job.out.parent.mkdir(parents=True, exist_ok=True)
    with limit_threads(cores), closing(finishing), journal.open("a") as file:
        for done in finishing:
            # Each starts on a line of its own, whatever an interruption left before it.
            print(*(f"\n{json.dumps(astuple(line))}" for line in done), sep="", end="", file=file, flush=True)
            lines |= {line.image: line for line in done}
            progress(len(lines) / len(stamps), f"Annotated {len(lines):,} of {len(stamps):,}")
    ranked = sorted((lines[image] for image in stamps), key=lambda line: line.rank)
    with replacing(job.out) as draft:
        write_table(draft, table_columns(model, job.existing), (line.cells for line in ranked))
    journal.unlink()
    return ranked


def _part(job: Job, images: Sequence[Path]) -> Job:
    existing = job.existing and {image: job.existing[image] for image in images if image in job.existing}
    return replace(job, images=tuple(images), existing=existing)


def _annotate(job: Job) -> list[Line]:
    known = [Example(image, stage_range=job.stage_range) for image in job.images]
    model = load_model(job.model)
    return _lines(job, model, annotate_files(known, model))


def _lost(job: Job) -> list[Line]:
    cause = "its process died, perhaps for want of memory."
    entries = [Entry(Example(image), None, None, (f"{image}: {cause}",)) for image in job.images]
    return _lines(job, load_model(job.model), entries)


def _lines(job: Job, model: Model, entries: list[Entry]) -> list[Line]:
    return [
        Line(
            str(entry.known.image),
            _stamp(entry.known.image),
            table_row(entry, job.out, model, job.threshold, job.existing),
            rank(entry, job.threshold),
            entry.notes,
            entry.embryo is not None,
            entry.reading is not None,
        )
        for entry in entries
    ]


def _recipe(job: Job) -> str:
    model = job.model if job.model in SHIPPED_MODELS else job.model + _stamp(Path(job.model))
    told = repr((__version__, model, job.stage_range, job.threshold, job.existing))
    return hashlib.sha256(told.encode(errors="replace")).hexdigest()[:12]


def _stamp(file: Path) -> str:
    with suppress(OSError):
        return f"{file.stat().st_size} {file.stat().st_mtime_ns}"
    return ""


def _read(journal: Path) -> list[Line]:
    lines = []
    for text in journal.read_bytes().splitlines() if journal.exists() else ():
        with suppress(ValueError, TypeError):  # cut short
            lines.append(Line(*json.loads(text)))
    return lines
