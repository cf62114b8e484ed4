"""What a small network sees in the corrected planes. `training/spread_network` fits it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from napari_mfish.networks import run_network
from napari_mfish.spread.correction import Planes
from napari_mfish.spread.fitted import NETWORK, fitted_file
from napari_mfish.spread.scale import Plane, resize

_STRIDE = 16


@dataclass(frozen=True, eq=False)
class Maps:
    """Log odds on the working grid. The network treats all paints alike, so it serves any kit."""

    chromosome: Plane
    overlap: Plane
    contact: Plane  # that two chromosomes meet here
    centromere: Plane
    painted: Plane  # (fluor, y, x): that the fluor is on


def soft_colours(painted: Plane) -> Plane:
    """Log odds as 0 to 1, squashed so gently that a weak paint stays apart from an absent one."""
    return expit(painted / 2)


def read_planes(planes: Planes) -> Maps:
    height, width = planes.shape
    padded = height + -height % _STRIDE, width + -width % _STRIDE
    inputs = np.zeros((1, len(planes.paints), 4, *padded), np.float32)
    for index, plane in enumerate((planes.paints, planes.mixed, planes.dapi, planes.haze)):
        inputs[0, :, index, :height, :width] = np.arcsinh(2 * plane)
    (shapes,), (coarse,) = run_network(fitted_file(NETWORK), inputs)
    painted = np.stack([resize(plane, padded) for plane in coarse])
    chromosome, overlap, contact, centromere = shapes[:, :height, :width]
    return Maps(chromosome, overlap, contact, centromere, painted[:, :height, :width])
