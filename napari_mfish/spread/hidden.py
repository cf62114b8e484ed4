"""Looking under the crossings for a chromosome that the cell seems to lack."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit

from napari_mfish.spread.fitted import Signs, log_odds
from napari_mfish.spread.homologues import ploidy
from napari_mfish.spread.mixture import Evidence
from napari_mfish.spread.pixels import Pixels, Rows, group_rows
from napari_mfish.spread.scale import WIDTH, cut_out, disc, near_box

LIKELY_WRONG = 0.45
"""A chromosome less sure than this sends even a normal cell to review, as a hidden one always must."""

_SMALLEST_CROSSING = 0.2 * WIDTH**2
_REACH = WIDTH  # of the tips, from the crossing
_COVERING = 0.3  # of a crossing
_OWN_COLOUR = -0.3  # the least evidence of a tip


@dataclass(frozen=True, eq=False)
class Suspect:
    """A chromosome of class `kind` may lie under a `crossing`, with no more of it showing than its `tips`."""

    kind: int
    crossing: Rows
    tips: Rows
    signs: Signs

    @property
    def chance(self) -> float:
        return float(expit(log_odds("hidden", self.signs)))


def find_suspects(
    bodies: Sequence[Rows], kinds: Sequence[int], pixels: Pixels, evidence: Evidence
) -> Iterator[Suspect]:
    """One for each crossing and each class of which the `bodies`, of those `kinds`, have too few."""
    copies = np.bincount(kinds, minlength=evidence.shape[1])
    copies[-2:] = copies[-2:].sum()
    wanting = np.flatnonzero(copies < ploidy(len(kinds), len(copies))).tolist()
    if not wanting:
        return
    explained = np.full(len(pixels), _OWN_COLOUR, np.float32)
    for rows, kind in zip(bodies, kinds, strict=True):
        explained[rows] = np.maximum(explained[rows], evidence[rows, kind])
    numbers = cv2.connectedComponents(pixels.image(pixels.overlap >= 0).view(np.uint8))[1][pixels.mask]
    covered = np.array([np.bincount(numbers[rows], minlength=numbers.max() + 1)[1:] for rows in bodies])
    y, x = pixels.places.T
    for crossing, shares in zip(group_rows(numbers), covered.T, strict=True):
        if len(crossing) < _SMALLEST_CROSSING:
            continue
        near = np.flatnonzero(near_box(y, x, pixels.places[crossing], _REACH) & (numbers == 0))
        for kind in wanting:
            tips = _adjoining(near[evidence[near, kind] > explained[near]], crossing, pixels)
            signs = {
                "tips": np.log1p(len(tips) / WIDTH),
                "alone": (shares > _COVERING * len(crossing)).sum() < 2,
            }
            yield Suspect(kind, crossing, tips, signs)


def likeliest(suspects: list[Suspect]) -> list[Suspect]:
    """Those that are more likely there than not: at most one for a class, and one for a crossing."""
    chosen: list[Suspect] = []
    for one in sorted(suspects, key=lambda suspect: -suspect.chance):
        if one.chance > 0.5 and not any(one.kind == c.kind or one.crossing is c.crossing for c in chosen):
            chosen.append(one)
    return chosen


def _adjoining(rows: Rows, crossing: Rows, pixels: Pixels) -> Rows:
    """Those of `rows` that hang together with the `crossing`, across the thin rim where colours mix."""
    if not len(rows):
        return rows
    image, where = cut_out(pixels.places[np.concatenate([rows, crossing])])
    parts = cv2.connectedComponents(cv2.dilate(image, disc(3)))[1][where]
    return rows[parts[: len(rows)] == parts[-1]]
