import threading

import numpy as np
import pytest
from PIL import Image
from qtpy.QtCore import QPoint, Qt, QTimer
from qtpy.QtWidgets import QComboBox, QLineEdit, QPushButton, QSlider

from napari_mfish.embryo.align import align
from napari_mfish.embryo.examples import read_examples
from napari_mfish.embryo.model import load_model
from napari_mfish.gui.embryo.samples import real_embryos, simulated_embryo
from napari_mfish.samples.embryo import simulate_collection
from napari_mfish.tables import read_table

LEFT = Qt.MouseButton.LeftButton


class Driver:
    """A real viewer with the panel docked, and the gestures that the tests share."""

    def __init__(self, viewer, qtbot):
        self.viewer, self.qtbot = viewer, qtbot
        # As the plugin menu opens it: napari then hands the panel a proxy of the viewer.
        _, self.panel = viewer.window.add_plugin_dock_widget("napari-mfish", "Embryos")
        self.current = self.panel.current

    def settle(self):
        workers = self.panel.status, self.current.status, self.current.evidence_runner
        self.qtbot.waitUntil(lambda: not any(worker.busy for worker in workers), timeout=60_000)

    def click(self, widget, **where):
        self.qtbot.mouseClick(widget, LEFT, **where)
        self.settle()

    def click_term(self, name, *, tick=False):
        tree = self.current.terms.tree
        (item,) = tree.findItems(name, Qt.MatchFlag.MatchExactly)
        tree.scrollToItem(item)
        box = tree.visualItemRect(item)
        self.click(tree.viewport(), pos=QPoint(box.left() + (10 if tick else 60), box.center().y()))

    def annotate_sample(self):
        ((data, options, _),) = simulated_embryo()
        self.viewer.add_image(data, **options)
        self.click(self.panel.annotate_button)

    def column(self, title):
        rows = self.panel.table.rows
        (column,) = (one for one in rows.columns if one.title == title)
        return [column.cell(entry)[0] for entry in rows.entries]


@pytest.fixture
def driver(make_napari_viewer, qtbot, tmp_path, monkeypatch):
    monkeypatch.setenv("NAPARI_MFISH_CORRECTIONS", str(tmp_path / "corrections"))
    return Driver(make_napari_viewer(show=True), qtbot)


def test_the_sample_is_staged_and_a_term_shows_its_evidence(driver):
    driver.click(driver.panel.annotate_button)
    assert "Open an image" in driver.current.status.message.text()
    driver.annotate_sample()
    staging, terms = driver.current.staging, driver.current.terms
    assert staging.buttons["13-16"].isChecked()
    assert staging.bars["13-16"].value() > 50
    driver.click_term("ventral nerve cord")
    evidence = driver.current.layers.find("evidence")
    assert evidence.data[64:].sum() > evidence.data[:64].sum()
    many = driver.current.entry.terms(terms.threshold)
    terms.slider.setValue(95)
    assert len(driver.current.entry.terms(terms.threshold)) < len(many)
    driver.click(staging.buttons["4-6"])
    assert staging.stage.currentText() in ("4", "5", "6")
    assert terms.tree.findItems("gap", Qt.MatchFlag.MatchExactly)
    assert not evidence.visible


def test_corrections_outlive_layers_and_the_panel(driver, qtbot, tmp_path):
    driver.annotate_sample()
    upright = driver.current.shown.embryo.small
    driver.click_term("gonad", tick=True)
    qtbot.keyClicks(driver.current.terms.new_term, "<b>my cells")
    qtbot.keyClick(driver.current.terms.new_term, Qt.Key.Key_Return)
    driver.current.layers.find("aligned embryo").name = "renamed"
    driver.viewer.layers.clear()
    driver.click(driver.current.invert)
    assert np.array_equal(driver.current.shown.embryo.small, upright[::-1])

    later = Driver(driver.viewer, qtbot)
    later.annotate_sample()
    assert np.array_equal(later.current.shown.embryo.small, upright[::-1])
    later.panel.models.save_table(tmp_path / "training.csv")
    later.settle()
    ((example,), problems) = read_examples(tmp_path / "training.csv")
    assert {"gonad", "<b>my cells", "ventral nerve cord"} <= set(example.terms)
    assert (example.stage_range, problems) == ("13-16", [])
    assert np.array_equal(example.embryo().small, upright[::-1])
    later.click(later.current.reset)
    assert np.array_equal(later.current.shown.embryo.small, upright)


def test_a_drawn_outline_picks_one_embryo_from_a_field(driver):
    ((frame, _, _),) = simulated_embryo()
    driver.viewer.add_image(np.tile(frame[::2, ::2], (4, 4, 1)), rgb=True, scale=(0.5, 0.5))
    driver.click(driver.panel.annotate_button)
    assert "field of many" in driver.current.notes.text()
    assert not driver.current.staging.isEnabled()
    driver.click(driver.current.draw)
    outline = driver.viewer.layers.selection.active
    assert outline.mode == "add_polygon"
    outline.add_ellipses(tilted_box())
    driver.settle()
    assert driver.current.staging.isEnabled()
    driver.click(driver.current.mirror)  # an ellipse hides the outline that tells head from tail
    assert np.corrcoef(driver.current.shown.embryo.small.ravel(), align(frame).small.ravel())[0, 1] > 0.7


def tilted_box():
    along, across = np.array([-0.342, 0.94]) * 102, np.array([0.94, 0.342]) * 42
    return np.add([-along - across, along - across, along + across, across - along], (112, 150))


def test_a_folder_is_ranked_checked_exported_and_learnt_from(driver, tmp_path):
    folder, panel = tmp_path / "embryos", driver.panel
    table = simulate_collection(folder, 48)
    (folder / "broken.png").write_text("not an image")
    Image.new("L", (200, 150), 220).save(folder / "blank.png")
    panel.open_paths([folder])
    driver.settle()
    assert "Annotated 48 of 50" in panel.status.message.text()
    assert "broken.png" in panel.status.message.text()
    scores = [float(text) for text in driver.column("Rankscore")[:48]]
    assert scores == sorted(scores, reverse=True)
    assert driver.current.title.text() == driver.column("Image")[0]

    view = panel.table.view
    driver.click(view.horizontalHeader().viewport(), pos=QPoint(60, 8))
    assert driver.column("Image")[:2] == ["blank.png", "broken.png"]
    driver.click(view.viewport(), pos=QPoint(120, view.rowViewportPosition(2) + 8))
    driver.click(driver.current.staging.buttons["9-10"])
    assert (driver.column("Image")[2], driver.column("Range")[2]) == ("embryo0000.png", "9-10")
    driver.click(driver.current.reset)

    panel.table.check_against(table)
    driver.settle()
    assert any(driver.column("Likely missing"))
    panel.table.export(tmp_path / "out.csv")
    driver.settle()
    assert len(read_table(tmp_path / "out.csv", required=["likely_wrong"]).rows) == 50

    panel.models.term.setText("gap")
    panel.models.add_term(table, tmp_path / "added")
    driver.settle()
    assert len(load_model(tmp_path / "added").terms) == len(load_model().terms)
    assert "learnt from 4 images" in panel.models.about.text()
    panel.models.train(table, tmp_path / "mine")
    driver.settle()
    assert panel.models.choice.currentText() == "mine"
    assert driver.column("Range")[2:8] == ["1-3", "4-6", "7-8", "9-10", "11-12", "13-16"]


def test_a_stack_is_refused_by_name(driver):
    driver.viewer.add_image(np.zeros((9, 50, 60)), name="stack")
    driver.click(driver.panel.annotate_button)
    assert driver.current.status.message.text().startswith("stack: not one grey or colour picture")


def test_the_panel_fits_a_small_screen_and_explains_itself(driver):
    driver.annotate_sample()
    size = driver.panel.minimumSizeHint()
    assert size.width() <= 400
    assert size.height() <= 600
    for part in (driver.panel, driver.panel.table):
        for kind in (QPushButton, QComboBox, QLineEdit, QSlider):
            assert all(control.toolTip() for control in part.findChildren(kind))


def test_the_selected_one_of_the_real_samples_is_annotated(driver, tmp_path, monkeypatch):
    files = sorted(simulate_collection(tmp_path / "gene" / "range", 6).parent.glob("*.png"))
    monkeypatch.setattr("napari_mfish.gui.embryo.samples.real_embryo_files", lambda: files)
    layers = [driver.viewer.add_image(data, **options) for data, options, _ in real_embryos()]
    driver.viewer.layers.selection.active = layers[1]
    driver.click(driver.panel.annotate_button)
    assert np.array_equal(driver.current.shown.embryo.picture, layers[1].data)
    assert driver.current.layers.find("aligned embryo").extent.world[0][0] > layers[-1].extent.world[1][0]


def test_the_window_lives_while_the_real_samples_download(qtbot, monkeypatch):
    alive = threading.Event()

    def download():
        assert alive.wait(10)
        return []

    monkeypatch.setattr("napari_mfish.gui.embryo.samples.real_embryo_files", download)
    QTimer.singleShot(0, alive.set)
    assert real_embryos() == []


def test_beside_the_karyotype_panel_it_is_a_tab(make_napari_viewer, qtbot):
    window = make_napari_viewer(show=True).window
    first, second = (
        window.add_plugin_dock_widget("napari-mfish", name)[0] for name in ("Karyotype", "Embryos")
    )
    qtbot.waitUntil(lambda: first.parentWidget().tabifiedDockWidgets(first) == [second])
    qtbot.waitUntil(lambda: first.visibleRegion().isEmpty() and not second.visibleRegion().isEmpty())


def test_large_and_small_micrographs_take_turns_in_one_layer(driver, tmp_path):
    ((frame, _, _),) = simulated_embryo()
    for size in ((2400, 1800), (3000, 2250), (600, 450), (2400, 1800)):
        Image.fromarray(frame).resize(size).save(path := tmp_path / f"{size[0]}.bmp")
        driver.current.open_file(path)
        driver.settle()
        layer = driver.current.layers.find("micrograph")
        assert (layer.multiscale, tuple(layer.level_shapes[0])) == (size[0] > 600, size[::-1])
        assert driver.current.entry.annotation.stage_range == "13-16"
    assert len(driver.viewer.layers) == 4
