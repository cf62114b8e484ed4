"""The picture of why a solver gave one pixel its class."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec
from matplotlib.patches import Rectangle

from napari_mfish.comparison.trial import Account, Output
from napari_mfish.spread.fluors import fluor_colours, short_name
from napari_mfish.spread.genome import class_names
from napari_mfish.spread.palette import PSEUDOCOLOURS, Picture

_INK, _SMALL = "#e1e1e1", 7
_DPI = 100


def atoms_in_words(account: Account, names: dict[int, str]) -> str:
    """Each chosen atom as its coefficient times its class, with its place in the dictionary."""
    chosen = sorted(
        zip(account.explanation.atoms, account.explanation.coefficients, strict=True),
        key=lambda c: -abs(c[1]),
    )
    return "  ".join(
        f"{weight:+.2f}×{names[account.atom_classes[atom]]} (#{atom + 1})" for atom, weight in chosen
    )


def draw_account(output: Output, account: Account, width: int, height: int, zoom: float = 1) -> Picture:
    """The pixel's values, each class's residual, and the solver's path or window."""
    figure = Figure((width / _DPI, height / _DPI), dpi=zoom * _DPI, facecolor="black")
    explanation, fluors = account.explanation, output.steps.spread.fluors
    names = class_names(output.steps.species)
    grid = figure.add_gridspec(
        3, 1, height_ratios=(1, 1.3, 2), left=0.11, right=0.93, top=0.95, bottom=0.06, hspace=0.62
    )

    values = _axes(figure, grid[0], "The pixel's channels")
    bars = values.bar(range(len(fluors)), account.values, color=fluor_colours(fluors))
    values.bar_label(bars, fmt="%.2f", color=_INK, fontsize=_SMALL)
    values.set_xticks(range(len(fluors)), map(short_name, fluors), parse_math=False)
    values.set_ylim(min(account.values.min(), 0), 1.45 * max(account.values.max(), 1))

    what = "Distance to each class" if explanation.sci is None else "Residual of each class"
    residuals = _axes(figure, grid[1], f"{what}: the least wins")
    residuals.bar(
        range(len(account.classes)), explanation.residuals, color=PSEUDOCOLOURS[account.classes] / 255
    )
    residuals.set_xticks(range(len(account.classes)), [names[label] for label in account.classes], fontsize=5)
    residuals.margins(x=0.01)

    if explanation.path is not None:
        path = _axes(figure, grid[2], "Each atom's coefficient at each knot of the path")
        for atom, line in explanation.path.items():
            label = account.atom_classes[atom]
            path.plot(line, ".-", color=PSEUDOCOLOURS[label] / 255, linewidth=1)
            if line[-1]:
                path.annotate(
                    f" {names[label]}", (len(line) - 1, line[-1]), color=_INK, fontsize=_SMALL, va="center"
                )
        path.locator_params(axis="x", integer=True)
    elif explanation.window is not None:
        window, side = (
            _axes(figure, grid[2], "The window in each channel; blue is outside the mask"),
            len(explanation.window[0]),
        )
        shown = np.where(
            np.isnan(explanation.window[..., None]), [0.1, 0.2, 0.5], explanation.window.clip(0, 1)[..., None]
        )
        window.imshow(np.hstack([np.pad(plane, ((0, 0), (0, 1), (0, 0))) for plane in shown])[:, :-1])
        window.set_xticks(
            np.arange(len(fluors)) * (side + 1) + side // 2, map(short_name, fluors), parse_math=False
        )
        window.set_yticks([])
        for place, colour in enumerate(fluor_colours(fluors)):
            window.add_patch(
                Rectangle((place * (side + 1) - 0.5, -0.5), side, side, fill=False, color=colour)
            )
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.array(canvas.buffer_rgba())


def _axes(figure: Figure, place: SubplotSpec, title: str) -> Axes:
    axes = figure.add_subplot(place, facecolor="black")
    axes.set_title(title, color=_INK, fontsize=_SMALL + 1, pad=2)
    axes.tick_params(colors=_INK, labelsize=_SMALL, length=2, pad=1)
    axes.spines[:].set_visible(False)
    return axes
