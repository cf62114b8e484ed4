"""Undo and redo."""

from collections import deque
from dataclasses import replace

from napari_mfish.result import Result

_DEPTH = 200


class History:
    """The states of one cell. They share their unchanged chromosomes, so each costs little."""

    def __init__(self, result: Result) -> None:
        self.current = result
        self._earlier: deque[Result] = deque(maxlen=_DEPTH)
        self._later: deque[Result] = deque()

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier)

    @property
    def can_redo(self) -> bool:
        return bool(self._later)

    def do(self, result: Result) -> None:
        self._earlier.append(replace(self.current))  # a copy drops the images that were cached on it
        self._later.clear()
        notes = self.current.review.notes
        self.current = result if result.review.notes == notes else result.with_review(notes=notes)

    def set_notes(self, notes: str) -> None:
        """Notes are no correction: `do` and `undo` leave them."""
        self.current = self.current.with_review(notes=notes)

    def undo(self) -> None:
        self._step(self._earlier, self._later)

    def redo(self) -> None:
        self._step(self._later, self._earlier)

    def _step(self, source: deque[Result], target: deque[Result]) -> None:
        if source:
            target.append(replace(self.current))
            self.current = source.pop().with_review(notes=self.current.review.notes)
