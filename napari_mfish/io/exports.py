"""The files of a result folder that are for people, and are never read back."""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from napari_mfish.errors import InputError
from napari_mfish.karyotype.chromosome import Chromosome, Segment
from napari_mfish.karyotype.findings import Cell
from napari_mfish.karyotype.karyogram import captioned, draw_karyogram
from napari_mfish.karyotype.tiles import Style
from napari_mfish.result import Result
from napari_mfish.saving import replacing_file
from napari_mfish.spread.palette import PSEUDOCOLOURS
from napari_mfish.tables import write_table

PREVIEW, THUMBNAIL, THUMBNAIL_SIZE = "preview.png", "thumbnail.png", 96
OF_A_CELL = KARYOGRAM, TABLE = "karyogram.png", "chromosomes.csv"
_PRINT_SCALE, _PRINT_DPI = 3, 300


def write_exports(result: Result, folder: Path) -> None:
    shown = (PSEUDOCOLOURS // (3 if result.problems else 1))[result.labels]
    Image.fromarray(captioned(shown, result.verdict)).save(folder / PREVIEW, compress_level=1)
    ImageOps.pad(
        Image.fromarray(shown).crop(Image.fromarray(result.labels).getbbox()),
        (THUMBNAIL_SIZE,) * 2,
        Image.Resampling.BOX,
    ).save(folder / THUMBNAIL)
    if result.cell:
        karyogram = draw_karyogram(result.cell, result.spread, result.shifts, title=result.verdict)
        Image.fromarray(karyogram).save(folder / KARYOGRAM, compress_level=1)
        _write_chromosomes(result.cell, result.spread.pixel_size, folder / TABLE)


def export_karyogram(
    result: Result, path: Path, *, style: Style = "pseudocolour", straighten: bool = False
) -> None:
    """A PNG that is about 17 cm wide at 300 dpi."""
    if (cell := result.cell) is None:
        raise InputError(f"{result.spread.name} has no karyogram, since it was not tidied.")
    picture = draw_karyogram(
        cell,
        result.spread,
        result.shifts,
        style=style,
        straighten=straighten,
        title=result.verdict,
        scale=_PRINT_SCALE,
    )
    with replacing_file(path) as draft:
        Image.fromarray(picture).save(draft, "PNG", dpi=(_PRINT_DPI, _PRINT_DPI))


def _in_micrometres(chromosome: Chromosome, pixel_size: tuple[float, float]) -> tuple[float, float]:
    length = np.hypot(*(np.diff(chromosome.axis, axis=0) * pixel_size).T).sum()
    return round(float(length), 2), round(len(chromosome.pixels) * pixel_size[0] * pixel_size[1], 2)


def _write_chromosomes(cell: Cell, pixel_size: tuple[float, float] | None, path: Path) -> None:
    def described(segments: tuple[Segment, ...]) -> str:
        return " ".join(f"chr{cell.names[s.label]}[{s.start:.2f}-{s.stop:.2f}]" for s in segments)

    def row(index: int, chromosome: Chromosome) -> list[Any]:
        y, x = chromosome.pixels.mean(axis=0).round().astype(int).tolist()
        own = [str(f.change) for f in cell.findings if index in f.chromosomes and not f.change.numerical]
        return [
            *(index + 1, cell.names[chromosome.label], round(chromosome.confidence, 3), " ".join(own)),
            *(described(chromosome.segments), described(chromosome.suspected)),
            " ".join(f"{share:.2f}" for share in chromosome.centromeres),
            *(
                round(chromosome.length, 1),
                len(chromosome.pixels),
                x,
                y,
                "yes" if chromosome.at_edge else "no",
            ),
            *(_in_micrometres(chromosome, pixel_size) if pixel_size else (None, None)),
        ]

    columns = (
        "number class confidence finding segments suspected centromere length_px area_px x y cut_by_edge "
        "length_um area_um2"
    )
    write_table(path, columns.split(), [row(*entry) for entry in enumerate(cell.chromosomes)])
