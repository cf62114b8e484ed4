"""The result folder of one spread."""

import json
import shutil
import uuid
from collections.abc import Container, Sequence
from dataclasses import asdict
from itertools import chain, count
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray
from PIL import Image

from napari_mfish._version import __version__
from napari_mfish.analysis import Result
from napari_mfish.errors import InputError
from napari_mfish.karyotype.chromosome import Chromosome, Segment
from napari_mfish.karyotype.findings import Cell
from napari_mfish.karyotype.karyogram import captioned, draw_karyogram
from napari_mfish.spread.palette import PSEUDOCOLOURS, Picture
from napari_mfish.tables import write_table

FORMAT_VERSION = 1
RECORD = "result.json"
_OPTIONAL = ("karyogram.png", "chromosomes.csv")


def write_result(result: Result, folder: Path, *, edited: bool = False) -> None:
    """Write `folder`. It replaces an earlier result, and nothing else.

    `edited` says that it holds a person's corrections, so that `free_folder` never offers it again.
    """
    if folder.exists() and not (folder / RECORD).exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} is in the way, and is not a result folder. Choose another place.")
    draft = folder.with_name(f".{folder.name}.{uuid.uuid4().hex[:8]}")
    draft.mkdir(parents=True)
    try:
        _fill(draft, result, edited)
        if folder.exists():
            # File by file, so that whatever else the user keeps there stays. The record goes last.
            for name in _OPTIONAL:
                if not (draft / name).exists():
                    (folder / name).unlink(missing_ok=True)
            for file in sorted(draft.iterdir(), key=lambda file: file.name == RECORD):
                file.replace(folder / file.name)
        else:
            draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def free_folder(parent: Path, name: str, sources: Sequence[Path], taken: Container[str] = ()) -> Path:
    """`parent / name`, numbered if need be to replace neither corrections nor another spread's result."""
    homes = {source.resolve().parent for source in sources}
    names = chain([name], (f"{name} ({number})" for number in count(2)))
    return next(parent / n for n in names if n.casefold() not in taken and _may_replace(parent / n, homes))


def _may_replace(folder: Path, homes: set[Path]) -> bool:
    """Images that have been moved away do not count as another spread."""
    try:
        record = json.loads((folder / RECORD).read_text("utf-8"))
        sources = [Path(file) for file in record["sources"]]
    except (OSError, ValueError, KeyError, TypeError):
        return True
    return not record.get("edited") and {source.parent for source in sources if source.exists()} <= homes


def _fill(folder: Path, result: Result, edited: bool) -> None:
    images: dict[str, NDArray[Any]] = {
        "labels": result.labels,
        "confidence": result.confidence,
        "mask": result.mask.astype(np.uint8),
        "training": result.training,
    }
    for name, image in images.items():
        tifffile.imwrite(folder / f"{name}.tif", image, compression="zlib", compressionargs={"level": 1})
    shown = PSEUDOCOLOURS[result.labels] // (3 if result.problems else 1)
    _save_picture(captioned(shown, result.verdict), folder / "preview.png")
    if result.cell:
        _save_picture(
            draw_karyogram(result.cell, result.spread, result.shifts, title=result.verdict),
            folder / "karyogram.png",
        )
        _write_chromosomes(result.cell, folder / "chromosomes.csv")
    (folder / RECORD).write_text(
        json.dumps(_record(result) | {"edited": edited}, indent=2, ensure_ascii=False), "utf-8"
    )


def _save_picture(picture: Picture, path: Path) -> None:
    Image.fromarray(picture).save(path, compress_level=1)


def _record(result: Result) -> dict[str, Any]:
    findings = result.cell.findings if result.cell and not result.problems else ()
    return {
        "format_version": FORMAT_VERSION,
        "product_version": __version__,
        "spread": result.spread.name,
        "sources": [str(source.resolve()) for source in result.spread.sources],
        "settings": asdict(result.settings) | {"solver": result.settings.solver_name},
        "kit": result.kit.name if result.kit else None,
        "shifts": result.shifts,
        "iscn": result.iscn,
        "problems": result.problems,
        "needs_review": bool(result.review_reasons),
        "review_reasons": result.review_reasons,
        "findings": [
            {
                "finding": str(f.change),
                "confidence": round(f.confidence, 3),
                "chromosomes": [i + 1 for i in f.chromosomes],
            }
            for f in findings
        ],
    }


def _write_chromosomes(cell: Cell, path: Path) -> None:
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
        ]

    columns = (
        "number class confidence finding segments suspected centromere length_px area_px x y cut_by_edge"
    )
    write_table(path, columns.split(), [row(*entry) for entry in enumerate(cell.chromosomes)])
