"""A user's corrections, written to a training table in their data folder as soon as they are made."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import platformdirs
from PIL import Image

from napari_mfish.embryo.examples import Example, read_examples, write_examples
from napari_mfish.embryo.files import replacing
from napari_mfish.embryo.images import Pixels, absolute, read_image
from napari_mfish.errors import InputError


class Corrections:
    """What the user has set for each image, in this run or an earlier one."""

    def __init__(self) -> None:
        default = platformdirs.user_data_path("napari-mfish") / "embryos"
        self.folder = absolute(Path(os.environ.get("NAPARI_MFISH_CORRECTIONS") or default))
        self.table = self.folder / "corrections.csv"
        self.by_image: dict[Path, Example] = {}
        self._unsaved: dict[Path, Example] = {}

    def of(self, image: Path) -> Example:
        return self.by_image.get(image, Example(image))

    def load(self) -> None:
        examples, problems = read_examples(self.table, need_range=False) if self.table.exists() else ([], [])
        self.by_image = {example.image: example for example in examples} | self._unsaved
        if problems:  # writing now would drop that row
            raise InputError(f"{problems[0]} New corrections cannot be kept there until that is mended.")

    def set(self, example: Example, frame: Pixels) -> None:
        """Record `example`. If it cannot be written, it still holds for this run, and the error is raised."""
        self.by_image[example.image] = self._unsaved[example.image] = example
        if example.image.parent == self.folder and not example.image.exists():
            with replacing(example.image) as draft:
                Image.fromarray(frame).save(draft, "PNG", compress_level=1)
        self.load()  # another viewer may have added to the table
        write_examples(self.table, [one for one in self.by_image.values() if one != Example(one.image)])
        self._unsaved.clear()

    def file_for(self, frame: Pixels, source: Path | None) -> Path:
        """The file that holds `frame`: its `source` if that still does, or else a copy made on correction."""
        try:
            if source and np.array_equal(read_image(source), frame):
                return absolute(source)
        except InputError:
            pass
        return self.folder / f"layer-{hashlib.sha256(frame.tobytes()).hexdigest()[:16]}.png"

    def training_examples(self, existing: Sequence[Example] = ()) -> list[Example]:
        """The `existing` annotations with the corrections laid over them; only images that have a range."""
        merged = {example.image: example for example in existing}
        for image, own in self.by_image.items():
            under = merged.get(image, Example(image))
            if own.stage_range not in (None, under.stage_range):
                under = replace(under, stage=None, terms=None)  # they belong to the old range
            given = {field: value for field, value in vars(own).items() if value not in (None, "")}
            merged[image] = replace(under, **given)
        return [example for example in merged.values() if example.stage_range]
