"""Training tables: images with their known gene, range, stage and terms."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from napari_mfish.embryo.align import Embryo, align
from napari_mfish.embryo.files import replacing
from napari_mfish.embryo.images import absolute, read_image
from napari_mfish.embryo.outline import Kind
from napari_mfish.embryo.pose import Flip
from napari_mfish.embryo.stages import parse_range, parse_stage, range_of
from napari_mfish.errors import InputError
from napari_mfish.runtime import Progress, in_parallel, limit_threads, silent, thread_count
from napari_mfish.tables import Row, read_table, write_table

COLUMNS = ("image", "gene", "stage_range", "stage", "terms", "flip", "outline")
MOST_EXAMPLES = 20_000
NO_TERMS = "none"  # an empty cell means unknown
CURATORS_MARKS = frozenset({"subset", "flag_for_volker", "need new term(localised)"})
_A_THREAD = 8  # images between two reports of progress
_MOST_THREADS = 4  # each holds a whole micrograph
_MISSING = ("na", "n/a", "#n/a", "nan", "null", "-", "?")
_FLIPS = {flip.name.lower().replace("_", "-"): flip for flip in Flip}


@dataclass(frozen=True)
class Example:
    """What is known about an image. None, or an empty gene, is unknown."""

    image: Path
    gene: str = ""
    stage_range: str | None = None
    stage: int | None = None
    terms: tuple[str, ...] | None = None
    flip: Flip | None = None
    outline: tuple[tuple[float, float], ...] | None = None

    def embryo(self) -> Embryo:
        frame = read_image(self.image)
        try:
            return align(frame, outline=np.array(self.outline) if self.outline else None, flip=self.flip)
        except InputError as error:
            raise InputError(f"{self.image}: {error}") from error


@dataclass(frozen=True)
class TrainingSet:
    """Examples that have a range, their embryos, and a line about each row that was left out."""

    examples: tuple[Example, ...]
    embryos: tuple[Embryo, ...]
    problems: tuple[str, ...] = ()

    def where(self, kept: Sequence[bool]) -> "TrainingSet":
        rows = np.flatnonzero(kept)
        examples, embryos = tuple(self.examples[i] for i in rows), tuple(self.embryos[i] for i in rows)
        return replace(self, examples=examples, embryos=embryos)


def read_examples(path: Path, *, need_range: bool = True) -> tuple[list[Example], list[str]]:
    """The usable rows of a training table, and a line about each of the others."""
    table = read_table(path, required=["image"])
    if len(table.rows) > MOST_EXAMPLES:
        raise InputError(f"{path}: more than {MOST_EXAMPLES:,} rows.")
    if need_range and table.rows and not {"stage_range", "stage"} & set(table.rows[0].cells):
        raise InputError(f"{path}: there is no column 'stage_range'.")
    examples: dict[Path, tuple[int, Example]] = {}
    problems = []
    spellings: dict[str, str] = {}
    for row in table.rows:
        try:
            example = _example_in(row, path.parent, spellings)
            if need_range and example.stage_range is None:
                raise InputError("the stage range is empty")
            line, first = examples.setdefault(example.image, (row.line, example))
            if first != example:
                raise InputError(f"line {line} already describes {example.image.name}, differently")
        except InputError as error:
            problems.append(f"{path}, line {row.line}: {error}.")
    return [example for _, example in examples.values()], problems


def _example_in(row: Row, folder: Path, spellings: dict[str, str]) -> Example:
    cells = {key: " ".join(cell.split()) for key, cell in row.cells.items()}
    cells = {key: cell for key, cell in cells.items() if cell and cell.casefold() not in _MISSING}
    if "image" not in cells:
        raise InputError("no image is named")
    stage = parse_stage(cells["stage"]) if "stage" in cells else None
    stage_range = range_of(stage) if stage else None
    if cells.get("flip", "none").casefold() not in _FLIPS:
        raise InputError(f"the flip '{cells['flip']}' is none of {', '.join(_FLIPS)}")
    return Example(
        absolute(folder / row.cells["image"].replace("\\", "/")),
        cells.get("gene", ""),
        parse_range(cells["stage_range"]) if "stage_range" in cells else stage_range,
        stage,
        _parse_terms(cells["terms"], spellings) if "terms" in cells else None,
        _FLIPS[cells["flip"].casefold()] if "flip" in cells else None,
        _parse_outline(cells["outline"]) if "outline" in cells else None,
    )


def _parse_terms(text: str, spellings: dict[str, str]) -> tuple[str, ...]:
    """Terms that differ only in case are one, spelt as it first was."""
    if "," in text or ";" in text:
        raise InputError(f"the terms '{text}' hold a comma or semicolon. Separate terms with |")
    names = [name.strip().replace("\u2019", "'") for name in text.split("|")]
    names = [name for name in names if name.casefold() not in ("", NO_TERMS)]
    return tuple(dict.fromkeys(spellings.setdefault(name.casefold(), name) for name in names))


def _parse_outline(text: str) -> tuple[tuple[float, float], ...]:
    corners = [re.fullmatch(r" ?(-?\d{1,6}\.?\d*) (-?\d{1,6}\.?\d*) ?", part) for part in text.split("|")]
    if len(corners) < 3 or not all(corners):
        raise InputError("the outline is not three or more corners such as '10 20|10 90|50 55'")
    return tuple((float(corner[1]), float(corner[2])) for corner in corners if corner)


def write_examples(path: Path, examples: Sequence[Example]) -> None:
    flips = {flip: name for name, flip in _FLIPS.items()}
    rows = [
        (
            image_cell(example.image, path),
            example.gene,
            # A spreadsheet would turn a bare 4-6 into a date.
            f"stage {example.stage_range}" if example.stage_range else None,
            example.stage,
            None if example.terms is None else "|".join(example.terms) or NO_TERMS,
            None if example.flip is None else flips[example.flip],
            "|".join(f"{y:.1f} {x:.1f}" for y, x in example.outline or ()),
        )
        for example in examples
    ]
    with replacing(path) as draft:
        write_table(draft, COLUMNS, rows)


def image_cell(image: Path, table: Path) -> str:
    """How a table names an image: from the table's folder if it lies within, or else in full."""
    folder = absolute(table).parent
    return (image.relative_to(folder) if image.is_relative_to(folder) else image).as_posix()


def embryos_of(examples: Sequence[Example], progress: Progress, step: str) -> Iterator[Embryo | str]:
    """Each one's embryo with only a thumbnail of its picture, or why it cannot be read."""

    def read(example: Example) -> Embryo | str:
        try:
            with limit_threads(1):
                return example.embryo().with_thumbnail()
        except InputError as error:
            return str(error)

    at_once = _A_THREAD * min(thread_count(), _MOST_THREADS)
    for start in range(0, len(examples), at_once):
        progress(start / len(examples), f"{step} {start + 1} of {len(examples)}")
        with limit_threads(at_once // _A_THREAD):
            batch = in_parallel(read, examples[start : start + at_once])
        yield from batch


def load_training_set(table: Path, progress: Progress = silent) -> TrainingSet:
    """Read a table and align its images. Rows that cannot be used are named and left out."""
    examples, problems = read_examples(table)
    kept, embryos = [], []
    for example, embryo in zip(examples, embryos_of(examples, progress, "Aligning"), strict=True):
        if isinstance(embryo, str):
            problems.append(embryo)
        elif embryo.kind is not Kind.EMBRYO:
            problems.append(f"{example.image}: {embryo.kind.value}")
        else:
            kept.append(example)
            embryos.append(embryo)
    if not kept:
        raise InputError(f"{table}: no row can be used. {problems[0] if problems else 'It is empty.'}")
    return TrainingSet(tuple(kept), tuple(embryos), tuple(problems))
