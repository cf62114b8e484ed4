import numpy as np
import pytest
from qtpy.QtCore import QPointF

from napari_mfish.gui.spread.layer_data import HIGHLIGHTED, WRONG, Role


@pytest.fixture
def compare(bench, sample, save_planes, tmp_path):
    bench.open(save_planes(sample, tmp_path / "slide"))
    bench.open_steps()
    bench.click(bench.panel.classify_step.compare_button)
    panel = bench.viewer.window.add_plugin_dock_widget("napari-mfish", "Compare")[1]
    bench.workers += [panel.status, panel.pixel.runner, panel.study.status]
    return panel


def test_solvers_are_compared_explained_and_used(bench, compare, sample):
    grid, camera = compare.grid, bench.viewer.scene.camera
    bench.click(compare.compare_button)
    assert [title.split()[0] for title in grid.titles] == [
        "Truth",
        "Homotopy",
        "LARS",
        "OMP",
        "SOMP",
        "FCM",
        "AFCM",
        "Errors:",
    ]
    assert all("%" in title and title.endswith(" ms") for title in grid.titles[1:-1])
    assert grid.isVisible()
    assert compare.window().size().toTuple() == (1366, 710)

    before, start = camera.center, grid.box_of(2).center()
    bench.drag(grid, start, start + QPointF(20, 0))
    assert camera.center[2] < before[2]
    y, x = sample.chromosomes[0].axis[20].round().astype(int).tolist()
    camera.center, camera.zoom = (0, y, x), 20
    bench.click(grid, grid.box_of(4).center())
    assert compare.pixel.point == (y, x)
    assert "SOMP: +" in compare.pixel.words.text()
    assert [compare.solvers.item(row, 3).text() for row in range(4)] == ["1"] * 4
    assert not compare.pixel.picture.pixmap().isNull()

    somp, errors = compare.judging.outputs[3], bench.layer(Role.ERRORS)
    assert errors.visible
    assert np.array_equal(errors.data == WRONG, compare.judging.judged & (somp.labels != sample.truth))
    compare.tabs.setCurrentWidget(compare.confusion)
    bench.click(compare.confusion, compare.confusion.box_of(6, 6).center())
    assert np.array_equal(
        errors.data == HIGHLIGHTED, (sample.truth == 7) & (somp.labels == 7) & (somp.steps.training == 0)
    )
    assert compare.classes.rowCount() == 24

    bench.click(compare.use_button)
    assert np.array_equal(bench.layer().data, somp.labels)
    assert not grid.isVisible()
    assert not errors.visible


def test_any_label_layer_or_none_is_the_truth(bench, compare, sample, tmp_path):
    choices = compare.choices
    for name in ("homotopy", "lars", "omp", "fcm", "afcm"):
        bench.click(choices.solvers[name])
    bench.qtbot.keyClicks(choices.window_sides, "1, 4")
    bench.click(compare.compare_button)
    assert "must be odd" in compare.status.message.text()
    choices.window_sides.setText("1, 5")
    bench.click(choices.paper)
    bench.qtbot.keyClicks(choices.truth, "None")
    bench.click(compare.compare_button)
    assert choices.training.currentText() == "Found from the kit"
    assert [title.split()[0] for title in compare.grid.titles] == [
        "Majority",
        "SOMP",
        "SOMP",
        "Disagreements:",
    ]
    assert 0.9 < compare.judging.agreement[0][1] < 1 == compare.judging.agreement[0][0]

    bench.viewer.add_labels(compare.judging.outputs[1].labels.copy(), name="Mine")
    bench.settle()
    bench.press("End", on=choices.truth)
    assert "100.0%" in compare.grid.titles[2]

    compare.study.run(tmp_path / "study")
    bench.settle()
    assert "SOMP 5×5: " in compare.study.status.message.text()
    assert (tmp_path / "study" / "box_plot.svg").exists()
    bench.click(compare.use_button)
    assert bench.result.cell is not None
