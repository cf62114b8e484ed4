"""Through the viewer as `napari-mfish` starts it. A time runs until the window has been redrawn."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from benchmarks.speed.inputs import Inputs
from benchmarks.speed.table import Table
from benchmarks.speed.window import idle, timed
from napari_mfish.gui.docks import canvas_of
from napari_mfish.gui.launch import start_viewer
from napari_mfish.gui.spread.layer_data import Role
from napari_mfish.gui.spread.session import Choice
from napari_mfish.review import classes, outlines

Gesture = Callable[[], object]


def measure(inputs: Inputs, table: Table) -> None:
    viewer, panel = start_viewer()
    viewer.window.resize(1366, 710)
    workers = [panel.status, panel.case.background, panel.case.status]

    def row(title: str, *gestures: Gesture) -> None:
        times = [
            (idle(0.7), timed(gesture, lambda: any(worker.busy for worker in workers)))[1]
            for gesture in gestures
        ]
        taken, stalls = np.transpose(times)
        worst = f", the slowest took {taken.max():.3f} s" * (len(taken) > 1)
        table.row(title, np.median(taken), f"stall {1000 * stalls.max():.0f} ms{worst}")

    dock = partial(viewer.window.add_plugin_dock_widget, "napari-mfish")
    row("open the other panels", partial(dock, "Compare"), partial(dock, "Embryos"))
    compare, embryos = dock("Compare")[1], dock("Embryos")[1]
    workers += compare.status, compare.pixel.runner, embryos.status, embryos.current.status
    file_menu = partial(canvas_of(viewer)._qt_open, stack=False)
    for size, slide in inputs.slides.items():
        panel.parentWidget().raise_()
        row("File > Open Sample", partial(viewer.open_sample, "napari-mfish", "spread"))
        row(f"File > Open Folder, {size}", partial(file_menu, [str(slide)]))
        row(f"Analyse, {size}", panel.analyse)
        row(f"Analyse again, {size}", panel.analyse)
        row(f"analyse the rest, {size}", panel.case.analyse_rest)
        row(f"a correction, {size}", *_corrections(panel))
        row(f"another look, {size}", *[partial(_next_look, panel.desk.karyogram)] * 3)
        row(f"another tab, {size}", *(partial(panel.tabs.setCurrentIndex, place) for place in (1, 2, 0)))
        row(f"next cell, {size}", *[partial(panel.session.step, 1)] * 2)
        row(f"report, {size}", partial(panel.case.report, inputs.fresh().with_suffix(".pdf")))
        compare.parentWidget().raise_()
        row(f"six solvers side by side, {size}", compare.compare)
        point = tuple(np.argwhere(compare.judging.judged & compare.judging.outputs[0].steps.mask)[0].tolist())
        row(f"explain a pixel, {size}", partial(compare.pixel.explain, point))
    for size, images in inputs.embryos.items():
        embryos.parentWidget().raise_()
        row(f"annotate {len(images)} embryos, {size}", partial(embryos.open_paths, images))
        terms = embryos.current.terms
        row(f"a term's evidence, {size}", partial(terms.tree.setCurrentItem, terms.tree.topLevelItem(0)))
        row(f"another threshold, {size}", partial(terms.slider.setValue, terms.slider.value() - 10))
    panel.parentWidget().raise_()
    row("start to draw a region", panel.mask_step.region_button.click)
    row("open the kit editor", panel.kits.edit_button.click)
    viewer.close()


def _next_look(karyogram: Any) -> None:
    karyogram.look.setCurrentIndex((karyogram.look.currentIndex() + 1) % karyogram.look.count())
    karyogram.straighten.click()


def _corrections(panel: Any) -> list[Gesture]:
    session, commands = panel.session, panel.desk.commands
    first, second, third, fourth = sorted(session.result.chromosomes, key=lambda c: -len(c.pixels))[:4]
    along = first.point_at(0.55) - first.point_at(0.45)
    side = session.result.readings.width * along[::-1] * [1, -1] / np.hypot(*along)

    def brush() -> None:
        session.workspace.find(Role.LABELS).data_setitem(tuple(fourth.pixels[:200].T), 21)
        session.catch_up()

    return [
        lambda: session.choose(Choice(third), find=True),
        lambda: commands.assign("X"),
        lambda: commands.on_choice(classes.flip),
        lambda: commands.on_choice(classes.delete),
        lambda: session.correct(lambda r: outlines.add(r, third.point_at(0.5))),
        lambda: session.correct(lambda r: outlines.split(r, first.point_at(0.5) + np.array([side, -side]))),
        lambda: session.correct(lambda r: outlines.trace(r, second.axis)),
        brush,
        session.undo,
        session.redo,
    ]
