"""The peer that everything is timed against, and the printed rows."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from skimage.feature import multiscale_basic_features
from sklearn.ensemble import RandomForestClassifier

from benchmarks.speed.inputs import Inputs
from napari_mfish import read_labels, read_spread
from napari_mfish.spread.training import draw_training


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def forest_seconds(truth_file: Path) -> float:
    """An ilastik-style classifier of the whole frame. Reading and choosing its training pixels are free."""
    spread, truth = read_spread(truth_file), read_labels(truth_file)
    training = draw_training(np.where(truth, truth, 100), 20, 0)

    def classify() -> None:
        planes = np.dstack([spread.dapi, *spread.paints])
        features = multiscale_basic_features(planes, edges=False, texture=False, sigma_max=4, channel_axis=-1)
        forest = RandomForestClassifier(100, n_jobs=-1, random_state=0)
        forest.fit(features[training > 0], training[training > 0]).predict(features.reshape(truth.size, -1))

    return seconds(classify)


class Table:
    def __init__(self, inputs: Inputs) -> None:
        self.forest = float(np.median(list(map(forest_seconds, inputs.real[::4]))))
        print(f"The forest takes {self.forest:.2f} s.")

    def row(self, title: str, taken: float, remark: str = "") -> None:
        print(f"  {title:48}{taken:8.3f} s {taken / self.forest:7.2f} forests  {remark}", flush=True)
