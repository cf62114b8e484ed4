"""Solvers over many cells that have a truth."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from napari_mfish.comparison.entrants import Entrant
from napari_mfish.comparison.scores import Confusion, correct_ratio, judged_pixels
from napari_mfish.comparison.sweeps import Sweeps, sweep
from napari_mfish.comparison.trial import run_trial
from napari_mfish.errors import InputError
from napari_mfish.runtime import Progress, silent, within
from napari_mfish.settings import Settings
from napari_mfish.spread.spread import Spread
from napari_mfish.spread.steps import Steps
from napari_mfish.spread.training import Labels, draw_training


@dataclass(frozen=True, eq=False)
class StudiedCell:
    """Each list has an entry for each entrant."""

    name: str
    ratios: list[float]
    seconds: list[float]
    by_class: list[dict[str, float]]
    sweeps: Sweeps | None


@dataclass(eq=False)
class Study:
    """`example` is the first cell's truth and each entrant's labels."""

    entrants: Sequence[Entrant]
    settings: Settings
    with_sweeps: bool = False
    cells: list[StudiedCell] = field(default_factory=list)
    example: list[Labels] = field(default_factory=list)

    @property
    def ratios(self) -> dict[str, list[float]]:
        """By entrant, each cell's in per cent."""
        return {e.title: [100 * cell.ratios[i] for cell in self.cells] for i, e in enumerate(self.entrants)}

    def add(self, name: str, spread: Spread, truth: Labels, progress: Progress = silent) -> None:
        """Train on pixels drawn from the `truth`, and score on the rest of it."""
        with spread.named_in_errors():
            training = draw_training(truth, self.settings.samples, self.settings.seed)
            steps = Steps(spread, self.settings, training=training)
            if not (judged := judged_pixels(truth, training)).any():
                raise InputError("its truth has no pixels left to score, once the training pixels are drawn.")
        split = 0.1 if self.with_sweeps else 1
        outputs = run_trial(steps, self.entrants, within(progress, 0, split))
        names = [kind.name for kind in steps.species]
        by_class = (Confusion.of(output.labels, truth, judged, steps.species).by_class for output in outputs)
        cell = StudiedCell(
            name,
            [correct_ratio(output.labels, truth, leave_out=training) for output in outputs],
            [output.seconds for output in outputs],
            [dict(zip(names, np.asarray(ratios).tolist(), strict=True)) for ratios in by_class],
            sweep(steps, truth, within(progress, split, 1)) if self.with_sweeps else None,
        )
        self.cells.append(cell)
        self.example = self.example or [truth, *(output.labels for output in outputs)]
