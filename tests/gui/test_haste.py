"""Commands that come before the last one is over, or that were meant for another cell."""

import threading

import numpy as np
import pytest
from qtpy.QtCore import Qt

from napari_mfish import write_result
from napari_mfish.gui.desk.tools import Tool
from napari_mfish.gui.spread.layer_data import Role
from napari_mfish.review import classes

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def two_cells(bench, sample, save_planes, tmp_path):
    for name in ("first", "second"):
        save_planes(sample, tmp_path / "slide", name)
    bench.open(tmp_path / "slide")
    for key in ("PageDown", "PageUp"):
        bench.click(bench.panel.analyse_button)
        bench.press(key)
    return bench


def test_keys_count_in_their_order_and_only_for_the_cell_on_show(two_cells, qtbot):
    bench, (first, second) = two_cells, two_cells.session.cells
    bench.pick(next(c for c in bench.result.chromosomes if c.origins == (2,)))
    bench.press("1", "3", "Return", "F", "X", "Return", "PageDown")
    assert bench.session.cell is second
    assert [len(cell.result.review.corrections) for cell in (first, second)] == [3, 0]
    assert first.result.iscn.replace("?", "") == "46,XXY,-2,t(9;22)"

    bench.session.step(-1)
    qtbot.waitUntil(lambda: bench.session.cell is first)
    assert bench.session.seen is second
    bench.press("Return", modifier=CONTROL)
    assert (first.result.review.reviewed, second.result.review.reviewed) == (False, False)
    bench.wait_until_saved()


def test_a_stroke_and_notes_outlast_a_slow_correction(bench, qtbot, sample_result, tmp_path):
    write_result(sample_result, tmp_path / "cell")
    bench.open(tmp_path / "cell")
    deleted, erased = [c for c in bench.result.chromosomes if bench.result.layers[c.where].max() == 1][:2]
    began, may_end = threading.Event(), threading.Event()

    def slowly(result):
        began.set()
        may_end.wait(30)
        return classes.delete(result, deleted)

    bench.session.correct(slowly)
    qtbot.waitUntil(began.is_set)
    bench.layer().data_setitem(erased.where, 0)
    qtbot.keyClicks(bench.panel.review.notes, "pale")
    may_end.set()
    bench.settle()
    assert len(bench.result.chromosomes) == len(sample_result.chromosomes) - 2
    assert np.array_equal(bench.layer().data, bench.result.labels)
    assert bench.result.review.notes == bench.panel.review.notes.text() == "pale"
    bench.wait_until_saved()


def test_a_region_can_be_started_during_an_analysis(bench, qtbot):
    bench.viewer.open_sample("napari-mfish", "spread")
    bench.settle()
    bench.panel.analyse()
    bench.panel.mask_step.region_button.click()
    qtbot.waitUntil(lambda: bench.layer(Role.REGION) is not None, timeout=60_000)
    bench.settle()
    assert bench.iscn == "46,XY,t(9;22)"


def test_a_tool_is_put_down_by_escape_in_the_spread_and_on_turning(two_cells):
    bench = two_cells
    for key, widget in (("Escape", bench.canvas), ("PageDown", None)):
        bench.click(bench.dock.tool_buttons[Tool.FILL])
        assert bench.layer().mode == "fill"
        bench.press(key, on=widget)
        assert (bench.layer().mode, bench.dock.tool_buttons[Tool.SELECT].isChecked()) == ("pan_zoom", True)
