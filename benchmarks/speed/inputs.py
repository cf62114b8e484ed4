"""A small and a large input of each kind."""

import shutil
from dataclasses import dataclass
from functools import cached_property
from itertools import count, cycle
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image

from napari_mfish.embryo.examples import Example, read_examples, write_examples
from napari_mfish.samples.embryo import simulate_micrograph
from napari_mfish.samples.spread import Conditions, simulate_spread

MANY = 1000
TERM = "ubiquitous"
_FOLDERS = count()


@dataclass(frozen=True)
class Inputs:
    data: Path
    scratch: Path

    def fresh(self) -> Path:
        return self.scratch / f"out{next(_FOLDERS)}"

    @cached_property
    def real(self) -> list[Path]:
        """The truth file of one spread from each slide."""
        return list({file.name[:3]: file for file in sorted(self.data.glob("adir/*/*K.tif"))}.values())

    @cached_property
    def slides(self) -> dict[str, Path]:
        """Three real spreads of 0.3 megapixels, and three simulated ones of 5 megapixels and 16 bits."""
        small = self.scratch / "small"
        small.mkdir()
        for truth in sorted(self.data.glob("adir/V24*/*K.tif"))[3:6]:
            for plane in truth.parent.glob(f"{truth.stem[:-1]}?.tif"):
                shutil.copyfile(plane, small / plane.name)
        return {"small": small, "large": self.simulated("large", 4, 3)}

    @cached_property
    def many(self) -> Path:
        """One folder with links to the planes of `MANY` real spreads."""
        (folder := self.scratch / "many").mkdir()
        for number, truth in zip(range(MANY), cycle(sorted(self.data.resolve().glob("adir/*/*K.tif")))):
            for plane in truth.parent.glob(f"{truth.stem[:-1]}[!K].tif"):
                (folder / f"S{number:04}x{plane.name[-5:]}").symlink_to(plane)
        return folder

    @cached_property
    def embryos(self) -> dict[str, list[Path]]:
        images = [example.image for example in self._examples]
        return {"small": images[:10], "large": images[:1000]}

    @cached_property
    def large_micrograph(self) -> Path:
        Image.fromarray(simulate_micrograph()).resize((4000, 3000)).save(path := self.scratch / "large.jpg")
        return path

    @cached_property
    def training_tables(self) -> dict[str, Path]:
        """Of 200 and 2,000 embryos."""
        tables = {"small": self.scratch / "small.csv", "large": self.scratch / "large.csv"}
        for table, rows in zip(tables.values(), (200, 2000), strict=True):
            write_examples(table, self._examples[:rows])
        return tables

    @cached_property
    def _examples(self) -> list[Example]:
        return read_examples(self.data / "embryos" / "aligned.csv")[0]

    def simulated(self, name: str, scale: float, cells: int) -> Path:
        (folder := self.scratch / name).mkdir()
        for seed in range(cells):
            cell = simulate_spread(
                karyotype="46,XY,t(9;22)", seed=100 + seed, conditions=Conditions(scale=scale)
            )
            planes = np.stack([cell.spread.dapi, *cell.spread.paints]) * np.uint16(16)
            told = {"axes": "CYX", "Channel": {"Name": ["DAPI", *cell.spread.fluors]}}
            tifffile.imwrite(folder / f"cell{seed}.ome.tif", planes, metadata=told)
            tifffile.imwrite(folder / f"cell{seed}_truth.tif", cell.truth)
        return folder
