import numpy as np
import pytest
import tifffile

from napari_mfish.samples.spread import simulate_spread
from napari_mfish.tables import read_table


def column(path, name):
    return [row.cells[name] for row in read_table(path, required=[name]).rows]


def test_a_study_has_the_papers_tables_and_figures(run, sample, save_planes, tmp_path, capsys):
    save_planes(sample, tmp_path / "in", "=$a$")
    save_planes(sample, tmp_path / "in", "bare").with_stem("bareK").unlink()
    other = simulate_spread(seed=1)
    tifffile.imwrite(tmp_path / "in" / "stack.tif", np.stack([other.spread.dapi, *other.spread.paints]))
    tifffile.imwrite(tmp_path / "in" / "stack_truth.tif", other.truth)
    out = tmp_path / "out"
    assert run("compare", tmp_path / "in", "--out", out) == 0
    assert "want of a truth: bare." in capsys.readouterr().err
    assert column(out / "cells.csv", "cell") == ["=$a$", "stack", "mean", "standard deviation"]
    *ratios, mean, deviation = map(float, column(out / "cells.csv", "somp"))
    assert (mean, deviation) == pytest.approx((np.mean(ratios), np.std(ratios, ddof=1)), abs=0.02)
    assert 60 < mean < 100
    assert len(column(out / "classes.csv", "afcm")) == 24
    assert len([p for p in column(out / "tests.csv", "paired_corrected") if p]) == 15
    assert "=$a$" in (out / "side_by_side.svg").read_text()
    assert (out / "box_plot.png").stat().st_size > 10_000

    tifffile.imwrite(tmp_path / "in" / "stack_truth.tif", other.truth[:100])
    assert run("compare", tmp_path / "in", "--out", out, "--solver", "omp", "--sparsity", "1,2") == 1
    assert "stack.tif" in capsys.readouterr().err
    assert len(column(out / "cells.csv", "omp_k=2")) == 3


def test_the_sweeps_reach_ten_thousand_atoms(run, sample, save_planes, tmp_path):
    assert run("compare", save_planes(sample, tmp_path), "--out", tmp_path / "out", "--sweeps") == 0
    shares, windows = (tmp_path / "out" / f"sweep_{name}.csv" for name in ("shares", "windows"))
    assert int(column(shares, "atoms")[-1]) > 10_000
    assert float(column(shares, "mean")[-1]) > 80
    means = np.array(column(windows, "mean"), float).reshape(10, 7)
    assert means[0, 1] > means[0, 0]
    assert (means[4:] == means[4]).all()
    assert (tmp_path / "out" / "sweep_windows.svg").exists()
