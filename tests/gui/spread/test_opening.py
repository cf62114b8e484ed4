import numpy as np
import pytest
import tifffile
from qtpy.QtCore import QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from qtpy.QtGui import QDragEnterEvent, QDropEvent, QOpenGLContext
from qtpy.QtWidgets import QApplication

from napari_mfish.gui.spread.layer_data import Role


def drop(bench, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    for event in (QDragEnterEvent(QPoint(9, 9), *how), QDropEvent(QPointF(9, 9), *how)):
        QApplication.sendEvent(bench.viewer.window._qt_viewer, event)
    bench.settle()


def test_the_viewer_asks_for_channels_and_remembers(bench, new_bench, sample, tmp_path):
    for name, shift in (("first", 0), ("second", 3)):
        stack = np.stack([*sample.spread.paints[::-1], sample.spread.dapi])
        tifffile.imwrite(tmp_path / f"{name}.tif", np.roll(stack, shift, axis=2))
    drop(bench, tmp_path / "first.tif")
    bench.click(bench.panel.analyse_button)
    dialog = bench.panel.channel_dialog
    bench.workers.append(dialog.status)
    bench.settle()
    assert [box.currentText() for box in dialog.boxes] == [""] * 5 + ["DAPI"]
    bench.click(dialog.use_button)
    assert "every channel" in dialog.status.message.text()
    for box, fluor in zip(dialog.boxes, sample.spread.fluors[::-1], strict=False):
        bench.qtbot.keyClicks(box, fluor)
    bench.click(dialog.use_button)
    assert bench.iscn == "46,XY,t(9;22)"
    assert [layer.name for layer in bench.panel.workspace.layers(Role.CHANNEL)] == [
        "DAPI",
        *sample.spread.fluors,
    ]

    other = new_bench()
    drop(other, tmp_path / "second.tif")
    other.click(other.panel.analyse_button)
    assert (other.iscn, other.panel.channel_dialog) == ("46,XY,t(9;22)", None)


def test_scenes_are_cells_and_their_pixel_size_reaches_the_layers(bench, sample, save_planes, tmp_path):
    stack = np.stack([sample.spread.dapi, *sample.spread.paints])
    told = {
        "axes": "TCYX",
        "Channel": {"Name": ["DAPI", *sample.spread.fluors]},
        "PhysicalSizeX": 0.1,
        "PhysicalSizeY": 0.1,
    }
    tifffile.imwrite(tmp_path / "slide.ome.tif", np.stack([stack, stack[..., ::-1]]), metadata=told)
    bench.viewer.open(tmp_path / "slide.ome.tif", plugin="napari-mfish")
    bench.settle()
    assert [cell.key[0] for cell in bench.session.cells] == ["slide Image0 T1", "slide Image0 T2"]
    bench.click(bench.panel.analyse_button)
    chromosome = bench.result.chromosomes[0]
    bench.draw(chromosome.point_at(0.2))
    assert bench.session.choice.chromosome is chromosome
    assert {(*layer.scale, str(layer.units[0])) for layer in bench.viewer.layers} == {
        (0.1, 0.1, "micrometer")
    }
    drop(bench, save_planes(sample, tmp_path / "other").parent)
    assert {tuple(layer.scale) for layer in bench.viewer.layers} == {(1, 1)}


def test_the_file_menu_opens_a_spread_without_asking_for_a_reader(bench, sample, save_planes, tmp_path):
    dapi, canvas = save_planes(sample, tmp_path / "slide"), bench.viewer.window._qt_viewer
    canvas._qt_open([str(dapi)], stack=False)
    bench.settle()
    assert [cell.key[0] for cell in bench.session.cells] == ["cell"]
    np.save(other := tmp_path / "photo.npy", np.zeros((8, 8), np.uint8))
    canvas._qt_open([str(other)], stack=False)
    assert bench.viewer.layers[-1].name == "photo"
    bench.viewer.window.remove_dock_widget(bench.panel)
    bench.panel.deleteLater()
    bench.qtbot.waitUntil(lambda: "_qt_open" not in vars(canvas))


def test_the_window_gets_turns_while_napari_adds_a_samples_layers(bench):
    counts, timer = set(), QTimer(interval=0)
    timer.timeout.connect(lambda: counts.add(len(bench.viewer.layers)))
    timer.start()
    layers = bench.viewer.open_sample("napari-mfish", "spread")
    timer.stop()
    assert counts >= {1, 2, 3, 4, 5, 6}
    assert list(bench.viewer.layers) == layers
    bench.settle()
    assert len(bench.panel.workspace.layers(Role.CHANNEL)) == 6
    assert bench.session.cell.truth is not None
    added = bench.viewer.add_points()
    assert bench.viewer.layers.selection.active is added


def test_a_bad_spread_gets_the_command_lines_message(bench, run, sample, save_planes, tmp_path, capsys):
    dapi = save_planes(sample, tmp_path)
    dapi.with_stem("cellR").write_bytes(b"")
    drop(bench, dapi)
    run("classify", dapi, "--out", tmp_path / "out")
    assert bench.message == capsys.readouterr().err.strip() != ""


@pytest.mark.parametrize(("name", "shape"), [("cluster.nd2", (3, 31, 38)), ("tiles.czi", (512, 510))])
def test_an_instruments_file_that_is_no_spread_still_shows(bench, real_data, name, shape):
    layers = bench.viewer.open(real_data / "formats" / name, plugin="napari-mfish")
    assert [layer.data.shape for layer in layers] == [shape] * 2


def test_a_spread_opens_after_all_layers_were_removed(bench):
    canvas, contexts = bench.canvas, []
    bench.viewer.layers.events.removed.connect(lambda: contexts.append(QOpenGLContext.currentContext()))
    for _ in range(2):
        bench.viewer.layers.clear()
        bench.viewer.open_sample("napari-mfish", "spread")
        bench.settle()
    assert set(contexts) == {canvas.context()}
    assert (bench.session.cell.key[0], bench.message) == (bench.session.workspace.spread.name, "")
    bench.viewer.layers.clear()
    bench.settle()
    assert "Drop an M-FISH image" in bench.message
