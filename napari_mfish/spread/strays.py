"""Telling this cell's chromosomes from debris, bits of nuclei and strays from the next cell."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit

from napari_mfish.spread.assembly import Assembled
from napari_mfish.spread.fitted import Signs, log_odds
from napari_mfish.spread.homologues import Floats, Sizes
from napari_mfish.spread.mixture import Evidence, best_evidence, is_blank, mean_of_rows
from napari_mfish.spread.pixels import Pixels
from napari_mfish.spread.scale import WIDTH

_COMPANY = 4 * WIDTH
_MOST_USUAL_DOUBT = -2.4  # beyond this it is the image that the network doubts, and not the object
_MANY = 6  # objects beyond a diploid set


class Belonging(NamedTuple):
    """What two rules weigh: that an object is a chromosome at all, and that it is a member of this cell."""

    chromosome: Signs
    member: Signs

    @property
    def odds(self) -> float:
        """Of both, as a logarithm."""
        return -float(
            np.logaddexp(-log_odds("chromosome", self.chromosome), -log_odds("member", self.member))
        )


def signs_of_belonging(
    found: Sequence[Assembled], pixels: Pixels, evidence: Evidence, sizes: Sizes
) -> list[Belonging]:
    def means(values: Evidence) -> Floats:
        return np.array([values[one.rows].mean() for one in found], float)

    middles = np.array([mean_of_rows(pixels.places[one.rows].astype(float)) for one in found])
    nearness = np.exp(-0.5 * cdist(middles, middles, "sqeuclidean") / _COMPANY**2) - np.eye(len(found))
    company = nearness / (nearness.sum(axis=1, keepdims=True) + 0.5)
    from_centre = np.hypot(*(middles - np.median(middles, axis=0)).T)
    remoteness = np.clip(from_centre / max(np.median(from_centre), 1) - 1.5, 0, 2)
    areas = np.array([one.area for one in found])
    at_edge = np.array([pixels.at_edge(one.rows) for one in found], float)
    blank = np.array([is_blank(pixels.colours[one.rows]) for one in found])
    doubt = np.log(1.002 - means(expit(pixels.belief)))
    solidity, surround = means(pixels.solidity), means(pixels.surround)

    # The next cell's chromosomes are seldom condensed just as much as this one's.
    depth = means(cv2.distanceTransform(pixels.mask.view(np.uint8), cv2.DIST_L2, 3)[pixels.mask])
    kinds = [mean_of_rows(evidence[one.rows]).argmax() for one in found]
    stoutness = np.log(depth**2 * sizes.areas[kinds] / areas)
    stoutness = np.clip(stoutness - np.median(stoutness), -1, 1)
    own = {
        "doubt": doubt - max(np.median(doubt) - _MOST_USUAL_DOUBT, 0),
        "solidity": np.maximum(solidity - np.median(solidity), 0),
        "surround": np.clip(surround - np.median(surround) - 0.2, 0, 1),
        "remoteness": remoteness,
        "at_edge": at_edge,
        "off_colour": np.maximum(-means(best_evidence(evidence)), 0) * ~blank,
        "smallness": np.maximum(np.log(sizes.areas.min() / areas), 0),
        "centromere": np.clip([pixels.centromere[one.rows].max() for one in found], -4, 1),
    }
    # Strays come in groups, and make more than a full set.
    surplus = np.clip((len(found) - 2 * (len(sizes.areas) - 1)) / _MANY, 0, 1)
    grouped = {
        "remoteness": surplus * np.minimum(remoteness, 0.5),
        "company_at_edge": surplus * np.minimum(company @ at_edge, 0.2),
        "company_remote": surplus * company @ np.minimum(remoteness, 0.5),
        "company_stout": surplus * np.maximum(company @ stoutness * stoutness, 0),
    }
    return list(map(Belonging, _by_object(own), _by_object(grouped)))


def _by_object(signs: dict[str, Floats]) -> list[Signs]:
    return [dict(zip(signs, own, strict=True)) for own in np.transpose(list(signs.values())).tolist()]
