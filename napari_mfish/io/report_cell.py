"""One cell's page of the report."""

from collections.abc import Iterator

import numpy as np
from reportlab.platypus import Flowable, KeepTogether

from napari_mfish.io import pdf
from napari_mfish.io.results import Summary
from napari_mfish.karyotype.chromosome import Chromosome
from napari_mfish.karyotype.findings import Cell
from napari_mfish.karyotype.karyogram import draw_karyogram
from napari_mfish.karyotype.tiles import Cutter
from napari_mfish.result import Result
from napari_mfish.review.changes import name_of
from napari_mfish.spread.fluors import short_name
from napari_mfish.spread.palette import PSEUDOCOLOURS, merged_spread
from napari_mfish.words import counted

_SCALE = 2
_MM_A_PIXEL = 0.125  # in a close-up


def review_state(summary: Summary) -> str:
    review = summary.review
    count = f", {counted(len(review.corrections), 'decision')}" if review.corrections else ""
    if review.reviewed:
        state = "Reviewed by a person"
    else:
        state = "Review not finished" if review.corrections else "Not reviewed"
    return f"{state}{count}{'. Excluded from the case' * review.excluded}"


def cell_page(name: str, result: Result, summary: Summary) -> Iterator[Flowable]:
    yield pdf.text(f"Cell {name}", pdf.HEADING)
    yield pdf.text(result.iscn or "No karyotype", pdf.KARYOTYPE)
    yield pdf.text(f"{review_state(summary)}.")
    if result.review_reasons:
        yield pdf.text(f"To check: {'; '.join(result.review_reasons).rstrip('.')}.", pdf.WARNING)
    if result.review.unseen:
        yield pdf.text(f"Counted as present, though not in the picture: {', '.join(result.review.unseen)}.")
    if result.review.notes:
        yield pdf.text(f"Notes: {result.review.notes}")

    box = _around(result)
    pictures = merged_spread(result.spread, result.shifts)[box], PSEUDOCOLOURS[result.labels[box]]
    yield pdf.side_by_side(
        [pdf.picture(picture, 86, 62) for picture in pictures], ["Merged fluors", "Pseudocolour"]
    )
    if result.cell:
        yield pdf.picture(draw_karyogram(result.cell, result.spread, result.shifts, scale=_SCALE), 174, 108)
        yield from _close_ups(name, result, result.cell)


def _around(result: Result) -> tuple[slice, ...]:
    margin, inside = round(result.readings.width), np.argwhere(result.labels)
    if not len(inside):
        return ()
    return tuple(map(slice, np.maximum(inside.min(axis=0) - margin, 0), inside.max(axis=0) + margin))


def _close_ups(name: str, result: Result, cell: Cell) -> Iterator[Flowable]:
    cutter = Cutter(result.spread, result.shifts, cell.chromosomes, _SCALE)
    shown = [
        _close_up(result, cutter, cell.chromosomes[index], f"{name}, {finding.change}")
        for finding in cell.findings
        if not finding.change.numerical
        for index in finding.chromosomes
    ]
    abreast = 2 if len(result.spread.fluors) <= 6 else 1
    shown += [[]] * (-len(shown) % abreast)
    for start in range(0, len(shown), abreast):
        yield KeepTogether([pdf.side_by_side(shown[start : start + abreast], [])])


def _close_up(result: Result, cutter: Cutter, chromosome: Chromosome, finding: str) -> list[Flowable]:
    strips = cutter.strips(chromosome)
    pictures = [cutter.coloured_strip(chromosome), *strips.planes]
    sized = [pdf.picture(p, 174 / len(pictures), min(len(p) * _MM_A_PIXEL, 42)) for p in pictures]
    names = ["", "DAPI", *map(short_name, result.spread.fluors)]
    title = pdf.text(f"{finding}: {name_of(result, chromosome)}")
    return [title, pdf.side_by_side(sized, names, each=min(10.5, 174 / len(pictures)))]
