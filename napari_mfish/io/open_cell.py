"""A cell that is open for work, and keeping that work on disk."""

import shutil
import threading
from dataclasses import replace
from itertools import count
from pathlib import Path

from napari_mfish.io import homes
from napari_mfish.io.answers import with_remembered_channels
from napari_mfish.io.cases import Listed
from napari_mfish.io.edits import EDITS, Edits, read_edits, write_edits
from napari_mfish.io.finding import RECORD, has_result, truth_file
from napari_mfish.io.folders import Folders
from napari_mfish.io.images import read_labels, read_source
from napari_mfish.io.results import Summary, holds_work, read_result, read_summary, write_result
from napari_mfish.result import Result
from napari_mfish.review.history import History
from napari_mfish.saving import current
from napari_mfish.spread.spread import Spread
from napari_mfish.spread.training import Labels
from napari_mfish.words import numbered


class OpenCell:
    """`load`, `save` and `move` take their time, and may be called from any thread."""

    def __init__(self, listed: Listed, spread: Spread | None = None) -> None:
        self._listed, self.spread = listed, spread
        self.truth: Labels | None = None
        self.history: History | None = None
        self.edits = Edits()
        self.loaded = False
        self._lock = threading.RLock()
        self._saved: tuple[Result | None, Edits] = None, self.edits
        self._revision: object = None

    @classmethod
    def of(cls, spread: Spread) -> "OpenCell":
        fingerprint = spread.fingerprint
        folder = homes.home_of(spread.name, fingerprint)
        return cls(Listed(spread.name, fingerprint, folder, spread.source), spread)

    @property
    def key(self) -> tuple[str, str]:
        return self._listed.name, self._listed.fingerprint

    @property
    def folder(self) -> Path:
        return self._listed.folder

    @property
    def image_folder(self) -> Path | None:
        return self._listed.source.files[0].parent if self._listed.source else None

    @property
    def analysed(self) -> bool:
        return bool(self.history or self._listed.summary)

    @property
    def result(self) -> Result | None:
        return self.history.current if self.history else None

    @property
    def listed(self) -> Listed:
        """As it is now, saved or not."""
        result = self.result
        return replace(self._listed, summary=Summary.of(result, self.key[1])) if result else self._listed

    @property
    def unsaved(self) -> bool:
        return self._saved != (self.result, self.edits)

    def as_viewed(self) -> Listed:
        """With the names that the viewer gives its channels, for work that reads the images anew."""
        listed, source = self.listed, self.spread.source if self.spread else None
        return replace(listed, source=source or (listed.source and with_remembered_channels(listed.source)))

    def do(self, result: Result) -> None:
        if self.history:
            self.history.do(result)
        else:
            self.history = History(result)

    def load(self) -> None:
        with self._lock:
            if self.loaded and (self.history or not has_result(self.folder)):
                return
            source, revision = self._listed.source, self._on_disk()
            # The sample starts afresh unless someone has worked on it.
            stored = holds_work(self.folder) if self.spread and not self.spread.source else True
            result = (
                read_result(self.folder, self.spread or source)
                if stored and has_result(self.folder)
                else None
            )
            if result:
                self.spread = result.spread
            elif source and not self.spread:
                self.spread = read_source(with_remembered_channels(source))
            if not self.loaded:
                truth = truth_file(source) if self.spread and (source := self.spread.source) else None
                self.truth = read_labels(truth) if truth else self.truth
                self.edits = read_edits(self.folder)
                self._saved = None, self.edits
            if result and not self.history:
                self._saved = result, self._saved[1]
                self.history = History(result)
            self._revision, self.loaded = revision, True

    def start_afresh(self) -> None:
        """Leave a folder that cannot be read as it is, and work beside it."""
        self._listed = replace(self._listed, folder=_unused(self.folder), summary=None)
        self.truth, self.loaded = None, True

    def unload(self) -> None:
        """Free the memory, and with it the history, if that loses nothing else."""
        if self.loaded and self.spread and self.spread.sources and self._lock.acquire(blocking=False):
            if not self.unsaved:
                self._listed = replace(self.listed, source=self.spread.source)
                self.spread = self.truth = self.history = None
                self.edits, self.loaded = Edits(), False
                self._saved = None, self.edits
            self._lock.release()

    def notice_result(self) -> None:
        """Take note of a result that a batch has put into its folder."""
        with self._lock:
            if not self.history and has_result(self.folder):
                self._listed = replace(self._listed, summary=read_summary(self.folder))
                if self.loaded:
                    self.load()

    def save(self) -> str:
        """Write what has changed. Says so if that had to go to another folder."""
        with self._lock:
            if not self.unsaved:
                return ""
            usual = self.folder
            if self._revision != self._on_disk() and holds_work(usual):
                self._write_into(_unused(usual))
                return f"Someone else has changed {usual}. Your work is in {self.folder}."
            try:
                self._write_into(usual)
            except OSError as error:
                private = homes.private_folder(*self.key)
                if usual.parent == private.parent:
                    raise
                self._write_into(_unused(private))
                homes.set_successor(usual, self.folder)
                return f"{usual} cannot be written ({error.strerror}). Your work is in {self.folder}."
            return ""

    def move(self, folders: Folders) -> None:
        """Keep it in one of the `folders` from now on. Nobody's work there is replaced."""
        with self._lock:
            old, was_loaded = self.folder, self.loaded
            if old.parent.resolve() == folders.parent.resolve():
                self.save()
                return
            if has_result(old) or holds_work(old):
                self.load()
            new = folders.for_spread(*self.key)
            self._write_into(_unused(new) if holds_work(new) else new)
            if old.parent == homes.private_folder(*self.key).parent:
                shutil.rmtree(old, ignore_errors=True)
            if not was_loaded:
                self.unload()

    def _write_into(self, folder: Path) -> None:
        result, edits = self.result, self.edits
        elsewhere = folder != self.folder
        try:
            if result and (elsewhere or result is not self._saved[0]):
                write_result(result, folder)
            if elsewhere or edits is not self._saved[1]:
                write_edits(edits, folder)
            self._listed, self._saved = replace(self._listed, folder=folder), (result, edits)
        finally:
            self._revision = self._on_disk()
        homes.set_home(*self.key, folder)

    def _on_disk(self) -> object:
        """Changes whenever anyone saves."""
        files = (current(self.folder, name) for name in (RECORD, EDITS))
        return [(file.stat().st_mtime_ns, file.stat().st_size) for file in files if file.exists()]


def _unused(folder: Path) -> Path:
    names = (numbered(folder.name, number) for number in count(1))
    return next(path for name in names if not (path := folder.with_name(name)).exists())
