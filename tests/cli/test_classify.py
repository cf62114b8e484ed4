import json

import numpy as np
import pytest
import tifffile

from napari_mfish.comparison.scores import correct_ratio
from napari_mfish.samples.spread import simulate_spread
from napari_mfish.tables import read_table


def record(folder):
    return json.loads((folder / "result.json").read_text("utf-8"))


def test_classify_writes_the_result_folder(run, sample, sample_result, save_planes, tmp_path, capsys):
    assert run("classify", save_planes(sample, tmp_path), "--out", tmp_path / "out") == 0
    folder = tmp_path / "out" / "cell"
    assert "cell: 46,XY,t(9;22)" in capsys.readouterr().out
    assert np.array_equal(tifffile.imread(folder / "labels.tif"), sample_result.labels)
    saved = record(folder)
    assert (saved["format_version"], saved["iscn"], saved["kit"], len(saved["sources"])) == (
        2,
        "46,XY,t(9;22)",
        "Vysis",
        6,
    )
    rows = read_table(folder / "chromosomes.csv", required=["number"]).rows
    assert [rows[number - 1].cells["class"] for number in sorted(saved["findings"][0]["chromosomes"])] == [
        "9",
        "22",
    ]
    assert {"preview.png", "karyogram.png"} <= {file.name for file in folder.iterdir()}


@pytest.mark.parametrize("extra", [[], ["--paper"]])
def test_classify_with_training_pixels(run, sample, save_planes, tmp_path, extra):
    dapi = save_planes(sample, tmp_path)
    assert (
        run(
            "classify",
            dapi,
            "--training",
            tmp_path / "cellK.tif",
            "--samples",
            7,
            "--solver",
            "somp",
            "--out",
            tmp_path,
            *extra,
        )
        == 0
    )
    assert np.count_nonzero(tifffile.imread(tmp_path / "cell" / "training.tif")) == 7 * 24
    assert correct_ratio(tifffile.imread(tmp_path / "cell" / "labels.tif"), sample.truth) > 0.6
    assert record(tmp_path / "cell")["settings"]["paper"] == bool(extra)


def test_a_batch_names_its_bad_spread_and_keeps_namesakes_apart(run, sample, save_planes, tmp_path, capsys):
    for folder in "abcdefg":
        save_planes(sample, tmp_path / "in" / folder)
    save_planes(sample, tmp_path / "in", "torn").write_bytes(b"II")
    assert run("classify", tmp_path / "in", "--out", tmp_path / "out", "--jobs", 2) == 1
    assert "tornD.tif: not a readable TIFF" in capsys.readouterr().err
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "cell",
        "summary.csv",
        *(f"cell ({n})" for n in range(2, 8)),
    }


def test_a_rerun_replaces_only_its_own_result(run, sample, save_planes, tmp_path):
    first, second = (
        save_planes(sample, tmp_path / "a"),
        save_planes(simulate_spread(karyotype="46,XX", seed=1), tmp_path / "b"),
    )
    out = tmp_path / "out"
    run("classify", first, "--out", out)
    (out / "cell" / "notes.txt").write_text("mine")
    run("classify", second, "--out", out)
    run("classify", first, "--out", out, "--seed", 1)
    assert (record(out / "cell")["settings"]["seed"], record(out / "cell (2)")["iscn"]) == (1, "46,XX")
    assert (out / "cell" / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--solver", "magic"], "no solver called 'magic'"),
        (["--kit", "none"], "neither a file nor a known kit"),
        (["--kit", "ASI"], "the ASI kit (Spectrum Green"),
    ],
)
def test_a_bad_option_gets_a_message(run, sample, save_planes, tmp_path, capsys, options, message):
    assert run("classify", save_planes(sample, tmp_path), "--out", tmp_path / "out", *options) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_with_no_display_the_sample_is_classified(run, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("sys.platform", "linux")
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)
    assert run() == 0
    assert str(tmp_path / "out" / "sample" / "karyogram.png") in capsys.readouterr().out
    assert (tmp_path / "out" / "sample" / "karyogram.png").exists()
