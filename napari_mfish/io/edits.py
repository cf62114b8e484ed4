"""What a person has done to the steps before the solver. It is kept even while there is no result."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import tifffile

from napari_mfish.errors import InputError
from napari_mfish.io.record import shifts_from
from napari_mfish.saving import replacing_file
from napari_mfish.spread.training import Labels

EDITS = "edits.tif"


@dataclass(frozen=True, eq=False)
class Edits:
    """`layers` gives, for each edited layer, what it holds and what the product had put there."""

    layers: dict[str, tuple[Labels, Labels]] = field(default_factory=dict)
    region: list[tuple[str, list[list[float]]]] = field(default_factory=list)  # each shape's kind and corners
    nudged: dict[str, tuple[float, float]] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.layers or self.region or self.nudged)

    def differs(self, other: "Edits") -> bool:
        if (self.region, self.nudged, self.layers.keys()) != (
            other.region,
            other.nudged,
            other.layers.keys(),
        ):
            return True
        return not all(np.array_equal(planes, other.layers[name]) for name, planes in self.layers.items())


def write_edits(edits: Edits, folder: Path) -> None:
    if not edits:
        (folder / EDITS).unlink(missing_ok=True)
        return
    planes = np.array(list(edits.layers.values()), np.uint8) if edits.layers else np.zeros((1, 1), np.uint8)
    told = json.dumps({"layers": list(edits.layers), "region": edits.region, "nudged": edits.nudged})
    with replacing_file(folder / EDITS) as draft:
        tifffile.imwrite(
            draft, planes, photometric="minisblack", compression="zlib", metadata={"edits": told}
        )


def read_edits(folder: Path) -> Edits:
    if not (path := folder / EDITS).exists():
        return Edits()
    try:
        with tifffile.TiffFile(path) as file:
            told, planes = json.loads((file.shaped_metadata or ({},))[0]["edits"]), file.asarray()
        layers = {name: (planes[index, 0], planes[index, 1]) for index, name in enumerate(told["layers"])}
        return Edits(
            layers, [(kind, corners) for kind, corners in told["region"]], shifts_from(told["nudged"])
        )
    except (ValueError, KeyError, IndexError, RuntimeError) as error:
        raise InputError(f"{path}: the file is damaged ({error}).") from error
