import numpy as np
import pytest
from qtpy.QtCore import QEvent, QPointF, Qt
from qtpy.QtGui import QMouseEvent
from qtpy.QtWidgets import QApplication

from napari_mfish.gui.spread.layer_data import Role

LEFT, NO_BUTTON = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
CONTROL = Qt.KeyboardModifier.ControlModifier


class Bench:
    """A real viewer with the panel docked, and the gestures that the tests share."""

    def __init__(self, viewer, qtbot):
        self.viewer, self.qtbot = viewer, qtbot
        _, self.panel = viewer.window.add_plugin_dock_widget("napari-mfish", "Karyotype")
        self.session, self.dock = self.panel.session, self.panel.desk.karyogram
        self.workers = [self.panel.status, self.panel.case.status, self.panel.case.background]
        self.canvas = viewer.window._qt_viewer.canvas.native

    @property
    def result(self):
        return self.session.result

    @property
    def iscn(self):
        return self.panel.summary.karyotype.toPlainText()

    @property
    def message(self):
        return self.panel.status.message.text()

    def layer(self, role=Role.LABELS):
        return self.panel.workspace.find(role)

    def settle(self):
        self.qtbot.wait(20)
        self.qtbot.waitUntil(lambda: not any(status.busy for status in self.workers), timeout=120_000)
        self.qtbot.wait(20)

    def wait_until_saved(self):
        self.qtbot.waitUntil(lambda: not any(cell.unsaved for cell in self.session.cells), timeout=30_000)

    def open(self, *paths):
        self.panel.open(paths)
        self.settle()

    def open_tab(self, title):
        tabs = self.panel.tabs
        place = [tabs.tabText(index) for index in range(tabs.count())].index(title)
        self.click(tabs.tabBar(), tabs.tabBar().tabRect(place).center())

    def open_steps(self):
        self.open_tab("Steps")
        for section in self.panel.sections.values():
            self.click(section.toggleButton())
        self.qtbot.wait(350)

    def click(self, widget, point=None):
        point = QPointF(8, widget.height() // 2) if point is None else QPointF(point)
        self.qtbot.mouseClick(widget, LEFT, pos=point.toPoint())
        self.settle()

    def drag(self, widget, *points):
        def send(kind, point, button, held):
            event = QMouseEvent(
                kind, point, widget.mapToGlobal(point), button, held, Qt.KeyboardModifier.NoModifier
            )
            QApplication.sendEvent(widget, event)
            self.qtbot.wait(25)  # napari drops moves that come faster

        send(QEvent.Type.MouseButtonPress, points[0], LEFT, LEFT)
        for point in points[1:]:
            send(QEvent.Type.MouseMove, point, NO_BUTTON, LEFT)
        send(QEvent.Type.MouseButtonRelease, points[-1], LEFT, NO_BUTTON)
        self.settle()

    def draw(self, *points):
        """Drag through these (y, x) of the spread, or with one point click."""
        camera, layer = self.viewer.scene.camera, self.viewer.layers[0]
        world = np.array([layer.data_to_world(point) for point in points])
        camera.center, camera.zoom = (0, *world.mean(axis=0)), 2 / layer.scale[0]
        offsets = camera.zoom * (world - world.mean(axis=0))
        self.drag(self.canvas, *(QPointF(self.canvas.rect().center()) + QPointF(x, y) for y, x in offsets))

    def pick(self, chromosome):
        self.click(self.dock.view, self.dock.view.box_of(chromosome).center())

    def press(self, *keys, on=None, modifier=Qt.KeyboardModifier.NoModifier):
        for key in keys:
            self.qtbot.keyClick(on or self.dock.view, getattr(Qt.Key, f"Key_{key}"), modifier)
        self.settle()

    def undo(self, on=None):
        self.press("Z", on=on, modifier=CONTROL)

    def redo(self, on=None):
        self.press("Z", on=on, modifier=CONTROL | Qt.KeyboardModifier.ShiftModifier)


@pytest.fixture
def new_bench(make_napari_viewer, qtbot):
    def make():
        viewer = make_napari_viewer(show=True)
        viewer.window.resize(1366, 710)
        return Bench(viewer, qtbot)

    return make


@pytest.fixture
def bench(new_bench):
    return new_bench()
