"""Each correction by mouse and keys, then undone and redone. A viewer starts slowly, so one serves many."""

from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest
from qtpy.QtCore import QPointF, Qt
from qtpy.QtGui import QContextMenuEvent
from qtpy.QtWidgets import QApplication

from napari_mfish import write_result
from napari_mfish.gui.desk.tools import Tool
from napari_mfish.gui.spread.layer_data import Role
from napari_mfish.review import classes, outlines

START = "46,XY,t(9;22)"


@pytest.fixture
def reviewing(bench, sample_result, tmp_path):
    def start(result=sample_result):
        write_result(result, tmp_path / "cell")
        bench.open(tmp_path / "cell")
        return bench

    return start


def lone(result, label):
    """A normal chromosome of that class which crosses no other."""
    return next(c for c in result.chromosomes if c.origins == (label,) and result.layers[c.where].max() == 1)


def seen(bench):
    shown = [bench.dock.view.box_of(c).getRect() for c in bench.result.chromosomes]
    marks = [(c.centromeres, c.confidence) for c in bench.result.chromosomes]
    return bench.iscn, bench.layer().data.tobytes(), shown, marks


@contextmanager
def undoable(bench, iscn=None, on=None):
    """The gestures inside make one step of the history, and are undone in the end."""
    before = seen(bench)
    yield
    after = seen(bench)
    assert after != before, bench.message
    assert np.array_equal(bench.layer().data, bench.result.labels)
    assert iscn is None or bench.iscn.replace("?", "") == iscn
    bench.undo(on)
    assert seen(bench) == before
    bench.redo(on)
    assert seen(bench) == after
    bench.undo(on)


def across(chromosome, share, reach=10):
    middle, along = (
        chromosome.point_at(share),
        chromosome.point_at(share + 0.05) - chromosome.point_at(share - 0.05),
    )
    side = reach * along[::-1] * [1, -1] / np.hypot(*along)
    return middle - side, middle, middle + side


def test_in_the_karyogram(reviewing):
    bench = reviewing()
    view, seven = bench.dock.view, lone(bench.result, 7)
    bench.pick(seven)
    assert np.hypot(*(bench.viewer.scene.camera.center[1:] - seven.pixels.mean(axis=0))) < 10
    outline = np.argwhere(bench.layer(Role.CHOSEN).data)
    assert np.hypot(*(outline.mean(axis=0) - seven.pixels.mean(axis=0))) < 5
    bench.draw(lone(bench.result, 3).point_at(0.5))
    assert bench.session.choice.chromosome is lone(bench.result, 3)

    with undoable(bench, "46,XY,-7,+8,t(9;22)"):
        bench.drag(view, view.box_of(seven).center(), view.slot_box("8").center())
    with undoable(bench, "46,XY,-7,t(9;22),+mar"):
        bench.drag(view, view.box_of(seven).center(), view.slot_box("mar").center())
    with undoable(bench, START):
        bench.pick(seven)
        bench.press("F")
        assert np.array_equal(bench.session.choice.chromosome.axis, seven.axis[::-1])
    with undoable(bench, START):
        bench.pick(seven)
        handle = view.handle_of(seven) - QPointF(4, 0)
        bench.drag(
            view, handle, QPointF(handle.x(), view.box_of(seven).bottom() - 0.2 * view.box_of(seven).height())
        )
        assert bench.session.choice.chromosome.centromeres[0] == pytest.approx(0.8, abs=0.1)
    with undoable(bench, "46,XY,del(7),t(9;22)"):
        point = view.box_of(seven).center().toPoint()
        QApplication.sendEvent(
            view, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, view.mapToGlobal(point))
        )
        (action,) = (action for action in view.menu.actions() if action.text() == "Deleted part")
        bench.click(view.menu, view.menu.actionGeometry(action).center())
    with undoable(bench, "45,XY,-7,t(9;22)"):
        bench.pick(seven)
        bench.press("Delete")

    pictures = set()
    for _ in range(3):
        pictures.add(bytes(view.grab().toImage().constBits()))
        bench.press("Down", on=bench.dock.look)
    assert len(pictures) == 3


def test_classes_by_keys_and_in_the_inspector(reviewing):
    bench = reviewing()
    inspector, two = bench.panel.review.inspector, lone(bench.result, 2)
    with undoable(bench, "46,XY,-2,t(9;22),+13"):
        bench.pick(two)
        bench.press("1", "3")
        assert bench.iscn == START
        bench.press("Return")
    bench.press("4", "0", "Return")
    assert "no chromosome 40" in bench.message
    with undoable(bench, "46,XY,der(2)t(2;5),t(9;22)", on=inspector):
        bench.pick(two)
        assert (inspector.subject.called, len(inspector.subject.strips)) == (2, 6)
        bench.drag(inspector, QPointF(20, inspector.y_of(0.75)), QPointF(20, inspector.y_of(1) + 9))
        bench.click(bench.panel.review.palette_.swatch(5))
    derivative = next(c for c in bench.result.chromosomes if c.label == 9 and len(c.segments) == 2)
    guest = next(segment for segment in derivative.segments if segment.label == 22)
    with undoable(bench, "46,XY,der(9)t(9;21),der(22)t(9;22)"):
        bench.pick(derivative)
        bench.click(inspector, QPointF(20, inspector.y_of((guest.start + guest.stop) / 2)))
        assert inspector.subject.called == 22
        bench.press("2", "1", "Return", on=inspector)


def test_outlines(reviewing, sample_result):
    missed = lone(sample_result, 20)
    bench = reviewing(
        replace(sample_result, chromosomes=tuple(c for c in sample_result.chromosomes if c is not missed))
    )
    with undoable(bench, START):
        bench.click(bench.dock.tool_buttons[Tool.ADD])
        bench.draw(missed.point_at(0.5))
    with undoable(bench, START):
        bench.press("M")
        bench.draw(*missed.axis[:: len(missed.axis) // 3], missed.axis[-1])
    bench.redo()

    three = lone(bench.result, 3)
    with undoable(bench):
        bench.press("S")
        bench.draw(*across(three, 0.5))
        assert len(bench.result.chromosomes) == 47
    bench.redo()
    with undoable(bench, START):
        bench.click(bench.dock.tool_buttons[Tool.JOIN])
        bench.draw(three.point_at(0.3), three.point_at(0.7))
    bench.press("S")
    bench.draw((5, 5), (5, 30))
    assert "Nothing was split" in bench.message


def test_a_crossing_is_resolved(reviewing, sample_result):
    crossing = [c for c in sample_result.chromosomes if sample_result.layers[c.where].max() > 1][:2]
    bench = reviewing(outlines.join(sample_result, crossing))
    assert len(bench.result.chromosomes) == 45
    with undoable(bench, START):
        bench.press("U")
        bench.draw(*crossing[0].axis[::8], crossing[0].axis[-1])
        assert (bench.result.labels == 255).any()


def test_naparis_own_tools_share_the_history(reviewing):
    bench = reviewing()
    four, layer = lone(bench.result, 4), bench.layer()
    with undoable(bench, "46,XY,-4,+5,t(9;22)", on=bench.canvas):
        layer.mode, layer.selected_label = "fill", 5
        bench.draw(four.point_at(0.5))
    layer.brush_size = 18
    with undoable(bench, "46,XY,der(4)t(4;11),t(9;22)", on=bench.canvas):
        bench.click(bench.dock.tool_buttons[Tool.BRUSH])
        bench.click(bench.panel.review.palette_.swatch(11))
        layer.preserve_labels = False
        bench.draw(four.point_at(0.8), four.point_at(0.9), four.point_at(0.97))
    with undoable(bench, "45,XY,-4,t(9;22)", on=bench.canvas):
        bench.press("E")
        layer.brush_size = 24
        bench.draw(*four.axis[::6], four.axis[-1])

    bench.redo()
    bench.press("Escape")
    bench.pick(lone(bench.result, 6))
    bench.press("Delete")
    for iscn in ("45,XY,-4,t(9;22)", START):
        bench.undo(on=bench.canvas)
        assert bench.iscn.replace("?", "") == iscn


def test_the_queue_and_the_typed_karyotype(reviewing, sample_result):
    right = lone(sample_result, 12)
    wrong = replace(classes.recoloured(right, 11), confidence=0.4, kept=False)
    bench = reviewing(
        replace(
            sample_result, chromosomes=tuple(wrong if c is right else c for c in sample_result.chromosomes)
        )
    )
    queue, field = bench.panel.review.queue, bench.panel.summary.karyotype
    assert queue.item(0).text() == "40%  +?11"
    with undoable(bench, START, on=queue):
        bench.press("N", "1", "2", "Return", on=queue)
    bench.redo()

    def go_to(text):
        while (doubt := bench.session.choice.doubt) is None or doubt.text != text:
            bench.press("N", on=queue)

    with undoable(bench, "46,XY"):
        go_to("t(9;22)")
        bench.press("R", on=queue)
    with undoable(bench, START):
        go_to("t(9;22)")
        bench.click(bench.panel.review.accept_button)
        assert "t(9;22)" not in [doubt.text for doubt in bench.panel.desk.commands.doubts]

    typed = "46,XY,t(9;22)(q34;q11)"
    with undoable(bench, typed):
        field.selectAll()
        bench.qtbot.keyClicks(field, typed)
        bench.press("Return", on=field)
        assert "does not match" not in bench.panel.summary.warning.text()
    bench.redo()
    bench.pick(lone(bench.result, 7))
    bench.press("Delete")
    assert bench.iscn == typed
    assert "does not match the picture, which shows 45,XY" in bench.panel.summary.warning.text()
    bench.press("Return", modifier=Qt.KeyboardModifier.ControlModifier)
    assert bench.panel.review.reviewed.isChecked()
    assert "does not match" in bench.panel.summary.warning.text()


def test_a_rerun_keeps_corrections_and_learning_spreads_them(reviewing, sample):
    bench = reviewing()
    fours, fives = ([c for c in bench.result.chromosomes if c.label == label] for label in (4, 5))
    for chromosome, key in ((fours[0], "5"), (fives[0], "4")):
        bench.pick(chromosome)
        bench.press(key, "Return")

    def called():
        return [np.bincount(bench.layer().data[c.where]).argmax() for c in (*fours, *fives)]

    bench.click(bench.panel.analyse_button)
    assert called() == [5, 4, 4, 5]
    bench.click(bench.panel.review.learn_button)
    assert called() == [5, 5, 4, 4]
    bench.undo()
    assert called() == [5, 4, 4, 5]
    bench.redo()

    bench.click(bench.panel.review.kit_button)
    editor = bench.panel.kits.editor
    bench.qtbot.waitUntil(lambda: not editor.status.busy, timeout=60_000)
    bench.click(editor.save_button)
    bench.viewer.open_sample("napari-mfish", "spread")
    bench.settle()
    bench.panel.session.cell.history = None
    bench.click(bench.panel.analyse_button)
    assert called() == [5, 5, 4, 4]
