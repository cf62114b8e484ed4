"""The ADIR spreads that have a truth, for the scripts that fit and measure on them."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from napari_mfish import Spread, read_labels, read_spread
from napari_mfish.spread.kit import Kit
from napari_mfish.spread.kit_table import built_in_kits
from napari_mfish.spread.registration import measure_shifts

# Each network of the cross-validation is fitted without one of these sets of slides.
FOLDS = (
    ("A06", "P07", "P09", "V15", "V24"),
    ("A01", "A03", "P08", "V13", "V17"),
    ("A04", "A20", "A22", "A23", "P12", "V16", "V28", "V29"),
)
_SAME_SPECIMEN = {"A22": "A20", "A23": "A20", "V29": "V28"}
# Classes under which something else is traced, or that show a segment which the karyotype does not list.
# A network that learnt from them would learn to overlook translocations.
_TRACED_OTHERWISE = {
    "A04": {"4", "5"},
    "A20": {"9", "10", "18"},
    "V13": {"18", "20"},
    "V17": {"2", "5", "7", "9"},
    "V28": {"6", "17", "22", "Y"},
}


@dataclass(frozen=True)
class Traced:
    truth_file: Path

    @property
    def name(self) -> str:
        return self.truth_file.stem[:-1]

    @property
    def slide(self) -> str:
        return self.name[:3]

    @property
    def specimen(self) -> str:
        """Slides that share a karyotype are left out together."""
        return _SAME_SPECIMEN.get(self.slide, self.slide)

    @property
    def fold(self) -> int:
        return next((index for index, slides in enumerate(FOLDS) if self.slide in slides), 0)

    @property
    def kit(self) -> Kit:
        return built_in_kits()[{"V": "Vysis", "A": "ASI", "P": "PSI"}[self.name[0]]]

    @cached_property
    def spread(self) -> Spread:
        return read_spread(self.truth_file)

    @cached_property
    def truth(self) -> NDArray[np.uint8]:
        """In DAPI's frame: a few were traced some pixels away from it."""
        truth, dapi = read_labels(self.truth_file), self.spread.dapi.astype(np.float32)
        shift = measure_shifts(dapi / dapi[truth > 0].mean(), (truth[None] > 0).astype(np.float32))[0]
        return ndimage.shift(truth, -shift.round(), order=0)

    @cached_property
    def _rearrangements(self) -> list[list[str]]:
        text = self.truth_file.with_name("Case Info").read_text("latin-1")
        return [names.split(";") for names in re.findall(r"\(([\dXY;]+)\)", text)]

    @property
    def rearranged(self) -> bool:
        return bool(self._rearrangements)

    @property
    def exchanges(self) -> set[frozenset[str]]:
        return {frozenset(pair) for names in self._rearrangements for pair in pairwise(names)}

    @property
    def unsure(self) -> set[str]:
        """The classes whose paints may not be the kit's: rearranged ones, and those traced as others."""
        listed = {name for names in self._rearrangements for name in names}
        return listed | _TRACED_OTHERWISE.get(self.specimen, set())

    @property
    def fits_its_kit(self) -> bool:
        """V17's kit is not quite Vysis."""
        return self.slide != "V17"

    @property
    def takes_grafts(self) -> bool:
        return self.fits_its_kit and not self.rearranged

    @property
    def complete(self) -> bool:
        """False where chromosomes are left untraced: some of the cell's own, or those of the next cell."""
        return self.specimen not in ("P12", "V28")


def use_model(folder: Path) -> None:
    """Analyse with the fitted files in `folder` from now on."""
    os.environ["NAPARI_MFISH_MODEL"] = str(folder)


def traced_spreads(folder: Path) -> list[Traced]:
    return [Traced(file) for file in sorted(folder.rglob("*K.tif"))]
