"""The karyogram: each chromosome cut out, upright, short arm up, in the standard rows."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from scipy.interpolate import make_interp_spline

from napari_mfish.karyotype.chromosome import Chromosome
from napari_mfish.karyotype.findings import REVIEW_BELOW, Cell
from napari_mfish.spread.genome import HUMAN
from napari_mfish.spread.palette import PSEUDOCOLOURS, Picture, merged_fluors
from napari_mfish.spread.spread import Spread

Style = Literal["pseudocolour", "fluors", "dapi"]
STYLES: dict[Style, str] = {
    "pseudocolour": "Pseudocolour",
    "fluors": "Merged fluors",
    "dapi": "Inverted DAPI",
}

_HUMAN_ROWS = (5, 7, 6, 6)
_CHROMOSOME_WIDTH = 24  # px in the karyogram, whatever the camera
_GAP = 6
_CLASS_GAP = 34
_CAPTION = 34
_MARKED = (255, 150, 0)


@dataclass(frozen=True)
class _Tile:
    colour: Picture
    opacity: Picture
    centromere: int  # its row


def draw_karyogram(
    cell: Cell,
    spread: Spread,
    shifts: Mapping[str, tuple[float, float]],
    *,
    style: Style = "pseudocolour",
    straighten: bool = False,
    title: str = "",
) -> Picture:
    """Homologues stand together with their centromeres level, and each derivative beside them.

    A rearranged chromosome is marked with an arrowhead, and a doubtful one with a question mark.
    """
    picture = merged_fluors(spread, shifts) if style == "fluors" else spread.dapi
    widths = [len(chromosome.pixels) / max(chromosome.length, 1) for chromosome in cell.chromosomes]
    zoom = _CHROMOSOME_WIDTH / float(np.median(widths))
    tiles = [_cut_out(chromosome, picture, zoom, style, straighten) for chromosome in cell.chromosomes]
    rows = _rows(cell)

    def span(members: Sequence[int]) -> int:
        return max(
            sum(tiles[index].colour.shape[1] + _GAP for index in members), 2 * (_CHROMOSOME_WIDTH + _GAP)
        )

    paper, ink = ((255,) * 3, (0,) * 3) if style == "dapi" else ((0,) * 3, (225,) * 3)
    width = max(sum(span(members) + _CLASS_GAP for members in row.values()) for row in rows) + _CLASS_GAP
    tallest = max(tile.colour.shape[0] for tile in tiles)
    sheet = Image.new("RGB", (width, len(rows) * (2 * tallest + 2 * _CAPTION) + 400), paper)
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(17)
    rearranged = {i for finding in cell.findings if not finding.change.numerical for i in finding.chromosomes}
    top = 2 * _GAP
    for row in rows:
        inside = [tiles[index] for members in row.values() for index in members]
        level = top + max((tile.centromere for tile in inside), default=0)
        foot = level + max((tile.colour.shape[0] - tile.centromere for tile in inside), default=0) + 3 * _GAP
        spare = (width - sum(map(span, row.values()))) / len(row)
        left = spare / 2
        for name, members in row.items():
            pen.line([(left, foot), (left + span(members), foot)], ink)
            pen.text((left + span(members) / 2, foot + 4), name, ink, font, anchor="ma")
            x = round(
                left + (span(members) - sum(tiles[i].colour.shape[1] + _GAP for i in members) + _GAP) / 2
            )
            for index in members:
                tile = tiles[index]
                sheet.paste(
                    Image.fromarray(tile.colour), (x, level - tile.centromere), Image.fromarray(tile.opacity)
                )
                middle = x + tile.colour.shape[1] / 2
                if index in rearranged:
                    pen.regular_polygon((middle, foot - 7, 7), 3, fill=_MARKED)
                if cell.chromosomes[index].confidence < REVIEW_BELOW:
                    pen.text((middle + 12 * (index in rearranged), foot - 2), "?", _MARKED, font, anchor="ms")
                x += tile.colour.shape[1] + _GAP
            left += span(members) + spare
        top = foot + _CAPTION
    return captioned(np.asarray(sheet)[:top], title, paper=paper, ink=ink)


def captioned(
    picture: Picture, text: str, *, paper: tuple[int, ...] = (0, 0, 0), ink: tuple[int, ...] = (225, 225, 225)
) -> Picture:
    """`picture` with `text` under it, broken after commas and spaces to fit."""
    if not text:
        return picture
    size = max(17, picture.shape[1] // 50)
    font, lines = ImageFont.load_default(size), [""]
    for word in re.split(r"(?<=[, ])", text):
        if font.getlength(lines[-1] + word) > picture.shape[1] - 2 * size:
            lines.append("")
        lines[-1] += word
    strip = Image.new("RGB", (picture.shape[1], round(1.3 * size * len(lines)) + size), paper)
    ImageDraw.Draw(strip).multiline_text((size, size / 3), "\n".join(lines), ink, font)
    return np.concatenate([picture, np.asarray(strip)])


def _rows(cell: Cell) -> list[dict[str, list[int]]]:
    """Each row's classes by name, with the positions of their chromosomes in the cell."""
    classes: dict[str, list[int]] = {kind.name: [] for kind in cell.species}
    unplaced: dict[str, list[int]] = {}
    for index, chromosome in enumerate(cell.chromosomes):
        if chromosome.centromeres and chromosome.painted:
            classes[cell.names[chromosome.label]].append(index)
        else:
            unplaced.setdefault("mar" if chromosome.centromeres else "ace", []).append(index)
    lengths = _HUMAN_ROWS if cell.species == HUMAN else (7,) * -(-len(classes) // 7)
    names = iter(classes)
    rows = [
        {name: classes[name] for _, name in zip(range(length), names, strict=False)} for length in lengths
    ]
    rows[-1] |= unplaced
    return rows


def _coloured(
    chromosome: Chromosome, crop: NDArray[Any], where: tuple[NDArray[np.intp], ...], style: Style
) -> Picture:
    """`crop` is of the merged fluors for that style, and else of DAPI. `where` is the chromosome in it."""
    if style == "fluors":
        return crop
    # Each is stretched by itself, so that its bands show wherever in the field it lay.
    low, usual = np.percentile(crop[where], [2, 75])
    bands = np.clip(0.7 * (crop[..., None].astype(float) - low) / max(usual - low, 1e-9), 0, 1)
    if style == "dapi":
        return np.repeat(240 - 225 * bands**1.3, 3, axis=2).astype(np.uint8)
    own = np.zeros(crop.shape, np.uint8)
    own[where] = chromosome.pixel_labels
    own = np.where(own, own, cv2.dilate(own, np.ones((5, 5), np.uint8)))
    return (PSEUDOCOLOURS[own] * (0.6 + 0.4 * bands)).astype(np.uint8)


def _cut_out(
    chromosome: Chromosome, picture: NDArray[Any], zoom: float, style: Style, straighten: bool
) -> _Tile:
    axis = chromosome.axis
    corner = np.maximum(chromosome.pixels.min(axis=0) - 2, 0)
    end = chromosome.pixels.max(axis=0) + 3
    where = tuple((chromosome.pixels - corner).T)
    colour = _coloured(chromosome, picture[corner[0] : end[0], corner[1] : end[1]], where, style)
    opacity = np.zeros(colour.shape[:2], np.uint8)
    opacity[where] = 255

    spine, across = (_along_axis if straighten and not chromosome.ring and len(axis) > 2 else _along_chord)(
        chromosome, zoom
    )
    reach = (
        np.hypot(*np.ptp(chromosome.pixels, axis=0)) / 2
        if not straighten or chromosome.ring
        else len(chromosome.pixels) / max(chromosome.length, 1)
    )
    offsets = np.arange(-reach - 2, reach + 2, 1 / zoom)[None, :, None]
    source = (spine[:, None] + offsets * across[:, None] - corner)[..., ::-1].astype(np.float32)
    colour = cv2.remap(colour, source, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    opacity = cv2.remap(cv2.GaussianBlur(opacity, (0, 0), 1.6 / zoom), source, None, cv2.INTER_LINEAR)
    opacity = np.clip(2.5 * (opacity.astype(np.float32) - 70), 0, 255).astype(np.uint8)

    x, y, width, height = cv2.boundingRect(opacity)
    share = chromosome.centromeres[0] if chromosome.centromeres else 0.5
    centromere = int(np.hypot(*(spine - axis[min(int(share * len(axis)), len(axis) - 1)]).T).argmin())
    box = np.s_[y : y + max(height, 1), x : x + max(width, 1)]
    return _Tile(colour[box], opacity[box], int(np.clip(centromere - y, 0, height)))


def _along_chord(chromosome: Chromosome, zoom: float) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Where each row of a tile is taken from, and the direction across, if it is only turned."""
    chord = chromosome.axis[-1] - chromosome.axis[0] + [1e-6, 0]
    down = chord / np.hypot(*chord)
    middle = (chromosome.pixels.min(axis=0) + chromosome.pixels.max(axis=0)) / 2
    heights = (chromosome.pixels - middle) @ down
    rows = np.arange(heights.min() - 2, heights.max() + 2, 1 / zoom)[:, None]
    return middle + rows * down, np.tile([-down[1], down[0]], (len(rows), 1))


def _along_axis(chromosome: Chromosome, zoom: float) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    axis, length = chromosome.axis, chromosome.length
    curve = make_interp_spline(np.linspace(0, length, len(axis)), axis, k=1)
    rows = np.arange(-2, length + 2, 1 / zoom)
    down = curve(rows + 8 / zoom) - curve(rows - 8 / zoom)
    return curve(rows), down[:, ::-1] * [-1, 1] / np.hypot(*down.T)[:, None]
