"""Telling this cell's chromosomes from debris, bits of nuclei and strays from the next cell."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from napari_mfish.spread.assembly import Assembled
from napari_mfish.spread.fitted import Signs
from napari_mfish.spread.homologues import Sizes
from napari_mfish.spread.mixture import Evidence, best_evidence, is_blank, mean_of_rows
from napari_mfish.spread.pixels import Pixels


def signs_of_belonging(
    found: Sequence[Assembled], pixels: Pixels, evidence: Evidence, sizes: Sizes
) -> list[Signs]:
    """What the rule `chromosome` weighs, for each object."""
    middles = np.array([mean_of_rows(pixels.places[one.rows].astype(float)) for one in found])
    from_centre = np.hypot(*(middles - np.median(middles, axis=0)).T)
    remoteness = from_centre / max(np.median(from_centre), 1)
    solidity = np.array([pixels.solidity[one.rows].mean() for one in found])
    best = best_evidence(evidence)
    return [
        {
            "doubt": np.log(1.002 - expit(pixels.belief[one.rows]).mean()),
            "solidity": max(solid - np.median(solidity), 0),
            "remoteness": np.clip(far - 1.5, 0, 2),
            "at_edge": pixels.at_edge(one.rows),
            "off_colour": 0 if is_blank(pixels.colours[one.rows]) else max(-best[one.rows].mean(), 0),
            "smallness": max(np.log(sizes.areas.min() / one.area), 0),
            "centromere": np.clip(pixels.centromere[one.rows].max(), -4, 1),
        }
        for one, far, solid in zip(found, remoteness, solidity, strict=True)
    ]
