"""Annotating many files: the paper's ranked table, and checking it against existing annotations."""

from collections import defaultdict
from collections.abc import Sequence, Sized
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from napari_mfish.embryo.align import Embryo
from napari_mfish.embryo.annotate import THRESHOLD, Annotation, Reading, annotate, model_cautions
from napari_mfish.embryo.examples import MOST_EXAMPLES, Example, embryos_of, image_cell
from napari_mfish.embryo.files import replacing
from napari_mfish.embryo.model import Model
from napari_mfish.errors import InputError
from napari_mfish.runtime import Progress, silent
from napari_mfish.tables import Cell, write_table

COLUMNS = ("image", "stage_range", "stage_confidence", "stage", "rankscore", "terms", "note")
DOUBT_COLUMNS = ("range_doubt", "likely_missing", "likely_wrong")
_BATCH = 64
_UNLIKELY = 0.05  # a listed term or range that is less likely than this is called into doubt
FAIR_AUC = 0.7  # a term that the model knows worse than this has no say against a person


@dataclass(frozen=True)
class Entry:
    """One file's result. `known` holds what the user has set; without a `reading`, `notes` say why."""

    known: Example
    embryo: Embryo | None
    reading: Reading | None
    notes: tuple[str, ...]

    @property
    def annotation(self) -> Annotation | None:
        return self.reading.annotation(self.known.stage_range) if self.reading else None

    @property
    def stage(self) -> int | None:
        return self.known.stage or (self.annotation.stage if self.annotation else None)

    def terms(self, threshold: float = THRESHOLD) -> list[str]:
        """The user's terms if there are any, or else the model's."""
        if self.known.terms is not None:
            return list(self.known.terms)
        return self.annotation.terms(threshold) if self.annotation else []


@dataclass(frozen=True)
class Doubts:
    """Where the model disagrees with an existing annotation."""

    stage_range: str = ""
    missing: tuple[str, ...] = ()
    wrong: tuple[str, ...] = ()

    @property
    def cells(self) -> tuple[str, str, str]:
        return self.stage_range, "|".join(self.missing), "|".join(self.wrong)


def annotate_files(files: Sequence[Example], model: Model, progress: Progress = silent) -> list[Entry]:
    """An entry for each file, in order. One that cannot be read gets a note, and the rest are done."""
    check_count(files)
    entries, outcomes = [], embryos_of(files, progress, "Annotating")
    for start in range(0, len(files), _BATCH):
        batch = list(islice(outcomes, _BATCH))
        readings = iter(annotate([embryo for embryo in batch if isinstance(embryo, Embryo)], model))
        for file, embryo in zip(files[start : start + _BATCH], batch, strict=True):
            if isinstance(embryo, str):
                entries.append(Entry(file, None, None, (embryo,)))
            else:
                entries.append(entry_of(file, embryo, next(readings), model))
    return entries


def check_count(files: Sized) -> None:
    if len(files) > MOST_EXAMPLES:
        raise InputError(f"{len(files):,} images are more than the {MOST_EXAMPLES:,} of one run.")


def entry_of(known: Example, embryo: Embryo, reading: Reading | None, model: Model) -> Entry:
    return Entry(known, embryo, reading, embryo.notes + (model_cautions(model) if reading else ()))


def rank(entry: Entry, threshold: float = THRESHOLD) -> float:
    """Least for the surest annotation."""
    return -entry.annotation.rankscore(threshold) if entry.annotation else 1


def pair_up(images: Sequence[Path], existing: Sequence[Example]) -> dict[Path, Example]:
    """Each image's existing annotation: by its path, or else by a file name that only it has."""
    by_path = {example.image: example for example in existing}
    by_name: dict[str, tuple[list[Path], list[Example]]] = defaultdict(lambda: ([], []))
    for image in images:
        by_name[image.name][0].append(image)
    for example in existing:
        by_name[example.image.name][1].append(example)
    paired = {files[0]: rows[0] for files, rows in by_name.values() if len(files) == len(rows) == 1}
    return paired | {image: by_path[image] for image in images if image in by_path}


def doubts(entry: Entry, existing: Example | None, model: Model, threshold: float = THRESHOLD) -> Doubts:
    """What is likely missing from `existing`, or wrong in it. Terms are judged in its own range."""
    if existing is None or entry.reading is None:
        return Doubts()
    annotation = entry.reading.annotation(existing.stage_range)
    doubted = annotation.confidence < _UNLIKELY and annotation.stage_range in model.known_ranges
    stage_range = f"{existing.stage_range} looks like {entry.reading.likeliest}" if doubted else ""
    if existing.terms is None:
        return Doubts(stage_range)
    listed = {name.casefold() for name in existing.terms}
    trusted = [term.name for term in model.terms_in(annotation.stage_range) if (term.auc or 1) >= FAIR_AUC]
    missing = [name for name in annotation.terms(threshold) if name.casefold() not in listed]
    wrong = [n for n in trusted if n.casefold() in listed and annotation.term_confidences[n] < _UNLIKELY]
    return Doubts(stage_range, tuple(name for name in missing if name in trusted), tuple(wrong))


def write_annotations(
    path: Path,
    entries: Sequence[Entry],
    model: Model,
    *,
    threshold: float = THRESHOLD,
    existing: dict[Path, Example] | None = None,
) -> None:
    """Write a row an image, with a column `p:<term>` for each term that the model knows."""
    rows = (table_row(entry, path, model, threshold, existing) for entry in entries)
    with replacing(path) as draft:
        write_table(draft, table_columns(model, existing), rows)


def table_columns(model: Model, existing: dict[Path, Example] | None) -> list[str]:
    return [*COLUMNS, *(() if existing is None else DOUBT_COLUMNS), *(f"p:{name}" for name in _terms(model))]


def table_row(
    entry: Entry, table: Path, model: Model, threshold: float, existing: dict[Path, Example] | None
) -> list[Cell]:
    answer = entry.annotation
    row: list[Cell] = [image_cell(entry.known.image, table)]
    if answer is None:
        row += [None] * 5
    else:
        row += [answer.stage_range, round(answer.confidence, 4), entry.stage]
        row += [round(answer.rankscore(threshold), 4), "|".join(entry.terms(threshold))]
    row.append(" ".join(entry.notes))
    if existing is not None:
        row += doubts(entry, existing.get(entry.known.image), model, threshold).cells
    confidences = answer.term_confidences if answer else {}
    return row + [round(confidences[name], 6) if name in confidences else None for name in _terms(model)]


def _terms(model: Model) -> list[str]:
    return sorted({term.name for term in model.terms}, key=str.casefold)
