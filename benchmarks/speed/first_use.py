"""Run by `viewer` in a process of its own, where nothing of ours has been imported."""

import sys
from functools import partial
from typing import Any

import napari

from benchmarks.speed.window import gesture


def _trace_again(session: Any) -> None:
    from napari_mfish.review.outlines import trace

    session.correct(lambda result: trace(result, result.chromosomes[0].axis))


def main() -> None:
    viewer = napari.Viewer()
    viewer.window.resize(1366, 710)
    dock, embryos = (
        partial(viewer.window.add_plugin_dock_widget, "napari-mfish", name)
        for name in ("Karyotype", "Embryos")
    )
    for title, action in {
        "open a spread": partial(viewer.open, sys.argv[1], plugin="napari-mfish"),
        "open the panel": dock,
        "Analyse": lambda: dock()[1].analyse(),
        "a correction": lambda: _trace_again(dock()[1].session),
        "open the embryo panel": embryos,
        "open an embryo": partial(viewer.open_sample, "napari-mfish", "embryo"),
        "Annotate": lambda: embryos()[1].annotate_button.click(),
    }.items():
        print(title, *gesture(action), sep="\t")
    viewer.close()


if __name__ == "__main__":
    main()
