"""What a small network sees in the corrected planes. `training/spread_network` fits it."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import expit

from napari_mfish.networks import run_network
from napari_mfish.spread.correction import Planes
from napari_mfish.spread.scale import Plane, resize

SHIPPED_NETWORK = Path(__file__).with_name("network.onnx")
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
    (shapes,), (coarse,) = run_network(_network_file(), inputs)
    painted = np.stack([resize(plane, padded) for plane in coarse])
    chromosome, overlap, contact, centromere = shapes[:, :height, :width]
    return Maps(chromosome, overlap, contact, centromere, painted[:, :height, :width])


def _network_file() -> Path:
    """Cross-validation, or a lab that has refitted the network, names another."""
    return Path(os.environ.get("NAPARI_MFISH_NETWORK") or SHIPPED_NETWORK)
