"""A result as JSON values: `result.json` for what was found, and `shapes.json` for where it lies."""

import os
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np

from napari_mfish._version import __version__
from napari_mfish.karyotype.chromosome import Chromosome, Places, Segment
from napari_mfish.result import Result, Review
from napari_mfish.settings import Settings
from napari_mfish.spread.kit import Kit
from napari_mfish.spread.source import Source

FORMAT_VERSION = 2
Json = dict[str, Any]

_SHAPE = ("pixels", "axis", "profile", "brushed")
NO_SHAPE: Json = {"pixels": [], "axis": [], "profile": [], "brushed": None}


def record_of(result: Result, folder: Path) -> Json:
    spread, kit, source = result.spread, result.kit, result.spread.source or Source("", ())
    findings = result.cell.findings if result.cell and not result.problems else ()
    return {
        "format_version": FORMAT_VERSION,
        "product_version": __version__,
        "spread": spread.name,
        "iscn": result.iscn,
        "iscn_seen": result.seen_iscn,
        "problems": result.problems,
        "needs_review": bool(result.review_reasons),
        "review_reasons": result.review_reasons,
        "edited": result.review.has_work,
        "review": {f.name: getattr(result.review, f.name) for f in fields(Review) if f.name != "removed"},
        "findings": [
            {
                "finding": str(f.change),
                "confidence": round(f.confidence, 3),
                "chromosomes": [i + 1 for i in f.chromosomes],
            }
            for f in findings
        ],
        "sources": [str(file.absolute()) for file in source.files],
        "sources_relative": [_relative(file, folder) for file in source.files],
        "scene": source.scene,
        "planes": source.planes,
        "channels": source.channels,
        "pixel_size_um": spread.pixel_size,
        "fingerprint": spread.fingerprint,
        "fluors": spread.fluors,
        "settings": settings_record(result.settings),
        "kit": kit.name if kit else None,
        "kit_table": kit
        and {"fluors": kit.fluors, "codes": kit.codes.tolist(), "levels": _listed(kit.levels)},
        "classes": [kind.name for kind in result.species],
        "shifts": result.shifts,
        "misfits": result.misfits,
        "kit_doubts": result.kit_doubts,
        "tidied": result.untidied is None,
        "chromosomes": [_call_of(chromosome) for chromosome in result.chromosomes],
    }


def shapes_of(result: Result) -> Json:
    return {
        "chromosomes": [
            {name: _listed(getattr(c, name)) for name in _SHAPE[1:]} | {"pixels": _runs(c.pixels)}
            for c in result.chromosomes
        ],
        "left_out": list(map(_runs, result.left_out)),
        "removed": _runs(result.review.removed),
    }


def settings_record(settings: Settings) -> Json:
    shifts = {fluor: list(shift) for fluor, shift in settings.shifts.items()}
    return asdict(settings) | {"solver": settings.solver_name, "shifts": shifts}


def settings_from(record: Json) -> Settings:
    return Settings(**record["settings"] | {"shifts": shifts_from(record["settings"]["shifts"])})


def shifts_from(shifts: Json) -> dict[str, tuple[float, float]]:
    return {fluor: (y, x) for fluor, (y, x) in shifts.items()}


def kit_from(record: Json) -> Kit | None:
    if (table := record["kit_table"]) is None:
        return None
    levels = None if table["levels"] is None else np.array(table["levels"])
    return Kit(record["kit"], tuple(table["fluors"]), np.array(table["codes"]), levels)


def review_from(record: Json, removed: list[list[int]]) -> Review:
    words: Json = {name: tuple(v) if isinstance(v, list) else v for name, v in record["review"].items()}
    return Review(removed=pixels_from(removed), **words)


def chromosome_from(call: Json, shape: Json) -> Chromosome:
    values: Json = call | {
        name: tuple(Segment(**s) for s in call[name]) for name in ("segments", "suspected")
    }
    values |= {
        "centromeres": tuple(call["centromeres"]),
        "pixels": pixels_from(shape["pixels"]),
        "axis": np.array(shape["axis"], float),
        "profile": np.array(shape["profile"], float),
        "brushed": None if shape["brushed"] is None else np.array(shape["brushed"], np.uint8),
    }
    return Chromosome(**values)


def pixels_from(runs: list[list[int]]) -> Places:
    y, x, lengths = np.array(runs, np.intp).reshape(-1, 3).T
    within = np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
    return np.stack([np.repeat(y, lengths), np.repeat(x, lengths) + within], axis=1)


def _runs(pixels: Places) -> list[list[int]]:
    """Row, first column and length of each run of pixels."""
    starts = np.flatnonzero((np.diff(pixels, axis=0, prepend=[[-2, -2]]) != (0, 1)).any(axis=1))
    return np.column_stack([pixels[starts], np.diff(starts, append=len(pixels))]).tolist()


def _call_of(chromosome: Chromosome) -> Json:
    call = {f.name: getattr(chromosome, f.name) for f in fields(Chromosome) if f.name not in _SHAPE}
    return call | {name: list(map(vars, call[name])) for name in ("segments", "suspected")}


def _listed(array: Any) -> Any:
    return None if array is None else array.tolist()


def _relative(file: Path, folder: Path) -> str:
    file, folder = file.parent.resolve() / file.name, folder.resolve()
    return Path(os.path.relpath(file, folder) if file.anchor == folder.anchor else file).as_posix()
