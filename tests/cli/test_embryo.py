import csv
import subprocess
import sys

import pytest
from PIL import Image
from typer.testing import CliRunner

from napari_mfish.cli.embryo import app
from napari_mfish.embryo import batch
from napari_mfish.errors import InputError
from napari_mfish.samples.embryo import simulate_collection, simulate_micrograph


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    table = simulate_collection(tmp_path_factory.mktemp("embryos"), 72)
    with table.open("a") as file:
        file.write("gone.png,g,4-6,,,,\nembryo0001.png,g,6-Apr,,,,\n")
    return table


@pytest.fixture
def folder(tmp_path):
    Image.fromarray(simulate_micrograph()).save(tmp_path / "=late.jpe", "JPEG")
    Image.new("L", (200, 150), 220).save(tmp_path / "blank.png")
    return tmp_path


def test_annotate_names_a_bad_file_and_does_the_rest(folder):
    (folder / "broken.tif").write_text("not an image")
    result = run("annotate", folder, "--out", folder / "out.csv")
    late, blank, broken = rows_of(folder / "out.csv")
    assert (result.exit_code, "broken.tif" in result.stderr) == (1, True)
    assert (late["image"], late["stage_range"]) == ("'=late.jpe", "13-16")
    assert "ventral nerve cord" in late["terms"].split("|")
    assert float(late["p:ventral nerve cord"]) > 0.6
    assert late["p:gap"] == ""
    assert (blank["stage_range"], blank["note"]) == ("", "No embryo was recognised.")
    assert "damaged" in broken["note"]


def test_annotate_takes_a_range_a_model_and_annotations_to_check(folder):
    (folder / "known.csv").write_text("image,stage_range,terms\n=late.jpe,13-16,embryonic brain\n")
    out = folder / "out.csv"
    assert run("annotate", folder, "--out", out, "--stage-range", "4-6", "--model", "paper").exit_code == 0
    late = rows_of(out)[0]
    assert (late["stage_range"], late["p:ventral nerve cord"]) == ("4-6", "")
    assert late["stage"] in ("4", "5", "6")
    run("annotate", folder, "--out", out, "--check", folder / "known.csv")
    assert "ventral nerve cord" in rows_of(out)[0]["likely_missing"]


def test_a_trained_model_annotates(table, tmp_path):
    result = run("train", table, "--out", tmp_path / "mine")
    assert "gone.png" in result.stderr
    assert "line 75: the stage range '6-Apr' looks like a date" in result.stderr
    run(
        "annotate",
        table.parent / "embryo0007.png",
        "--out",
        tmp_path / "out.csv",
        "--model",
        tmp_path / "mine",
    )
    (row,) = rows_of(tmp_path / "out.csv")
    assert (row["stage_range"], row["stage"], row["terms"]) == ("4-6", "4", "gap")


def test_a_term_is_added(table, tmp_path):
    result = run("train", table, "--out", tmp_path / "mine", "--add-term", "gap", "--model", "paper")
    assert "'gap' in stages 4-6: learnt from 6 images" in result.stdout


def test_evaluate_writes_its_tables(table, tmp_path):
    assert run("evaluate", table, "--out", tmp_path, "--folds", 3, "--min-images", 4).exit_code == 0
    summary = rows_of(tmp_path / "summary.csv")
    assert [(row["features"], row["images"]) for row in summary] == [
        ("network", "72"),
        ("wavelet-mrmr", "72"),
    ]
    assert len(rows_of(tmp_path / "confusion.csv")) == 12
    assert len(rows_of(tmp_path / "terms.csv")) == 20


def test_an_input_is_never_overwritten(table):
    before = table.read_bytes()
    with pytest.raises(InputError, match="one of the inputs"):
        run("train", table, "--out", table)
    assert table.read_bytes() == before


def test_help_imports_nothing_heavy():
    code = "import sys, napari_mfish.cli.embryo; print({'cv2', 'scipy', 'numba', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_stopped_run_goes_on_and_other_processes_give_the_same_table(table, tmp_path, monkeypatch):
    job = batch.Job(
        tmp_path / "out.csv", "default", None, 0.6, None, tuple(sorted(table.parent.glob("*.png")))
    )
    batch.annotate_into_table(job)
    whole, steps = rows_of(job.out), []
    job.out.unlink()

    def stop(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        batch.annotate_into_table(job, progress=stop)
    assert not job.out.exists()
    batch.annotate_into_table(job, progress=lambda _, step: steps.append(step))
    assert (rows_of(job.out), steps) == (whole, ["Annotated 72 of 72"])
    assert list(tmp_path.iterdir()) == [job.out]

    monkeypatch.setattr(batch, "_WORTH_A_PROCESS", 30)
    batch.annotate_into_table(job, jobs=2)
    assert [(row["image"], row["terms"]) for row in rows_of(job.out)] == [
        (r["image"], r["terms"]) for r in whole
    ]
