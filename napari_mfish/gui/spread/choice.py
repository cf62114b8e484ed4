"""What the user is looking at."""

from dataclasses import dataclass

from napari_mfish.karyotype.chromosome import Chromosome, Places
from napari_mfish.result import Result
from napari_mfish.review.queue import Doubt

_FEW = 4


@dataclass(frozen=True, eq=False)
class Choice:
    """A stretch of a chromosome, and the question that led there, if any.

    A question about something that is no chromosome yet comes with its `patch`.
    """

    chromosome: Chromosome | None = None
    start: float = 0
    stop: float = 1
    doubt: Doubt | None = None
    patch: Places | None = None

    def after(self, old: Result | None, new: Result | None) -> "Choice":
        """What a correction has made, or else the same chromosome if that is still there."""
        made = [c for c in new.chromosomes if c not in old.chromosomes] if new and old else []
        stays = new is not None and self.chromosome in new.chromosomes
        return Choice(made[0] if 0 < len(made) <= _FEW else self.chromosome if stays else None)
