"""Gathering the cells of a case from images and result folders."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from napari_mfish.errors import InputError
from napari_mfish.io.finding import RECORD, find_spreads, has_result, result_folder, results_under
from napari_mfish.io.homes import home_of, successor_of
from napari_mfish.io.results import Summary, read_result, read_summary
from napari_mfish.karyotype.case import Case
from napari_mfish.result import Result
from napari_mfish.runtime import Progress, silent
from napari_mfish.saving import current
from napari_mfish.spread.source import Source
from napari_mfish.words import numbered


@dataclass(frozen=True, eq=False)
class Listed:
    """One cell. `summary` is None until it is analysed, and `source` where only its result was named."""

    name: str
    fingerprint: str
    folder: Path
    source: Source | None = None
    summary: Summary | None = None

    def with_channels(self, channels: tuple[str, ...]) -> "Listed":
        return replace(self, source=replace(self.source, channels=channels)) if self.source else self

    def read(self) -> Result:
        return read_result(self.folder, self.source)


def list_cells(paths: Sequence[Path], progress: Progress = silent) -> tuple[list[Listed], list[str]]:
    """Each cell in `paths` once, and a message for whatever cannot be read.

    Of two results of one image, the one that a person worked on stands, or else the later.
    """
    cells: dict[tuple[str, str], Listed] = {}
    messages: list[str] = []
    paths = [result_folder(path) or path for path in paths]
    folders = sorted({successor_of(folder) for path in paths for folder in results_under(path)})
    sources = find_spreads(path for path in paths if not has_result(path))
    items: list[Path | Source] = [*folders, *sources]
    for done, item in enumerate(items):
        progress(done / len(items), f"Reading {item.name}")
        try:
            cell = _from_folder(item) if isinstance(item, Path) else _from_source(item)
        except InputError as error:
            messages.append(str(error))
            continue
        if known := cells.get(key := (cell.name, cell.fingerprint)):
            cell = replace(max(known, cell, key=_precedence), source=cell.source or known.source)
        cells[key] = cell
    return sorted(cells.values(), key=lambda cell: _natural(cell.name)), messages


def by_name(cells: Iterable[Listed]) -> dict[str, Listed]:
    """Namesakes are numbered."""
    named: dict[str, Listed] = {}
    for cell in cells:
        names = (numbered(cell.name, number) for number in count(1))
        named[next(name for name in names if name not in named)] = cell
    return named


def case_of(cells: Iterable[Listed]) -> Case:
    """Those of the `cells` that have a karyotype."""
    usable = {name: c.summary for name, c in by_name(cells).items() if c.summary and not c.summary.problems}
    return Case(
        {name: summary.cell for name, summary in usable.items() if summary.cell},
        frozenset(name for name, summary in usable.items() if summary.review.excluded),
        {name: summary.review.typed_iscn for name, summary in usable.items() if summary.review.typed_iscn},
    )


def _from_folder(folder: Path) -> Listed:
    summary = read_summary(folder)
    return Listed(summary.name, summary.fingerprint, folder, summary=summary)


def _from_source(source: Source) -> Listed:
    folder = home_of(source.name, source.fingerprint)
    summary = read_summary(folder) if has_result(folder) else None
    return Listed(source.name, source.fingerprint, folder, source, summary)


def _precedence(cell: Listed) -> tuple[bool, bool, bool, float]:
    if cell.summary is None:
        return False, False, False, 0
    worked = cell.summary.review.has_work
    # An automatic result that was named goes before one that the viewer merely remembers.
    return True, worked, worked or cell.source is None, current(cell.folder, RECORD).stat().st_mtime


def _natural(name: str) -> list[str]:
    """So that cell 2 comes before cell 10."""
    return [part.zfill(12) if part.isdecimal() else part.casefold() for part in re.split(r"(\d+)", name)]
