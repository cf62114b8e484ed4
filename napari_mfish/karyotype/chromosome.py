"""One chromosome of a spread, in the spread's own pixels."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from napari_mfish.spread.axis import nearest_steps

Places = NDArray[np.intp]
"""Pixels as (n, y and x), in the order of an image's rows."""


@dataclass(frozen=True)
class Segment:
    """A stretch of one origin, between two shares of the chromosome's length."""

    label: int
    start: float
    stop: float
    confidence: float

    @property
    def share(self) -> float:
        return self.stop - self.start

    def flipped(self) -> "Segment":
        return replace(self, start=1 - self.stop, stop=1 - self.start)


@dataclass(frozen=True, eq=False)
class Chromosome:
    """Everything runs from the tip of the short arm.

    Attributes
    ----------
    pixels
        (n, y and x). Those of a crossing belong to both chromosomes.
    axis, profile
        Evenly spaced points along the middle, and how plainly each fluor shows at each, from 0 to 1.
    segments
        The origins, end to end. `suspected` are those too doubtful to be drawn, which a case may confirm.
    centromeres
        As shares of the length: none in a fragment and two in a dicentric.
    shortened
        The probability that it is a deleted homologue.
    painted
        False for a marker, whose class is a mere guess.
    confidence
        That it is one whole chromosome with just these segments.
    kept
        Whether a person corrected or accepted it, so that no rerun may change it.
    brushed
        The label of each pixel, where a brush has made them other than the segments'.
    """

    pixels: Places
    axis: NDArray[np.float64]
    profile: NDArray[np.float64]
    segments: tuple[Segment, ...]
    centromeres: tuple[float, ...]
    confidence: float
    suspected: tuple[Segment, ...] = ()
    shortened: float = 0.0
    ring: bool = False
    painted: bool = True
    at_edge: bool = False
    kept: bool = False
    brushed: NDArray[np.uint8] | None = None

    def __post_init__(self) -> None:
        # A result folder holds two decimals, and must give back the very same.
        for name in ("axis", "profile"):
            object.__setattr__(self, name, np.round(getattr(self, name), 2))

    @property
    def where(self) -> tuple[NDArray[np.intp], ...]:
        """An index of its pixels in an image."""
        return tuple(self.pixels.T)

    @property
    def confirmed(self) -> bool:
        return self.kept and self.confidence == 1

    @cached_property
    def length(self) -> float:
        return float(np.hypot(*np.diff(self.axis, axis=0).T).sum())

    @property
    def label(self) -> int:
        """The class that gives its centromere, or most of a fragment."""
        if self.centromeres:
            return self.segment_at(self.centromeres[0]).label
        return max(self.segments, key=lambda segment: segment.share).label

    @property
    def origins(self) -> tuple[int, ...]:
        return tuple(segment.label for segment in self.segments)

    @cached_property
    def pixel_shares(self) -> NDArray[np.float64]:
        """How far along it each of the `pixels` lies."""
        return self.shares_of(self.pixels)

    @cached_property
    def pixel_labels(self) -> NDArray[np.uint8]:
        """The origin of each of the `pixels`."""
        return (
            np.array(self.origins, np.uint8)[self._pixel_segments] if self.brushed is None else self.brushed
        )

    @property
    def pixel_confidence(self) -> NDArray[np.float64]:
        return np.array([segment.confidence for segment in self.segments])[self._pixel_segments]

    @property
    def _pixel_segments(self) -> NDArray[np.intp]:
        if len(self.segments) == 1:
            return np.zeros(len(self.pixels), np.intp)
        return np.searchsorted([segment.stop for segment in self.segments[:-1]], self.pixel_shares)

    def shares_of(self, points: NDArray[np.number]) -> NDArray[np.float64]:
        steps = nearest_steps(np.ascontiguousarray(points, float), np.ascontiguousarray(self.axis))
        return (steps + 0.5) / len(self.axis)

    def point_at(self, share: float) -> NDArray[np.float64]:
        return self.axis[min(int(share * len(self.axis)), len(self.axis) - 1)]

    def segment_at(self, share: float) -> Segment:
        return next((segment for segment in self.segments if share < segment.stop), self.segments[-1])

    def flipped(self) -> "Chromosome":
        return replace(
            self,
            axis=self.axis[::-1],
            profile=self.profile[::-1],
            segments=tuple(segment.flipped() for segment in reversed(self.segments)),
            suspected=tuple(segment.flipped() for segment in self.suspected),
            centromeres=tuple(1 - share for share in self.centromeres),
        )
