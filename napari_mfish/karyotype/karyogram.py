"""The karyogram as a picture: each chromosome upright, short arm up, in the standard rows."""

import re
from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from napari_mfish.karyotype.findings import Cell
from napari_mfish.karyotype.layout import MARKED, arrange
from napari_mfish.karyotype.tiles import Cutter, Style
from napari_mfish.spread.palette import Picture
from napari_mfish.spread.spread import Spread

Colour = tuple[int, int, int]
_BLACK, _PALE, _WHITE = (0, 0, 0), (225, 225, 225), (255, 255, 255)


def paper_and_ink(style: Style) -> tuple[Colour, Colour]:
    return (_WHITE, _BLACK) if style == "dapi" else (_BLACK, _PALE)


def draw_karyogram(
    cell: Cell,
    spread: Spread,
    shifts: Mapping[str, tuple[float, float]],
    *,
    style: Style = "pseudocolour",
    straighten: bool = False,
    title: str = "",
    scale: float = 1,
) -> Picture:
    """A rearranged chromosome is marked with an arrowhead, and a doubtful one with a question mark.

    At `scale` 1 it is about 650 pixels wide.
    """
    cutter = Cutter(spread, shifts, cell.chromosomes, scale)
    tiles = [cutter.tile(chromosome, style, straighten) for chromosome in cell.chromosomes]
    layout = arrange(cell, tiles, scale=scale)
    paper, ink = paper_and_ink(style)
    sheet = Image.new("RGB", (layout.width, layout.height), paper)
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(17 * scale)
    for slot in layout.slots:
        pen.line([(slot.left, slot.foot), (slot.right, slot.foot)], ink, round(scale))
        pen.text(((slot.left + slot.right) / 2, slot.foot + 4 * scale), slot.name, ink, font, anchor="ma")
    for placed in layout.placed:
        tile, foot = tiles[placed.index], placed.slot.foot
        sheet.paste(Image.fromarray(tile.colour), (placed.left, placed.top), Image.fromarray(tile.opacity))
        middle = placed.left + tile.colour.shape[1] / 2
        if placed.rearranged:
            pen.regular_polygon((middle, foot - 7 * scale, 7 * scale), 3, fill=MARKED)
        if placed.doubtful:
            pen.text(
                (middle + 12 * scale * placed.rearranged, foot - 2 * scale), "?", MARKED, font, anchor="ms"
            )
    return captioned(np.asarray(sheet), title, paper=paper, ink=ink)


def captioned(picture: Picture, text: str, *, paper: Colour = _BLACK, ink: Colour = _PALE) -> Picture:
    """`picture` with `text` under it, broken after commas and spaces to fit."""
    if not text:
        return picture
    size = max(17, picture.shape[1] // 42)
    font, lines = ImageFont.load_default(size), [""]
    for word in re.split(r"(?<=[, ])", " ".join(text.split())):
        if font.getlength(lines[-1] + word) > picture.shape[1] - 2 * size:
            lines.append("")
        lines[-1] += word
    strip = Image.new("RGB", (picture.shape[1], round(1.3 * size * len(lines)) + size), paper)
    ImageDraw.Draw(strip).multiline_text((size, size / 3), "\n".join(lines), ink, font)
    return np.concatenate([picture, np.asarray(strip)])
