"""The feature sets that the two tiers can work on: the paper's, its baselines, and the shipped network's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pywt
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from napari_mfish.embryo.align import PAPER_SIZE, Embryo
from napari_mfish.embryo.files import SHIPPED
from napari_mfish.embryo.images import network_input
from napari_mfish.errors import InputError
from napari_mfish.networks import run_network
from napari_mfish.runtime import Progress, silent

Features = NDArray[np.float32]
"""(image, feature)."""

# Users' models point into these networks' features: append a network, but never change or drop one.
NETWORKS = (SHIPPED / "features.onnx", SHIPPED / "distilled.onnx")
DEFAULT = "network"
PAPER = "wavelet-mrmr"
SELECTED = 20  # features that the paper keeps
FORM_FEATURES = 288  # the first of the networks' features ignore the stain
_BATCH = 16
_LENET_MAPS = (6, 12)


def pixel_features(embryos: Sequence[Embryo]) -> Features:
    return network_input(embryo.paper_sized for embryo in embryos).reshape(len(embryos), -1)


def wavelet_features(embryos: Sequence[Embryo]) -> Features:
    """The 5,050 coefficients of the two-level Haar transform of each 50 × 100 image."""
    smooth, *details = pywt.wavedec2(pixel_features(embryos).reshape(-1, *PAPER_SIZE), "haar", level=2)
    return np.hstack([band.reshape(len(embryos), -1) for band in (smooth, *details[0], *details[1])])


def network_features(embryos: Sequence[Embryo]) -> Features:
    images = network_input(embryo.small for embryo in embryos)
    return np.hstack([run_network(network, images)[0] for network in NETWORKS])


def _components(rows: Features, count: int) -> Features:
    from sklearn.utils.extmath import randomized_svd

    return randomized_svd(rows - rows.mean(axis=0), min(count, len(rows) - 1), random_state=0)[2]


def _patches(maps: Features) -> Features:
    """Each 3 × 3 neighbourhood of (image, y, x, map) as a vector."""
    windows = sliding_window_view(maps, (3, 3), axis=(1, 2))
    return windows.reshape(*windows.shape[:3], -1)


def _lenet_layer(maps: Features, filters: Features) -> Features:
    responses = np.tanh(_patches(maps) @ filters.T)
    rows, columns = (side // 2 * 2 for side in responses.shape[1:3])
    return np.mean([responses[:, y:rows:2, x:columns:2] for y in (0, 1) for x in (0, 1)], axis=0)


def _learn_lenet(pixels: Features) -> Features:
    """Each layer's filters: the principal components of its input patches, scaled to unit response."""
    maps = pixels[:: max(len(pixels) // 100, 1)].reshape(-1, *PAPER_SIZE, 1) - 1
    layers = []
    for count in _LENET_MAPS:
        patches = _patches(maps).reshape(-1, 9 * maps.shape[-1])
        variances, vectors = np.linalg.eigh(np.cov(patches.T))
        layers.append((vectors / np.sqrt(np.abs(variances) + 1e-9)).T[-count:].astype(np.float32) / 2)
        maps = _lenet_layer(maps, layers[-1])
    return np.concatenate([filters.ravel() for filters in layers])


def _apply_lenet(pixels: Features, basis: Features) -> Features:
    """Two rounds of convolution and subsampling, to the paper's 12 × 11 × 23 = 3,036 features."""
    first, second = np.split(basis, [9 * _LENET_MAPS[0]])
    batches = []
    for start in range(0, len(pixels), _BATCH):
        maps = pixels[start : start + _BATCH].reshape(-1, *PAPER_SIZE, 1) - 1
        for filters, count in zip((first, second), _LENET_MAPS, strict=True):
            maps = _lenet_layer(maps, filters.reshape(count, -1))
        batches.append(maps.reshape(len(maps), -1))
    return np.vstack(batches)


@dataclass(frozen=True)
class Fitting:
    """A tier uses the features from `start` on, and keeps `selected` of them by mRMR, or all.

    It adds `shrinkage` times their mean variance to the diagonal of the covariance. With `by_stage`, the
    range is that of the likeliest exact stage, if the training images all have one.
    """

    selected: int | None = None
    shrinkage: float = 1e-6
    start: int = 0
    by_stage: bool = False


@dataclass(frozen=True)
class FeatureSet:
    """How features are taken, and how each tier is fitted to them.

    `measure` looks at each image alone. `learn` finds a basis from the measurements of training images,
    which `project` applies.
    """

    measure: Callable[[Sequence[Embryo]], Features]
    for_stages: Fitting
    for_terms: Fitting
    learn: Callable[[Features], Features] = lambda measured: np.empty(0, np.float32)
    project: Callable[[Features, Features], Features] = lambda measured, basis: measured

    def measure_all(self, embryos: Sequence[Embryo], progress: Progress = silent) -> Features:
        batches = []
        for start in range(0, len(embryos), _BATCH):
            progress(start / len(embryos), "Taking features")
            batches.append(self.measure(embryos[start : start + _BATCH]))
        return np.vstack(batches)


def _eigen(count: int, fitting: Fitting) -> FeatureSet:
    return FeatureSet(
        pixel_features, fitting, fitting, lambda x: _components(x, count), lambda x, basis: x @ basis.T
    )


_MRMR = Fitting(SELECTED)
_ALL = Fitting(shrinkage=0.1)  # with more features than images, LDA needs shrinkage to exist at all
FEATURE_SETS = {
    DEFAULT: FeatureSet(
        network_features,
        for_stages=Fitting(shrinkage=2, by_stage=True),
        for_terms=Fitting(shrinkage=5, start=FORM_FEATURES),
    ),
    PAPER: FeatureSet(wavelet_features, _MRMR, _MRMR),
    "wavelet": FeatureSet(wavelet_features, _ALL, _ALL),
    "eigen": _eigen(SELECTED, Fitting()),
    "eigen-mrmr": _eigen(100, _MRMR),
    "lenet": FeatureSet(pixel_features, _ALL, _ALL, _learn_lenet, _apply_lenet),
    "lenet-mrmr": FeatureSet(pixel_features, _MRMR, _MRMR, _learn_lenet, _apply_lenet),
}


def feature_set(name: str) -> FeatureSet:
    if name not in FEATURE_SETS:
        raise InputError(f"'{name}' is not a feature set. They are {', '.join(FEATURE_SETS)}.")
    return FEATURE_SETS[name]
