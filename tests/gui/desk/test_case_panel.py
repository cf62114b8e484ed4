import json
import shutil

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader
from qtpy.QtCore import QPointF

from napari_mfish.gui.spread.layer_data import Role
from napari_mfish.samples.spread import simulate_spread


@pytest.fixture
def slide(sample, save_planes, tmp_path):
    folder = tmp_path / "lab" / "slide"
    for name, simulation in (("cell2", sample), ("cell10", sample), ("cell11", simulate_spread(seed=2))):
        save_planes(simulation, folder, name)
    return folder


def listed(bench):
    model = bench.panel.case.model
    return [model.data(model.index(row)) for row in range(model.rowCount())]


def test_a_case_is_analysed_reviewed_saved_moved_and_reported(bench, new_bench, slide, tmp_path):
    case = bench.panel.case
    bench.viewer.open(slide, plugin="napari-mfish")
    bench.settle()
    bench.open_tab("Case")
    assert listed(bench) == [f"cell{number} · Not analysed\n" for number in (2, 10, 11)]
    bench.click(case.rest_button)
    bench.qtbot.waitUntil(lambda: case.karyotype.text() == "46,XY,t(9;22)[2]/46,XY[1]")
    assert bench.iscn == "46,XY,t(9;22)"
    marks = [case.findings.data(case.findings.index(row, 0)) for row in range(3)]
    assert marks == ["●", "●", None]

    bench.pick(bench.result.chromosomes[0])
    bench.press("Delete")
    corrected = bench.layer().data.copy()
    bench.press("PageDown", "PageDown")
    assert (bench.session.cell.key[0], bench.iscn) == ("cell11", "46,XY")
    bench.click(case.cells.viewport(), QPointF(case.cells.visualRect(case.model.index(0)).center()))
    assert np.array_equal(bench.layer().data, corrected)
    bench.undo()
    bench.redo()
    box = case.cells.visualRect(case.model.index(2))
    bench.click(case.cells.viewport(), QPointF(box.left() + 10, box.center().y()))
    bench.qtbot.waitUntil(lambda: case.karyotype.text() == "46,XY,t(9;22)[2]")
    assert "Excluded" in listed(bench)[2]

    case.save(slide / "results")
    bench.settle()
    assert json.loads((slide / "results" / "cell2" / "result.json").read_text())["iscn"].startswith("45,XY")
    case.report(tmp_path / "case.pdf")
    bench.settle()
    assert "46,XY,t(9;22)[2]" in PdfReader(tmp_path / "case.pdf").pages[0].extract_text()
    bench.dock.export(tmp_path / "figure.png")
    bench.settle()
    assert Image.open(tmp_path / "figure.png").width > 1500

    before = listed(bench)
    moved = shutil.move(tmp_path / "lab", tmp_path / "archive")
    other = new_bench()
    other.open(moved / "slide" / "results")
    assert listed(other) == before
    assert np.array_equal(other.layer().data, corrected)


def test_work_is_there_again_without_having_been_saved(bench, new_bench, slide, sample):
    bench.open(slide)
    bench.open_steps()
    bench.click(bench.panel.training_step.swatches.swatch(7))
    bench.draw(sample.chromosomes[0].axis[9])
    picked = bench.layer(Role.TRAINING).data.copy()
    bench.click(bench.panel.cells.next_button)
    assert not bench.layer(Role.TRAINING).data.any()
    bench.click(bench.panel.analyse_button)
    bench.open_tab("Review")
    bench.qtbot.keyClicks(bench.panel.review.notes, "Ask again, 2 x")
    bench.pick(bench.result.chromosomes[0])
    bench.press("X", "Return")
    iscn = bench.iscn
    bench.wait_until_saved()

    other = new_bench()
    other.open(slide)
    assert picked.any()
    assert np.array_equal(other.panel.workspace.picks(), picked)
    other.click(other.panel.cells.next_button)
    assert (other.iscn, other.panel.review.notes.text()) == (iscn, "Ask again, 2 x")
    assert not other.layer(Role.TRAINING).visible


def test_a_save_that_fails_is_announced_and_tried_again(bench, slide, tmp_path, monkeypatch):
    monkeypatch.setenv("NAPARI_MFISH_RESULTS", str(tmp_path / "disk" / "results"))
    bench.open(slide / "cell2D.tif")
    (tmp_path / "disk").write_text("a file, where a folder should be")
    bench.click(bench.panel.analyse_button)
    bench.qtbot.waitUntil(lambda: "NOT saved" in bench.panel.unsaved.text())
    (tmp_path / "disk").unlink()
    bench.wait_until_saved()
    bench.qtbot.waitUntil(lambda: not bench.panel.unsaved.isVisible())


def test_everything_fits_a_small_screen(bench, slide):
    bench.open(slide)
    bench.click(bench.panel.analyse_button)
    for title in ("Case", "Steps", "Review"):
        bench.open_tab(title)
        assert bench.panel.window().size().toTuple() == (1366, 710)
    assert (
        bench.panel.review.kit_button.visibleRegion().boundingRect() == bench.panel.review.kit_button.rect()
    )


def test_the_review_tab_takes_the_keys_when_it_is_clicked(bench):
    bench.viewer.open_sample("napari-mfish", "spread")
    bench.click(bench.panel.analyse_button)
    bench.open_tab("Case")
    bench.open_tab("Review")
    bench.press("N", on=bench.panel.window().focusWidget())
    assert bench.session.choice.doubt
