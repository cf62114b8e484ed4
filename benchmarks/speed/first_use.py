"""Run by `viewer` in a process of its own, where nothing of ours has been imported."""

import sys
from functools import partial

import napari
import numpy as np

from benchmarks.speed.window import gesture


def main() -> None:
    viewer = napari.Viewer()
    viewer.window.resize(1366, 710)
    viewer.add_image(np.eye(2))  # the first layer of any kind makes napari load much of itself
    viewer.layers.clear()
    dock = partial(viewer.window.add_plugin_dock_widget, "napari-mfish", "Karyotype")
    for title, action in {
        "open a spread": partial(viewer.open, sys.argv[1], plugin="napari-mfish"),
        "open the panel": dock,
        "Analyse": lambda: dock()[1].analyse(),
    }.items():
        print(title, *gesture(action), sep="\t")
    viewer.close()


if __name__ == "__main__":
    main()
