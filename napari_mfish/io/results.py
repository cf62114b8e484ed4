"""Writing and reopening the result folder of one spread."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray

from napari_mfish.errors import InputError
from napari_mfish.io import record as records
from napari_mfish.io.edits import EDITS
from napari_mfish.io.exports import OF_A_CELL, write_exports
from napari_mfish.io.finding import RECORD, has_result
from napari_mfish.io.images import read_source
from napari_mfish.io.record import FORMAT_VERSION, Json
from napari_mfish.karyotype.findings import Cell
from napari_mfish.result import Painting, Result, Review
from napari_mfish.saving import current, replacing
from napari_mfish.spread.genome import genome
from napari_mfish.spread.readings import Readings
from napari_mfish.spread.source import Source
from napari_mfish.spread.spread import Spread

_SHAPES = "shapes.json"
_TIFF: Json = {
    "photometric": "minisblack",
    "compression": "zlib",
    "compressionargs": {"level": 1},
    "maxworkers": 1,
}


@dataclass(frozen=True, eq=False)
class Summary:
    """What a case needs to know of a result. The chromosomes of its `cell` have no pixels."""

    name: str
    fingerprint: str
    iscn: str
    problems: tuple[str, ...]
    review_reasons: tuple[str, ...]
    review: Review
    cell: Cell | None

    @classmethod
    def of(cls, result: Result, fingerprint: str) -> "Summary":
        told = result.iscn, result.problems, result.review_reasons, result.review
        return cls(result.spread.name, fingerprint, *told, result.cell)

    @property
    def state(self) -> str:
        if self.review.excluded:
            return "Excluded"
        if self.review.reviewed:
            return "Reviewed"
        if self.review.corrections:
            return "In review"
        return "No karyotype" if not self.iscn else "To review" if self.review_reasons else "Not reviewed"


def write_result(result: Result, folder: str | Path, *, recipe: str = "") -> None:
    """Write `folder`, all or nothing. It replaces an earlier result, and leaves any other files.

    `recipe` is a batch's mark, by which it knows its finished work.
    """
    folder = Path(folder)
    if folder.exists() and not _is_ours(folder):
        raise InputError(f"{folder} is in the way, and is not a result folder. Choose another place.")
    images: dict[str, NDArray[Any]] = {
        "labels": result.labels,
        "confidence": result.confidence,
        "mask": result.mask.view(np.uint8),
        "training": result.training,
        "picks": result.picks,
        "pruned": result.pruned.view(np.uint8),
        "readings": result.readings.planes,
    }
    if result.untidied:
        images |= {"solver_labels": result.untidied.labels, "solver_confidence": result.untidied.confidence}
    if not result.spread.sources:
        images["planes"] = np.concatenate([result.spread.dapi[None], result.spread.paints])
    with replacing(folder) as draft:
        for name, image in images.items():
            tifffile.imwrite(draft / f"{name}.tif", image, **_TIFF)
        write_exports(result, draft)
        (draft / _SHAPES).write_text(json.dumps(records.shapes_of(result), separators=(",", ":")))
        (draft / RECORD).write_text(
            json.dumps(records.record_of(result, folder) | {"recipe": recipe}, indent=1), "utf-8"
        )
    for name in () if result.cell else OF_A_CELL:
        (folder / name).unlink(missing_ok=True)


def read_result(folder: str | Path, images: Source | Spread | None = None) -> Result:
    """Reopen a result folder. Its `images` are looked for where the folder says, unless they are given."""
    folder = Path(folder)

    def image(name: str) -> NDArray[Any]:
        with _reading(file := current(folder, f"{name}.tif")):
            return tifffile.imread(file)

    record = read_record(folder)
    with _reading(current(folder, _SHAPES)) as file:
        shapes = json.loads(file.read_bytes())
    with _reading(current(folder, RECORD)):
        channels, source = tuple(record["channels"]), images.source if isinstance(images, Spread) else images
        if isinstance(images, Spread) and (source is None or source.channels == channels):
            spread = images
        elif source or record["sources"]:
            spread = read_source(replace(source or locate_source(folder, record), channels=channels))
        else:
            planes, size = image("planes"), record["pixel_size_um"]
            spread = Spread(
                record["spread"],
                planes[0],
                planes[1:],
                tuple(record["fluors"]),
                None,
                size and (size[0], size[1]),
            )
        if (mask := image("mask") > 0).shape != spread.shape:
            raise InputError(f"{folder}: its images are not of the spread's size.")
        calls = zip(record["chromosomes"], shapes["chromosomes"], strict=True)
        return Result(
            replace(spread, name=record["spread"]) if spread.name != record["spread"] else spread,
            records.settings_from(record),
            records.kit_from(record),
            genome(len(record["classes"]) - 2),
            mask,
            image("training"),
            image("picks"),
            image("pruned") > 0,
            records.shifts_from(record["shifts"]),
            Readings(image("readings"), spread.shape),
            tuple(records.chromosome_from(*each) for each in calls),
            None if record["tidied"] else Painting(image("solver_labels"), image("solver_confidence")),
            tuple(map(records.pixels_from, shapes["left_out"])),
            tuple(record["misfits"]),
            tuple(record["kit_doubts"]),
            records.review_from(record, shapes["removed"]),
        )


def read_summary(folder: Path) -> Summary:
    record = read_record(folder)
    with _reading(current(folder, RECORD)):
        review = records.review_from(record, [])
        chromosomes = tuple(records.chromosome_from(call, records.NO_SHAPE) for call in record["chromosomes"])
        cell = Cell(chromosomes, genome(len(record["classes"]) - 2), review.lost, review.unseen)
        told = record["iscn"], tuple(record["problems"]), tuple(record["review_reasons"]), review
        return Summary(
            record["spread"], record["fingerprint"], *told, cell if chromosomes and record["tidied"] else None
        )


def read_record(folder: Path) -> Json:
    with _reading(current(folder, RECORD)) as file:
        record = json.loads(file.read_bytes())
        if record["format_version"] != FORMAT_VERSION:
            advice = (
                "Update" if record["format_version"] > FORMAT_VERSION else "Analyse its images again with"
            )
            raise InputError(f"{file}: it has format {record['format_version']}. {advice} napari-mfish.")
    return record


def locate_source(folder: Path, record: Json) -> Source:
    """The images: where they lay relative to the result, or else where they were."""
    for key in ("sources_relative", "sources"):
        files = tuple(Path(os.path.normpath(folder.resolve() / file)) for file in record[key])
        source = Source(
            record["spread"], files, record["scene"], tuple(record["planes"]), tuple(record["channels"])
        )
        if all(file.is_file() for file in source.files) and source.fingerprint == record["fingerprint"]:
            return source
    first = Path(record["sources"][0])
    state = (
        "has changed since"
        if all(Path(file).is_file() for file in record["sources"])
        else "is no longer there"
    )
    raise InputError(f"{folder}: its image {first} {state}. Open the images together with this folder.")


def holds_work(folder: Path) -> bool:
    """Whether a person has put something into it. A record that cannot be read might be theirs."""
    if (folder / EDITS).exists():
        return True
    return has_result(folder) and bool(peek_record(folder).get("edited", True))


def is_vacant(folder: Path) -> bool:
    return (
        folder.is_dir()
        and all(file.name.startswith(".") for file in folder.glob("*"))
        and not has_result(folder)
    )


def _is_ours(folder: Path) -> bool:
    own = (name.startswith(".") or name == EDITS for name in (file.name for file in folder.glob("*")))
    return folder.is_dir() and (has_result(folder) or all(own))


def peek_record(folder: Path) -> Json:
    """Empty if there is none that can be read."""
    try:
        return dict(json.loads(current(folder, RECORD).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


@contextmanager
def _reading(file: Path) -> Iterator[Path]:
    try:
        yield file
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{file}: {error.strerror or error}.") from error
    except (ValueError, KeyError, TypeError, IndexError, RuntimeError) as error:
        raise InputError(f"{file}: the file is damaged ({error}).") from error
