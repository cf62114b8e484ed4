"""What a user does with spreads in the viewer."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from qtpy.QtCore import QTimer
from qtpy.QtWidgets import QApplication

from benchmarks.speed.inputs import MANY, Inputs
from napari_mfish.gui.docks import canvas_of
from napari_mfish.gui.spread.choice import Choice
from napari_mfish.gui.spread.layer_data import Role
from napari_mfish.review import classes, outlines

Gesture = Callable[[], object]
Row = Callable[..., None]


def play(row: Row, inputs: Inputs, panel: Any, compare: Any) -> None:
    viewer = panel.viewer
    file_menu = partial(canvas_of(viewer)._qt_open, stack=False)
    row(f"File > Open Folder, {MANY} spreads", partial(file_menu, [str(inputs.many)]))
    for size, slide in inputs.slides.items():

        def sized(title: str, *gestures: Gesture, size: str = size) -> None:
            row(f"{title}, {size}", *gestures)

        panel.parentWidget().raise_()
        row("File > Open Sample", partial(viewer.open_sample, "napari-mfish", "spread"))
        sized("viewer.open", partial(viewer.open, min(slide.iterdir()), plugin="napari-mfish"))
        sized("File > Open Folder", partial(file_menu, [str(slide)]))
        _review(sized, inputs, panel)
        _steps(sized, panel)
        compare.parentWidget().raise_()
        _compare(sized, inputs, compare)
    panel.parentWidget().raise_()
    row("start to draw a region", panel.mask_step.region_button.click)
    for title, action in {"name the channels": panel.name_channels, "learn a kit": panel.kits.teach}.items():
        row(title, action)
        QApplication.activeModalWidget().reject()


def _review(row: Row, inputs: Inputs, panel: Any) -> None:
    session, desk, camera = panel.session, panel.desk, panel.viewer.scene.camera
    row("Analyse", panel.analyse)
    row("Analyse again", panel.analyse)
    row("analyse the rest", panel.case.analyse_rest)
    row("zoom", *[lambda: setattr(camera, "zoom", 1.5 * camera.zoom)] * 2)
    row("a correction", *_corrections(panel))
    row("Analyse, keeping the corrections", panel.analyse)
    row("another look", *[partial(_next_look, desk.karyogram)] * 3)
    row("another tab", *(partial(panel.tabs.setCurrentIndex, place) for place in (1, 2, 0)))
    row("next cell", *[partial(session.step, 1)] * 2)
    row(
        "two cells back, in haste",
        lambda: (session.step(-1), QTimer.singleShot(100, partial(session.step, -1))),
    )
    row("export the karyogram", partial(desk.karyogram.export, inputs.fresh().with_suffix(".png")))
    row("save the case elsewhere", partial(panel.case.save, inputs.fresh()))
    row("report", partial(panel.case.report, inputs.fresh().with_suffix(".pdf")))


def _steps(row: Row, panel: Any) -> None:
    panel.tabs.setCurrentIndex(2)
    planes, training = panel.planes_step, panel.training_step
    for section in panel.sections.values():
        section.expand(animate=False)
    row("nudge a paint", next(iter(planes.boxes.values()))[0].stepUp)
    row("measure the shifts", planes.measure_button.click)
    row("find the mask", panel.mask_step.find_button.click)
    row("find training pixels", training.automatic_button.click)
    buttons = training.swatches.swatch(1), training.clear_button, training.undo_button, training.draw_button
    row("pick training pixels", *(button.click for button in buttons))
    row("Classify", panel.classify)
    panel.tabs.setCurrentIndex(0)


def _compare(row: Row, inputs: Inputs, compare: Any) -> None:
    row("six solvers side by side", compare.compare)
    point = tuple(np.argwhere(compare.judging.judged & compare.judging.outputs[0].steps.mask)[0].tolist())
    row("explain a pixel", partial(compare.pixel.explain, point))
    row("another solver", lambda: compare.solvers.selectRow(compare.solvers.currentRow() + 2))
    row("a study of three cells", partial(compare.study.run, inputs.fresh()))
    row("use a solver's output", compare.use)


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
