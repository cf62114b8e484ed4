import gc
import sys
import time
import weakref
from functools import partial

import numpy as np
import pytest
from qtpy.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from qtpy.QtGui import QMouseEvent
from qtpy.QtWidgets import QApplication, QMainWindow, QWidget

from napari_mfish.errors import InputError
from napari_mfish.gui import interpreter
from napari_mfish.gui.arrivals import paced
from napari_mfish.gui.runner import Runner
from napari_mfish.gui.turns import PAUSE


def test_waiting_events_come_between_a_stage_and_the_repaint_that_it_causes(qtbot):
    order = []

    class Painted(QWidget):
        def paintEvent(self, _):
            order.append("paint")

    qtbot.addWidget(window := QMainWindow())
    window.setCentralWidget(content := Painted())
    with qtbot.waitExposed(window):
        window.show()
    qtbot.wait(50)
    waiting = QTimer(window, singleShot=True, interval=1)
    waiting.timeout.connect(lambda: order.append("event"))

    def stages():
        for _ in range(3):
            yield PAUSE
            order.append("stage")
            content.update()
            waiting.start()
            time.sleep(0.01)

    order.clear()
    Runner(window).in_stages(stages())
    qtbot.waitUntil(lambda: len(order) == 9)
    assert order == ["stage", "event", "paint"] * 3


def test_python_is_as_it_was_once_the_viewer_is_closed(make_napari_viewer):
    usual = sys.getswitchinterval()
    viewer = make_napari_viewer()
    viewer.open_sample("napari-mfish", "embryo")
    assert gc.isenabled()
    assert gc.get_freeze_count() > 0
    assert sys.getswitchinterval() < usual
    viewer.close()
    assert (gc.get_freeze_count(), sys.getswitchinterval()) == (0, usual)


def test_a_large_layer_that_is_removed_gives_back_its_memory(make_napari_viewer, qtbot, monkeypatch):
    monkeypatch.setattr(interpreter, "_MOST_HELD", 5_000_000)
    viewer = make_napari_viewer()
    data = weakref.ref(viewer.add_image(np.zeros((2000, 2000))).data)
    interpreter.tune_python()
    viewer.layers.pop()
    qtbot.waitUntil(lambda: data() is None)


@pytest.mark.parametrize("layers", [7, 8, 10])
def test_closing_the_viewer_half_way_through_a_result_raises_nothing(bench, qtbot, layers):
    bench.viewer.open_sample("napari-mfish", "spread")
    bench.settle()
    bench.panel.analyse()
    qtbot.waitUntil(lambda: bench.panel.status.staging and len(bench.viewer.layers) >= layers, timeout=60_000)
    bench.viewer.close()
    assert not bench.panel.status.busy
    qtbot.wait(100)


def test_analyse_pressed_while_a_spread_arrives_waits_for_it(bench):
    bench.viewer.open_sample("napari-mfish", "spread")
    bench.panel.analyse()
    bench.settle()
    assert bench.iscn == "46,XY,t(9;22)"


def test_stages_run_in_order_and_one_that_fails_stops_no_other(qtbot):
    qtbot.addWidget(owner := QWidget())
    runner, done = Runner(owner), []
    runner.failed.connect(done.append)

    def failing():
        yield PAUSE
        raise InputError("failed")

    runner.in_stages(failing())
    runner.when_free(lambda: done.append("after"))
    assert not done
    runner.run(lambda _: "job", done.append)
    qtbot.waitUntil(lambda: not runner.busy)
    assert done == ["failed", "after", "job"]


def test_every_layer_of_a_sample_has_its_controls(make_napari_viewer):
    viewer = make_napari_viewer()
    layers = [*viewer.open_sample("napari-mfish", "spread")]
    assert viewer.layers.selection.active is layers[-1]
    paced([(np.eye(2), {}, "image")])  # which never comes
    for layer in (*layers, viewer.add_points()):
        viewer.layers.selection.active = layer
        assert viewer.window._qt_viewer.controls.currentWidget().layer is layer


def test_what_an_action_asks_for_comes_before_the_next_action(qtbot):
    qtbot.addWidget(owner := QWidget())
    runner, done = Runner(owner), []

    def stages(name):
        yield PAUSE
        runner.when_free(lambda: done.append(f"{name}, from its stage"))

    def action(name):
        runner.in_stages(stages(name))
        runner.when_free(lambda: done.append(name))

    for name in "ab":
        runner.when_free(partial(action, name))
    qtbot.waitUntil(lambda: not runner.busy)
    assert done == ["a, from its stage", "a", "b, from its stage", "b"]


def test_a_hidden_menu_bar_still_comes_back_under_the_mouse(make_napari_viewer, qtbot):
    window = make_napari_viewer(show=True).window._qt_window
    interpreter.tune_python()
    window.toggle_menubar_visibility()
    assert window.menuBar().isHidden()
    top = QPointF(window.geometry().topLeft() + QPoint(50, 5))
    none = Qt.MouseButton.NoButton, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier

    def comes_back():
        QApplication.sendEvent(window.centralWidget(), QMouseEvent(QEvent.Type.MouseMove, top, top, *none))
        return not window.menuBar().isHidden()

    qtbot.waitUntil(comes_back)
