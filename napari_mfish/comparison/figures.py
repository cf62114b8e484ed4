"""A study's figures."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from napari_mfish.comparison.study import Study
from napari_mfish.comparison.sweeps import SHARE_SOLVERS, SHARES, SPARSITIES, WINDOWS, Sweeps
from napari_mfish.settings import solver_title
from napari_mfish.spread.palette import PSEUDOCOLOURS
from napari_mfish.words import counted


def box_plot(study: Study) -> Figure:
    """The whiskers reach the least and the greatest, as in the papers."""
    ratios = study.ratios
    figure, axes = _ratio_axes(len(study.cells), width=max(4, 1 + 0.85 * len(ratios)))
    axes.boxplot(list(ratios.values()), whis=(0, 100), medianprops={"color": "black"})
    axes.set_xticks(range(1, len(ratios) + 1), [title.replace(" ", "\n") for title in ratios])
    for place, own in enumerate(ratios.values(), 1):
        axes.plot(place + np.linspace(-0.12, 0.12, len(own)), own, ".", color="tab:blue", alpha=0.5)
    return figure


def side_by_side(study: Study) -> Figure:
    cell, truth = study.cells[0], study.example[0]
    titles = ["Truth", *(f"{e.title}, {r:.1%}" for e, r in zip(study.entrants, cell.ratios, strict=True))]
    inside = np.argwhere(truth)
    box = tuple(map(slice, np.maximum(inside.min(axis=0) - 8, 0), inside.max(axis=0) + 8))
    columns, (height, width) = min(len(titles), 4), truth[box].shape
    rows = -(-len(titles) // columns)
    figure = Figure(
        (2.6 * columns, rows * (2.6 * np.clip(height / width, 0.4, 2) + 0.3) + 0.3), layout="constrained"
    )
    for place, (title, labels) in enumerate(zip(titles, study.example, strict=True), 1):
        axes = figure.add_subplot(rows, columns, place, title=title)
        axes.imshow(PSEUDOCOLOURS[labels[box]], interpolation="none")
        axes.set_axis_off()
    figure.suptitle(cell.name, parse_math=False)
    return figure


def window_plot(sweeps: list[Sweeps]) -> Figure:
    figure, axes = _ratio_axes(len(sweeps))
    means = 100 * np.mean([own.windows for own in sweeps], axis=0)
    distinct = next((k for k in range(1, len(means)) if (means[k:] == means[k - 1]).all()), len(means))
    for sparsity, line in zip(SPARSITIES[:distinct], means, strict=False):
        label = f"{sparsity} to {SPARSITIES[-1]}" if sparsity == distinct < len(means) else str(sparsity)
        axes.plot(WINDOWS, line, "o-", label=label, color=colormaps["viridis"](0.85 * sparsity / distinct))
    axes.set_xticks(WINDOWS, [str(side**2) for side in WINDOWS])
    axes.set_xlabel("Pixels in SOMP's window")
    figure.legend(title="Sparsity", loc="outside right upper")
    return figure


def share_plot(sweeps: list[Sweeps]) -> Figure:
    figure, axes = _ratio_axes(len(sweeps))
    for solver, line in zip(
        SHARE_SOLVERS, 100 * np.mean([own.shares for own in sweeps], axis=0), strict=True
    ):
        axes.plot(SHARES, line, "o-", label=solver_title(solver))
    axes.set_xlabel("Share of the truth that is trained on (%)")
    axes.legend()
    return figure


def _ratio_axes(cells: int, width: float = 6) -> tuple[Figure, Axes]:
    figure = Figure((width, 4), layout="constrained")
    axes = figure.add_subplot(ylabel="Correct-classification ratio (%)", title=counted(cells, "cell"))
    axes.grid(axis="y", alpha=0.3)
    return figure, axes
