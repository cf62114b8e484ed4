"""A chromosome's colours and shape along its axis."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from napari_mfish.spread.bodies import Body
from napari_mfish.spread.fitted import Signs
from napari_mfish.spread.homologues import Floats
from napari_mfish.spread.pixels import Pixels

_LEAST_TRUST = 1e-3  # so that a step under a crossing still has a mean


@dataclass(frozen=True)
class Stretch:
    """Steps `start` to `stop` of an axis are of the class `kind`, with this probability."""

    kind: int
    start: int
    stop: int
    confidence: float = 1.0
    signs: Signs | None = None  # what the confidence rests on

    def holds(self, steps: NDArray[np.intp]) -> NDArray[np.bool_]:
        return (steps >= self.start) & (steps < self.stop)


@dataclass(frozen=True, eq=False)
class Profile:
    """A chromosome step by step along its axis."""

    weights: Floats  # the share of a full cross-section whose colour can be trusted
    evidence: Floats  # (step, class), summed with those weights
    colours: Floats  # (step, fluor), likewise, and so are the next four
    paints: Floats
    squares: Floats  # of the paints
    mixed: Floats
    dapi: Floats
    centromere: Floats  # log odds
    contact: Floats
    doubt: Floats  # that it is chromosome at all
    areas: Floats
    noise: float  # how far from any class the whole cell's colours are

    @classmethod
    def along(cls, body: Body, pixels: Pixels, evidence: NDArray[np.float32], noise: float) -> "Profile":
        rows, axis = body.rows, body.axis
        touching = expit(pixels.contact[rows])
        trust = (~body.shared & (pixels.overlap[rows] < 0)) * (1 - 0.9 * touching) + _LEAST_TRUST
        trust = (trust / np.quantile(axis.widths, 0.7).clip(1)).astype(np.float32)[:, None]
        paints = pixels.paints[rows]
        widths = np.maximum(axis.widths, 1)
        plain = axis.sums(
            np.stack(
                [trust[:, 0], expit(pixels.centromere[rows]), touching, expit(-pixels.belief[rows])], axis=1
            )
        )
        return cls(
            plain[:, 0],
            axis.sums(trust * evidence[rows]),
            axis.sums(trust * pixels.colours[rows]),
            axis.sums(trust * paints),
            axis.sums(trust * paints**2),
            axis.sums(trust * pixels.mixed[rows]),
            axis.sums(trust * pixels.dapi[rows, None])[:, 0],
            logit(np.clip(plain[:, 1] / widths, 1e-4, 0.999)),
            plain[:, 2] / widths,
            plain[:, 3] / widths,
            axis.widths.astype(float),
            noise,
        )

    def mean(self, values: Floats, stretch: Stretch) -> Floats:
        steps = slice(stretch.start, stretch.stop)
        return values[steps].sum(axis=0) / max(self.weights[steps].sum(), 1e-6)
