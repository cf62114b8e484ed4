"""Through Python, once everything is loaded."""

import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.speed.inputs import TERM, Inputs
from benchmarks.speed.table import Table, forest_seconds, seconds
from napari_mfish import Result, Settings, analyse, read_labels, read_result, read_spread, write_result
from napari_mfish.comparison.entrants import PUBLISHED, entrants_of
from napari_mfish.comparison.study import Study
from napari_mfish.embryo.evaluation import cross_validate
from napari_mfish.embryo.examples import Example, load_training_set
from napari_mfish.embryo.features import PAPER
from napari_mfish.embryo.folder import annotate_files
from napari_mfish.embryo.model import load_model
from napari_mfish.embryo.training import add_term, train
from napari_mfish.io.cases import list_cells
from napari_mfish.io.finding import find_spreads, truth_file
from napari_mfish.io.report import write_report
from napari_mfish.karyotype.karyogram import draw_karyogram


def analysed(path: Path) -> Result:
    """With the labels and the karyotype, which are worked out on first use."""
    result = analyse(read_spread(path))
    assert result.labels.any()
    assert result.verdict
    return result


def measure(inputs: Inputs, table: Table) -> None:
    table.row("first analysis of this process", seconds(partial(analysed, inputs.real[0])))
    ours, theirs = np.transpose([(seconds(partial(analysed, f)), forest_seconds(f)) for f in inputs.real])
    against = f"{ours.sum() / theirs.sum():.2f} of the forest on each, at worst {max(ours / theirs):.2f}"
    table.row(f"analyse(read_spread), {len(ours)} slides' mean", ours.mean(), against)
    for size in inputs.slides:
        _features(inputs, table, size)
    costs = [_cost(next(inputs.simulated(f"x{scale}", scale, 1).glob("*.ome.tif"))) for scale in (1, 10**0.5)]
    print(
        "  Ten times the pixels take {:.1f} times the time, and {:.1f} times the memory.".format(
            *np.divide(*costs[::-1])
        )
    )


def _features(inputs: Inputs, table: Table, size: str) -> None:
    source, out = find_spreads([inputs.slides[size]])[0], inputs.fresh()
    result, truth = analysed(source.files[0]), read_labels(truth_file(source))
    study, images = (
        Study(entrants_of(PUBLISHED), Settings(paper=True)),
        list(map(Example, inputs.embryos[size])),
    )
    known = load_training_set(inputs.training_tables[size])
    for title, action in {
        "read_spread": lambda: read_spread(source.files[0]),
        "analyse(read_spread)": lambda: analysed(source.files[0]),
        "draw_karyogram": lambda: draw_karyogram(result.cell, result.spread, result.shifts),
        "write_result": lambda: write_result(result, out),
        "read_result": lambda: read_result(out),
        "report of a cell": lambda: write_report(list_cells([out])[0], out / "report.pdf"),
        "six solvers on a cell": lambda: study.add("", result.spread, truth),
        f"annotate {len(images)} embryos": lambda: annotate_files(images, load_model("default")),
        f"train on {len(known.examples)} embryos": lambda: train(known),
        "add a term": lambda: add_term(load_model("default"), known, TERM),
        "cross-validate the paper's method": lambda: cross_validate(known, PAPER),
    }.items():
        table.row(f"{title}, {size}", min(seconds(action), seconds(action)))


def _cost(path: Path) -> tuple[float, int]:
    taken = min(seconds(partial(analysed, path)) for _ in range(3))
    tracemalloc.start()
    analysed(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return taken, peak
