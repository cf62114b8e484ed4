"""What a user does with spreads in the viewer."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from qtpy.QtWidgets import QApplication

from benchmarks.speed.inputs import MANY, Inputs
from benchmarks.speed.window import idle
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
        sized("viewer.open", partial(viewer.open, sorted(slide.iterdir())[-2], plugin="napari-mfish"))
        sized("File > Open Folder", partial(file_menu, [str(slide)]))
        _review(sized, inputs, panel)
        _steps(sized, panel)
        compare.parentWidget().raise_()
        _compare(sized, inputs, compare)
        panel.parentWidget().raise_()
        _region(sized, panel)
    for title, action in {"name the channels": panel.name_channels, "learn a kit": panel.kits.teach}.items():
        row(title, action)
        QApplication.activeModalWidget().reject()


def _review(row: Row, inputs: Inputs, panel: Any) -> None:
    session, desk, camera = panel.session, panel.desk, panel.viewer.scene.camera
    row("Analyse", panel.analyse)
    row("Analyse again", panel.analyse)
    row(
        "next cell, and analyse the rest",
        partial(session.step, 1),
        panel.case.analyse_rest,
        partial(session.step, -1),
    )
    row("zoom", *[lambda: setattr(camera, "zoom", 1.5 * camera.zoom)] * 2)
    row("a correction", *_corrections(panel))
    row("Analyse, keeping the corrections", panel.analyse)
    accept_one = partial(session.correct, lambda result: classes.accept(result, result.chromosomes[-1]))
    row("Learn", partial(accept_one, then=panel.learn))
    row("undo an analysis", session.undo)
    look, assign = partial(_next_look, desk.karyogram), partial(desk.commands.assign, "X")
    row(
        "another look, and corrections in it",
        look,
        partial(desk.commands.step, 1),
        assign,
        session.undo,
        look,
        look,
    )
    row("another tab", *(partial(panel.tabs.setCurrentIndex, place) for place in (1, 2, 0)))
    row("next cell", *[partial(session.step, 1)] * 2)
    row("two cells back, in haste", _in_haste(*[partial(session.step, -1)] * 2))
    walk = partial(desk.commands.step, 1), desk.commands.accept, desk.commands.reject, session.undo
    row(
        "to and fro with corrections, in haste",
        _in_haste(partial(session.step, 1), *walk, partial(session.step, -1), *walk),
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


def _region(row: Row, panel: Any) -> None:
    session, angles = panel.session, np.linspace(0, 2 * np.pi, 300, endpoint=False)[:, None]
    radii = 0.48 + 0.01 * np.sin(20 * angles)  # a hand wavers, and a concave shape is slower to draw
    lasso = session.workspace.spread.shape * (0.5 + radii * np.hstack([np.sin(angles), np.cos(angles)]))
    row(
        "draw a region",
        panel.mask_step.region_button.click,
        lambda: session.workspace.find(Role.REGION).add_polygons([lasso]),
    )
    row("Analyse within it", panel.analyse)
    row("away from the edited cell, and back", partial(session.step, 1), partial(session.step, -1))


def _in_haste(*gestures: Gesture) -> Gesture:
    """Ten a second, whether or not the last is over."""

    def all_of_them() -> None:
        for gesture in gestures:
            gesture()
            idle(0.1)

    return all_of_them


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
