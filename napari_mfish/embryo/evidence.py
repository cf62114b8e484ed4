"""Where in an embryo the evidence for a term lies.

The stain is washed out of many random sets of spots, and the term's log odds are regressed on the spots
that were kept. Washing one spot at a time would miss a long organ, of which any part says enough.
"""

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from napari_mfish.embryo.align import PICTURE, Embryo
from napari_mfish.embryo.images import Pixels
from napari_mfish.embryo.model import Model
from napari_mfish.embryo.outline import Kind
from napari_mfish.runtime import Progress, silent

SPOTS = (8, 20)
_TRIALS = 128  # each is also tried inside out, which cancels most of the noise
_FULL_SCALE = 0.15  # a map whose best spot adds less than this to the log odds stays faint

Evidence = dict[tuple[str, str], NDArray[np.float32]]
"""A coarse map from 0 to 1 for each (stage range, term)."""


def evidence(embryo: Embryo, model: Model, progress: Progress = silent) -> Evidence:
    """The maps of all the model's terms. It asks only for features, so it serves every feature set."""
    noise = np.random.default_rng(0).normal(size=(_TRIALS, *SPOTS))
    kept = (ndimage.gaussian_filter(noise, (0, 0.8, 0.8)) > 0).astype(np.float32)
    stains = [(image, _stain(image)) for image in (embryo.small, embryo.paper_sized)]

    def washed(spots: NDArray[np.float32]) -> Embryo:
        small, paper_sized = (
            np.rint(image + stain * (1 - cv2.resize(spots, image.shape[::-1]))).astype(np.uint8)
            for image, stain in stains
        )
        return Embryo(Kind.EMBRYO, embryo.picture, small, paper_sized)

    features = model.features_of([washed(spots) for spots in (*kept, *(1 - kept))], progress)
    # Only a spot with stain in it can matter, and saying so leaves fewer unknowns than trials.
    stained = cv2.resize(stains[0][1], SPOTS[::-1], interpolation=cv2.INTER_AREA).ravel()
    stained = np.sqrt(stained / (stained.max() + 1e-6))
    design = (2 * kept.reshape(_TRIALS, -1) - 1) * stained
    solver = np.linalg.solve(design.T @ design + 0.2 * _TRIALS * np.eye(len(stained)), design.T)
    maps = {}
    for term in model.terms:
        odds = np.diff(term.classifier.scores(features))[:, 0]
        gain = np.maximum(stained * (solver @ (odds[:_TRIALS] - odds[_TRIALS:])), 0).reshape(SPOTS)
        maps[term.stage_range, term.name] = (gain / max(gain.max(), _FULL_SCALE)).astype(np.float32)
    return maps


def enlarged(coarse: NDArray[np.float32]) -> NDArray[np.float32]:
    """A map at the size of an embryo's picture."""
    return cv2.resize(coarse, PICTURE[::-1], interpolation=cv2.INTER_CUBIC).clip(0, 1)


def _stain(image: Pixels) -> NDArray[np.float32]:
    """How much darker each pixel is than unstained tissue."""
    tissue = image[image < 250]
    unstained = max(float(np.percentile(tissue, 80)) if tissue.size else 0, 200)
    return np.maximum(unstained - image.astype(np.float32), 0)
