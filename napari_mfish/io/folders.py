"""Giving each spread a result folder of its own."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from napari_mfish.errors import InputError
from napari_mfish.io.results import holds_work, is_vacant, peek_record
from napari_mfish.spread.source import Source
from napari_mfish.words import numbered


class Folders:
    """Under `parent`, a spread gets the folder that it had before, or else its name, numbered if need be."""

    def __init__(self, parent: Path) -> None:
        self.parent = parent
        self._used: set[str] = set()
        self._namesakes: dict[str, list[Path]] = defaultdict(list)
        self._earlier: dict[str, dict[str, list[Path]]] = {}
        self._numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
        for folder in sorted(parent.iterdir()) if parent.is_dir() else ():
            if not is_vacant(folder):
                self._used.add(folder.name.casefold())
                for name in {folder.name, re.sub(r" \(\d+\)$", "", folder.name)}:
                    self._namesakes[name].append(folder)
        self._given: set[Path] = set()

    def for_source(self, source: Source) -> Path:
        keys = []
        with suppress(InputError):  # an unreadable file is named when it is read
            keys = (
                [source.fingerprint, f"{source.files[0]} {source.scene}"]
                if source.name in self._namesakes
                else []
            )
        return self.for_spread(source.name, *keys)

    def for_spread(self, name: str, *keys: str) -> Path:
        """`keys` are its fingerprint and its place: a retaken image replaces an automatic result."""
        for folder in (folder for key in keys for folder in self._results_of(name).get(key, ())):
            if folder not in self._given:
                self._given.add(folder)
                return folder
        names = (numbered(name, number) for number in self._numbers[name.casefold()])
        free = next(name for name in names if name.casefold() not in self._used)
        self._used.add(free.casefold())
        return self.parent / free

    def _results_of(self, name: str) -> dict[str, list[Path]]:
        if name not in self._earlier:
            found = self._earlier[name] = defaultdict(list)
            for folder in self._namesakes.get(name, ()):
                record = peek_record(folder)
                found[record.get("fingerprint", "")].append(folder)
                if record.get("sources") and not holds_work(folder):
                    found[f"{record['sources'][0]} {record.get('scene', 0)}"].append(folder)
        return self._earlier[name]
