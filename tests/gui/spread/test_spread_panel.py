import hashlib
import json
import re

import numpy as np
import pytest
import tifffile
from napari.utils.notifications import notification_manager
from qtpy.QtCore import QPoint, Qt
from qtpy.QtWidgets import QAbstractButton, QAbstractSpinBox, QComboBox

from napari_mfish import InputError, Settings
from napari_mfish.gui.launch import open_panel
from napari_mfish.gui.spread.layer_data import Role
from napari_mfish.gui.spread.reader import get_reader
from napari_mfish.io.batch import classify_files, plan_batch
from napari_mfish.samples import adir
from napari_mfish.samples.spread import simulate_spread
from napari_mfish.spread.kit_table import find_kit

LEFT = Qt.MouseButton.LeftButton


class Desk:
    """A real viewer with the panel docked, and the gestures that the tests share."""

    def __init__(self, viewer, qtbot):
        self.viewer, self.qtbot = viewer, qtbot
        _, self.panel = viewer.window.add_plugin_dock_widget("napari-mfish", "Karyotype")

    def open_steps(self):
        for section in self.panel.sections.values():
            self.click(section.toggleButton())
        self.qtbot.wait(350)

    def click(self, widget):
        self.qtbot.mouseClick(widget, LEFT, pos=QPoint(8, widget.height() // 2))
        self.settle()

    def settle(self):
        self.qtbot.waitUntil(lambda: not self.panel.status.busy, timeout=120_000)
        self.qtbot.wait(80)

    def layer(self, role):
        return self.panel.workspace.find(role)

    def click_in_image(self, y, x):
        canvas, camera = self.viewer.window._qt_viewer.canvas.native, self.viewer.scene.camera
        down, right = (camera.zoom * (np.array([y, x]) - camera.center[1:])).round().astype(int).tolist()
        self.qtbot.mouseClick(canvas, LEFT, pos=canvas.rect().center() + QPoint(right, down))
        self.settle()

    @property
    def message(self):
        return self.panel.status.message.text()


@pytest.fixture
def desk(make_napari_viewer, qtbot):
    return Desk(make_napari_viewer(show=True), qtbot)


@pytest.fixture
def opened(desk):
    desk.viewer.open_sample("napari-mfish", "spread")
    desk.open_steps()
    return desk


def test_dropping_the_planes_gives_one_layer_a_channel_and_the_truth(desk, sample, save_planes, tmp_path):
    save_planes(sample, tmp_path)
    desk.viewer.open(sorted(tmp_path.glob("*.tif")), plugin="napari-mfish")
    *channels, truth = desk.viewer.layers
    assert [layer.name for layer in channels] == ["DAPI", *sample.spread.fluors]
    assert {layer.blending for layer in channels} == {"additive"}
    assert np.array_equal(truth.data, sample.truth)
    assert desk.panel.spreads.currentText() == "cell"


def test_another_tiff_is_left_to_napari(tmp_path):
    tifffile.imwrite(tmp_path / "photo.tif", np.zeros((70, 70), np.uint8))
    assert get_reader(str(tmp_path / "photo.tif")) is None


def test_one_click_gives_the_karyotype_and_the_karyogram(opened, sample_result):
    opened.click(opened.panel.analyse_button)
    summary, labels = opened.panel.summary, opened.layer(Role.LABELS)
    assert summary.karyotype.text() == "46,XY,t(9;22)"
    assert "ratio" in summary.details.text()
    assert np.array_equal(labels.data, sample_result.labels)
    assert np.array_equal(opened.layer(Role.CONFIDENCE).data, sample_result.confidence)
    assert "chromosome: X" in str(labels.get_status(np.argwhere(labels.data == 23)[40], world=False))
    opened.click(summary.karyogram_button)
    opened.qtbot.waitUntil(lambda: summary.karyogram.picture is not None, timeout=30_000)
    summary.karyogram.close()


@pytest.mark.parametrize("source", ["simulated", "real"])
def test_the_steps_work_by_mouse(desk, sample, save_planes, tmp_path, request, source):
    real = source == "real"
    dapi = (
        request.getfixturevalue("real_data") / "adir/V13__XY/V1301XYD.tif"
        if real
        else save_planes(sample, tmp_path)
    )
    desk.viewer.open(dapi, plugin="napari-mfish")
    panel = desk.panel
    desk.open_steps()
    desk.click(panel.mask_step.find_button)
    assert desk.layer(Role.MASK).data.any()
    desk.click(panel.training_step.draw_button)
    assert panel.training_step.swatches.swatch(24).text() == "Y (20)"
    desk.qtbot.keyClicks(panel.classify_step.solver, "somp")
    desk.click(panel.classify_step.classify_button)
    assert float(re.search(r"ratio: ([\d.]+)%", panel.summary.details.text())[1]) > 80
    desk.click(panel.training_step.show_pruned)
    assert desk.layer(Role.PRUNED).visible

    panel.summary.save(tmp_path / "out")
    desk.settle()
    (folder,) = (tmp_path / "out").iterdir()
    assert json.loads((folder / "result.json").read_text())["settings"]["solver"] == "somp"
    assert np.array_equal(tifffile.imread(folder / "labels.tif"), desk.layer(Role.LABELS).data)


def test_a_clicked_pixel_is_counted_undone_and_obeyed(opened, sample):
    step, chromosome = opened.panel.training_step, sample.chromosomes[0]
    point = chromosome.axis[len(chromosome.axis) // 4]
    opened.click(step.swatches.swatch(7))
    opened.click_in_image(*point)
    assert step.swatches.swatch(7).text() != "7 (0)"
    opened.click(step.undo_button)
    assert step.swatches.swatch(7).text() == "7 (0)"
    opened.click_in_image(*point)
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


def test_saved_edits_are_not_replaced_by_a_later_batch(desk, sample, save_planes, tmp_path):
    dapi, out = save_planes(sample, tmp_path), tmp_path / "out"
    desk.viewer.open(dapi, plugin="napari-mfish")
    desk.click(desk.panel.analyse_button)
    for label in (5, 6):
        desk.layer(Role.LABELS).data_setitem((np.array([0]), np.array([0])), label)
        desk.panel.summary.save(out)
        desk.settle()
    assert [outcome.failed for outcome in classify_files(plan_batch([dapi], out, Settings()))] == [False]
    corners = {folder.name: tifffile.imread(folder / "labels.tif")[0, 0] for folder in out.iterdir()}
    assert corners == {"cell": 6, "cell (2)": 0}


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
    assert opened.viewer.layers["Far Red"].translate[0] == pytest.approx(-down.value())
    opened.click(opened.panel.analyse_button)
    assert opened.panel.workspace.result.shifts["Far Red"][0] == pytest.approx(down.value())


def test_a_wrong_kit_is_stated_in_place_of_a_karyotype(desk, save_planes, tmp_path):
    desk.panel.open([save_planes(simulate_spread(seed=2), tmp_path)])
    desk.settle()
    desk.qtbot.keyClicks(desk.panel.kits, "PSI")
    desk.click(desk.panel.analyse_button)
    assert "They would fit Vysis" in desk.panel.summary.warning.text()
    assert not desk.panel.summary.karyotype.isVisible()


def test_a_kit_is_learned_checked_and_saved_in_the_editor(opened):
    opened.click(opened.panel.kit_button)
    editor = opened.panel.kit_editor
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
    assert opened.panel.kits.currentText() == "Ours"
    assert np.array_equal(find_kit("Ours").codes, find_kit("Vysis").codes)


def test_a_step_that_cannot_run_says_what_it_needs(desk):
    desk.click(desk.panel.analyse_button)
    assert "Drop an M-FISH image" in desk.message
    desk.viewer.open_sample("napari-mfish", "spread")
    desk.open_steps()
    desk.click(desk.panel.classify_step.classify_button)
    assert "needs training pixels" in desk.message


def test_work_can_be_cancelled(opened):
    opened.qtbot.mouseClick(opened.panel.analyse_button, LEFT)
    opened.click(opened.panel.status.cancel_button)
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


def test_every_control_has_a_tooltip(opened):
    opened.settle()
    controls = [
        c for kind in (QAbstractButton, QAbstractSpinBox, QComboBox) for c in opened.panel.findChildren(kind)
    ]
    assert len(controls) > 70
    assert [control for control in controls if not control.toolTip()] == []


def test_the_command_opens_its_files_and_names_a_bad_one(
    make_napari_viewer, qtbot, sample, save_planes, tmp_path
):
    viewer = make_napari_viewer()
    for name in ("one", "two"):
        save_planes(sample, tmp_path, name)
    (tmp_path / "torn.tif").write_bytes(b"II")
    open_panel(viewer, [tmp_path])
    _, panel = viewer.window.add_plugin_dock_widget("napari-mfish", "Karyotype")
    qtbot.waitUntil(lambda: not panel.status.busy, timeout=30_000)
    assert "torn.tif" in panel.status.message.text()
    assert panel.spreads.count() == 2
    assert sum(layer.visible for layer in viewer.layers) == 6


def test_a_real_sample_is_downloaded_with_its_notice(
    desk, sample, save_planes, local_server, tmp_path, monkeypatch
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
        desk.viewer.open_sample("napari-mfish", "V1302XY")
    monkeypatch.setattr(adir, "BASE_URL", local_server(served))
    assert len(desk.viewer.open_sample("napari-mfish", "V1302XY")) == 7
    assert "Copyright (c) 2000 Advanced Digital Imaging Research" in notification_manager.records[-1].message
