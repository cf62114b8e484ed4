"""Running a study on files, and writing its folder."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import astuple, fields
from pathlib import Path

import numpy as np
from matplotlib import rc_context

from napari_mfish._version import __version__
from napari_mfish.comparison import figures, sweeps
from napari_mfish.comparison.statistics import Contrast, anova, contrasts, mean_and_deviation
from napari_mfish.comparison.study import Study
from napari_mfish.errors import InputError
from napari_mfish.io.cases import Listed, by_name
from napari_mfish.io.finding import truth_file
from napari_mfish.io.images import read_labels, read_source
from napari_mfish.io.record import settings_record
from napari_mfish.io.results import locate_source, read_record
from napari_mfish.runtime import Progress, silent
from napari_mfish.saving import replacing
from napari_mfish.spread.spread import Spread
from napari_mfish.spread.training import Labels
from napari_mfish.tables import Cell, write_table

_SWEEPS = ("sweep_windows", "sweep_shares")
_FORMATS = ("png", "svg")


def has_truth(cell: Listed) -> bool:
    """A label image beside the spread, or a result that a person has reviewed."""
    return bool((cell.summary and cell.summary.review.reviewed) or _truth_beside(cell))


def run_study(study: Study, cells: Sequence[Listed], out: Path, progress: Progress = silent) -> list[str]:
    """Add the `cells` to the `study` and write it. Gives a message for each cell that could not be used."""
    messages = []
    out.mkdir(parents=True, exist_ok=True)  # rather fail now than after an hour
    for done, (name, cell) in enumerate(by_name(cells).items()):

        def advance(share: float, _: str, done: int = done, name: str = name) -> None:
            progress((done + share) / len(cells), f"Studying {name}")

        try:
            study.add(name, *_with_truth(cell), advance)
        except InputError as error:
            messages.append(str(error))
    if not study.cells:
        raise InputError(
            "\n".join(messages) or "No spread has a truth: a label image beside it, or a reviewed result."
        )
    progress(1, "Drawing the figures")
    write_study(study, out)
    return messages


def write_study(study: Study, out: Path) -> None:
    swept = [cell.sweeps for cell in study.cells if cell.sweeps]
    drawn = {"box_plot": figures.box_plot(study), "side_by_side": figures.side_by_side(study)}
    if swept:
        drawn |= dict(zip(_SWEEPS, (figures.window_plot(swept), figures.share_plot(swept)), strict=True))
    with replacing(out) as draft, rc_context({"svg.fonttype": "none"}):
        _write_tables(study, draft)
        if swept:
            _write_sweeps(swept, draft)
        for name, figure in drawn.items():
            for form in _FORMATS:
                figure.savefig(draft / f"{name}.{form}", dpi=200)
        shared = settings_record(study.settings)
        told = {
            "product_version": __version__,
            **{key: shared[key] for key in ("paper", "samples", "prune", "seed", "kit")},
        }
        (draft / "study.json").write_text(json.dumps(told, indent=1))
    for name in () if swept else _SWEEPS:
        for form in ("csv", *_FORMATS):
            (out / f"{name}.{form}").unlink(missing_ok=True)


def in_words(study: Study) -> str:
    lines = (
        "{}: {:.1f} ± {:.1f}%".format(title, *mean_and_deviation(own)) for title, own in study.ratios.items()
    )
    return "\n".join([*(line.replace(" ± nan", "") for line in lines), f"Cells: {len(study.cells)}."])


def _truth_beside(cell: Listed) -> Path | None:
    if cell.source:
        return truth_file(cell.source)
    with suppress(InputError):  # it is named when the cell is read
        if cell.summary and (record := read_record(cell.folder))["sources"]:
            return truth_file(locate_source(cell.folder, record))
    return None


def _with_truth(cell: Listed) -> tuple[Spread, Labels]:
    if file := _truth_beside(cell):
        return read_source(cell.source) if cell.source else cell.read().spread, read_labels(file)
    result = cell.read()
    return result.spread, result.labels


def _write_tables(study: Study, folder: Path) -> None:
    ratios, cells = study.ratios, study.cells

    def by_cell(name: str, rows: list[list[float]]) -> None:
        summary = np.transpose([mean_and_deviation(own) for own in np.transpose(rows)]).tolist()
        names = [*(cell.name for cell in cells), "mean", "standard deviation"]
        _write(
            folder / name,
            ["cell", *ratios],
            ([n, *row] for n, row in zip(names, rows + summary, strict=True)),
        )

    by_cell("cells.csv", np.transpose(list(ratios.values())).tolist())
    by_cell("seconds.csv", [cell.seconds for cell in cells])
    classes = dict.fromkeys(name for cell in cells for name in cell.by_class[0])
    rows: list[list[Cell]] = [
        [
            name,
            *(
                100 * mean_and_deviation([c.by_class[i].get(name, np.nan) for c in cells])[0]
                for i in range(len(ratios))
            ),
        ]
        for name in classes
    ]
    _write(folder / "classes.csv", ["class", *ratios], rows)
    overall: list[Cell] = ["all", "", None, anova(*ratios.values())]
    _write(
        folder / "tests.csv", [f.name for f in fields(Contrast)], [*map(astuple, contrasts(ratios)), overall]
    )


def _write_sweeps(swept: list[sweeps.Sweeps], folder: Path) -> None:
    windows, shares = (
        100 * np.array([getattr(own, name) for own in swept]) for name in ("windows", "shares")
    )
    atoms = np.mean([own.atoms for own in swept], axis=0).round().astype(int).tolist()
    _write(
        folder / f"{_SWEEPS[0]}.csv",
        ["sparsity", "window_pixels", "mean", "standard deviation"],
        (
            [sparsity, side**2, *mean_and_deviation(windows[:, row, column])]
            for row, sparsity in enumerate(sweeps.SPARSITIES)
            for column, side in enumerate(sweeps.WINDOWS)
        ),
    )
    _write(
        folder / f"{_SWEEPS[1]}.csv",
        ["solver", "share", "atoms", "mean", "standard deviation"],
        (
            [solver, share, atoms[column], *mean_and_deviation(shares[:, row, column])]
            for row, solver in enumerate(sweeps.SHARE_SOLVERS)
            for column, share in enumerate(sweeps.SHARES)
        ),
    )


def _write(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    def rounded(value: Cell) -> Cell:
        return value if not isinstance(value, float) else None if np.isnan(value) else float(f"{value:.4g}")

    write_table(path, columns, (list(map(rounded, row)) for row in rows))
