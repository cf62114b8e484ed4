"""A probe kit: which fluors paint which chromosome."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from napari_mfish.spread.genome import Chromosome, genome
from napari_mfish.tables import column_key, read_table

_FOLDER = Path(__file__).with_name("kits")


@dataclass(frozen=True, eq=False)
class Kit:
    """`codes` (chromosome, fluor) is true where the fluor paints the chromosome. X and Y come last."""

    name: str
    fluors: tuple[str, ...]
    codes: NDArray[np.bool_]

    @property
    def chromosomes(self) -> tuple[Chromosome, ...]:
        return genome(len(self.codes) - 2)


@cache
def built_in_kits() -> dict[str, Kit]:
    """Vysis, ASI and PSI, by name."""
    kits = {}
    for path in sorted(_FOLDER.glob("*.csv")):
        table = read_table(path, required=["chromosome"])
        fluors = table.columns[1:]
        codes = [[row.cells[column_key(fluor)] == "1" for fluor in fluors] for row in table.rows]
        kits[path.stem] = Kit(path.stem, fluors, np.array(codes))
    return kits
