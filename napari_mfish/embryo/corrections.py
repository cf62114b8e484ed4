"""A user's corrections, written to a training table in their data folder as soon as they are made."""

import hashlib
import os
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from threading import Lock

import numpy as np
import platformdirs
from imagecodecs import png_encode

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
        self._lock, self._writer = Lock(), ThreadPoolExecutor(max_workers=1)

    def of(self, image: Path) -> Example:
        return self.by_image.get(image, Example(image))

    def load(self) -> None:
        examples, problems = read_examples(self.table, need_range=False) if self.table.exists() else ([], [])
        with self._lock:
            self.by_image = {example.image: example for example in examples} | self._unsaved
        if problems:  # writing now would drop that row
            raise InputError(f"{problems[0]} New corrections cannot be kept there until that is mended.")

    def set(self, example: Example, frame: Pixels) -> Future[None]:
        """`example` holds at once, even if it cannot be written. Python does not exit before it has tried."""
        with self._lock:
            self._unsaved[example.image] = example
            self.by_image = self.by_image | self._unsaved
        return self._writer.submit(self._write, example.image, frame)

    def _write(self, image: Path, frame: Pixels) -> None:
        if image.parent == self.folder and not image.exists():
            with replacing(image) as draft:
                draft.write_bytes(png_encode(frame, level=1))
        self.load()  # another viewer may have added to the table
        written = self.by_image
        write_examples(self.table, [one for one in written.values() if one != Example(one.image)])
        with self._lock:
            self._unsaved = {path: one for path, one in self._unsaved.items() if written.get(path) is not one}

    def file_for(self, frame: Pixels, source: Path | None) -> Path:
        """The file that holds `frame`: its `source` if that still does, or else a copy made on correction."""
        try:
            if source and np.array_equal(read_image(source), frame):
                return absolute(source)
        except InputError:
            pass
        return self.folder / f"layer-{hashlib.sha256(np.ascontiguousarray(frame).data).hexdigest()[:16]}.png"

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
