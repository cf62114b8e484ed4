import hashlib
import json
import re

import numpy as np
import pytest
import tifffile
from napari.utils.notifications import notification_manager
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QAbstractButton, QAbstractSpinBox, QComboBox

from napari_mfish import InputError
from napari_mfish.gui.spread.layer_data import Role
from napari_mfish.gui.spread.reader import get_reader
from napari_mfish.samples import adir
from napari_mfish.samples.spread import simulate_spread
from napari_mfish.spread.kit_table import find_kit

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def opened(bench):
    bench.viewer.open_sample("napari-mfish", "spread")
    bench.open_steps()
    return bench


def test_dropping_the_planes_gives_one_layer_a_channel_and_the_truth(bench, sample, save_planes, tmp_path):
    save_planes(sample, tmp_path)
    bench.viewer.open(sorted(tmp_path.glob("*.tif")), plugin="napari-mfish")
    bench.settle()
    *channels, truth = bench.viewer.layers
    assert [layer.name for layer in channels] == ["DAPI", *sample.spread.fluors]
    assert {layer.blending for layer in channels} == {"additive"}
    assert np.array_equal(truth.data, sample.truth)
    assert bench.panel.cells.box.currentText() == "cell"


def test_another_tiff_is_left_to_napari(tmp_path):
    tifffile.imwrite(tmp_path / "photo.tif", np.zeros((70, 70), np.uint8))
    assert get_reader(str(tmp_path / "photo.tif")) is None


def test_one_click_gives_the_karyotype_and_the_karyogram(opened, sample_result):
    opened.click(opened.panel.analyse_button)
    labels = opened.layer(Role.LABELS)
    assert opened.iscn == "46,XY,t(9;22)"
    assert "ratio" in opened.panel.classify_step.ratio.text()
    assert np.array_equal(labels.data, sample_result.labels)
    assert np.array_equal(opened.layer(Role.CONFIDENCE).data, sample_result.confidence)
    assert "chromosome: X" in str(labels.get_status(np.argwhere(labels.data == 23)[40], world=False))
    assert opened.dock.view.isVisible()


@pytest.mark.parametrize("source", ["simulated", "real"])
def test_the_steps_work_by_mouse(bench, sample, save_planes, tmp_path, request, source):
    real = source == "real"
    dapi = (
        request.getfixturevalue("real_data") / "adir/V13__XY/V1301XYD.tif"
        if real
        else save_planes(sample, tmp_path)
    )
    bench.viewer.open(dapi, plugin="napari-mfish")
    panel = bench.panel
    bench.open_steps()
    bench.click(panel.mask_step.find_button)
    assert bench.layer(Role.MASK).data.any()
    bench.click(panel.training_step.draw_button)
    assert panel.training_step.swatches.swatch(24).text() == "Y (20)"
    bench.qtbot.keyClicks(panel.classify_step.solver, "somp")
    bench.click(panel.classify_step.classify_button)
    assert float(re.search(r"ratio: ([\d.]+)%", panel.classify_step.ratio.text())[1]) > 80
    bench.click(panel.training_step.show_pruned)
    assert bench.layer(Role.PRUNED).visible

    panel.case.save(tmp_path / "out")
    bench.settle()
    (folder,) = (tmp_path / "out").iterdir()
    assert json.loads((folder / "result.json").read_text())["settings"]["solver"] == "somp"
    assert np.array_equal(tifffile.imread(folder / "labels.tif"), bench.layer(Role.LABELS).data)


def test_a_clicked_pixel_is_counted_undone_and_obeyed(opened, sample):
    step, chromosome = opened.panel.training_step, sample.chromosomes[0]
    point = chromosome.axis[len(chromosome.axis) // 4]
    opened.click(step.swatches.swatch(7))
    opened.draw(point)
    assert step.swatches.swatch(7).text() != "7 (0)"
    opened.click(step.undo_button)
    assert step.swatches.swatch(7).text() == "7 (0)"
    opened.draw(point)
    for _ in range(2):
        opened.click(opened.panel.analyse_button)
        assert np.bincount(opened.layer(Role.LABELS).data[chromosome.pixels]).argmax() == 7


def test_edits_to_the_mask_and_the_labels_survive_a_rerun(opened, sample):
    opened.click(opened.panel.analyse_button)
    erased, painted = sample.chromosomes[2].pixels, tuple(side[:5] for side in sample.chromosomes[4].pixels)
    opened.layer(Role.MASK).data_setitem(erased, 0)
    opened.layer(Role.LABELS).data_setitem(painted, 20)
    opened.click(opened.panel.analyse_button)
    labels = opened.layer(Role.LABELS).data
    assert not labels[erased].any()
    assert (labels[painted] == 20).all()


def test_a_drawn_region_confines_the_mask(opened):
    opened.click(opened.panel.mask_step.region_button)
    opened.layer(Role.REGION).add_rectangles([[0, 0], [517, 300]])
    opened.click(opened.panel.mask_step.find_button)
    mask = opened.layer(Role.MASK).data
    assert mask[:, :300].any()
    assert not mask[:, 400:].any()


def test_shifts_are_shown_and_can_be_nudged(opened, sample):
    step = opened.panel.planes_step
    opened.click(step.measure_button)
    down, _ = step.boxes["Far Red"]
    assert down.value() == pytest.approx(sample.shifts[-1, 0], abs=0.5)
    opened.qtbot.keyClick(down, Qt.Key.Key_Up)
    opened.settle()
    assert opened.viewer.layers["Far Red"].translate[0] == pytest.approx(-down.value())
    opened.click(opened.panel.analyse_button)
    assert opened.panel.workspace.result.shifts["Far Red"][0] == pytest.approx(down.value())


def test_a_wrong_kit_is_stated_in_place_of_a_karyotype(bench, save_planes, tmp_path):
    bench.panel.open([save_planes(simulate_spread(seed=2), tmp_path)])
    bench.settle()
    bench.qtbot.keyClicks(bench.panel.kits.box, "PSI")
    bench.click(bench.panel.analyse_button)
    assert "They would fit Vysis" in bench.panel.summary.warning.text()
    assert not bench.iscn


def test_a_kit_is_learned_checked_and_saved_in_the_editor(opened):
    opened.click(opened.panel.kits.edit_button)
    editor = opened.panel.kits.editor
    opened.qtbot.keyClicks(editor.name, "Ours")
    opened.click(editor.learn_button)
    opened.qtbot.waitUntil(lambda: not editor.status.busy, timeout=60_000)
    for column, state in ((2, Qt.CheckState.Checked), (3, Qt.CheckState.Unchecked)):
        editor.table.item(2, column).setCheckState(state)
    opened.click(editor.save_button)
    assert "1 and 2" in editor.status.message.text()
    for column, state in ((2, Qt.CheckState.Unchecked), (3, Qt.CheckState.Checked)):
        editor.table.item(2, column).setCheckState(state)
    opened.click(editor.save_button)
    assert opened.panel.kits.box.currentText() == "Ours"
    assert np.array_equal(find_kit("Ours").codes, find_kit("Vysis").codes)


def test_a_step_that_cannot_run_says_what_it_needs(bench):
    bench.click(bench.panel.analyse_button)
    assert "Drop an M-FISH image" in bench.message
    bench.viewer.open_sample("napari-mfish", "spread")
    bench.open_steps()
    bench.click(bench.panel.classify_step.classify_button)
    assert "needs training pixels" in bench.message


def test_work_can_be_cancelled(opened):
    with opened.qtbot.waitSignal(opened.panel.status.busy_changed):
        opened.qtbot.mouseClick(opened.panel.analyse_button, LEFT)
    opened.qtbot.mouseClick(opened.panel.status.cancel_button, LEFT)
    opened.qtbot.wait(1000)
    assert (opened.message, opened.layer(Role.LABELS)) == ("Cancelled.", None)


def test_renamed_and_deleted_layers_do_no_harm(opened):
    opened.click(opened.panel.analyse_button)
    opened.layer(Role.LABELS).name = "mine"
    for layer in (opened.layer(Role.MASK), opened.layer(Role.TRAINING), opened.viewer.layers["DAPI"]):
        opened.viewer.layers.remove(layer)
    opened.click(opened.panel.analyse_button)
    assert [layer.name for layer in opened.panel.workspace.layers(Role.LABELS)] == ["mine"]
    opened.qtbot.mouseClick(opened.panel.analyse_button, LEFT)
    opened.viewer.layers.clear()
    opened.settle()
    assert (len(opened.viewer.layers), opened.panel.workspace) == (0, None)


def is_qts_own(control):
    return control.objectName().startswith(("qt_", "Scroll"))


def test_every_control_has_a_tooltip(opened):
    opened.settle()
    controls = [
        c for kind in (QAbstractButton, QAbstractSpinBox, QComboBox) for c in opened.panel.findChildren(kind)
    ]
    assert len(controls) > 70
    assert [control for control in controls if not control.toolTip() and not is_qts_own(control)] == []


def test_a_folder_opens_as_a_case_and_a_bad_file_is_named(bench, sample, save_planes, tmp_path):
    for name in ("one", "two"):
        save_planes(sample, tmp_path, name)
    (tmp_path / "broken.tif").write_bytes(b"II")
    bench.open(tmp_path)
    assert "broken.tif" in bench.message
    assert (bench.panel.cells.box.count(), bench.panel.cells.box.currentText()) == (3, "one")
    assert sum(layer.visible for layer in bench.viewer.layers) == 6


def test_a_real_sample_is_downloaded_with_its_notice(
    bench, sample, save_planes, local_server, tmp_path, monkeypatch
):
    served = tmp_path / "served"
    save_planes(sample, served / "V13__XY", "V1302XY")
    (served / "README.TXT").write_text("licence")
    files = [file for file in served.rglob("*") if file.is_file()]
    lines = [
        f"{hashlib.sha256(file.read_bytes()).hexdigest()} {file.relative_to(served).as_posix()}"
        for file in files
    ]
    (tmp_path / "sums").write_text("\n".join(lines))
    monkeypatch.setattr(adir, "CHECKSUMS", tmp_path / "sums")

    monkeypatch.setattr(adir, "BASE_URL", local_server(tmp_path / "nothing"))
    with pytest.raises(InputError, match="needs an internet connection"):
        bench.viewer.open_sample("napari-mfish", "V1302XY")
    monkeypatch.setattr(adir, "BASE_URL", local_server(served))
    assert len(bench.viewer.open_sample("napari-mfish", "V1302XY")) == 7
    assert "Copyright (c) 2000 Advanced Digital Imaging Research" in notification_manager.records[-1].message
