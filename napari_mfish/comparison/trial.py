"""Several solvers on one spread, with the same mask and the same training pixels."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from napari_mfish.comparison.entrants import Entrant
from napari_mfish.runtime import Progress, silent
from napari_mfish.settings import MIXTURE
from napari_mfish.sparse import classify_pixels
from napari_mfish.sparse.dictionary import Dictionary
from napari_mfish.sparse.explain import Explanation, explain_pixel
from napari_mfish.spread.solving import Solved
from napari_mfish.spread.steps import Steps
from napari_mfish.spread.training import Labels


@dataclass(frozen=True, eq=False)
class Output:
    """One entrant's labels, before any tidying. `seconds` covers pruning and classifying."""

    entrant: Entrant
    steps: Steps
    solved: Solved
    labels: Labels
    seconds: float


@dataclass(frozen=True, eq=False)
class Account:
    """An `Explanation` in the spread's terms. `classes` and `atom_classes` are labels."""

    values: NDArray[np.float32]
    label: int
    classes: Labels
    atom_classes: Labels
    explanation: Explanation


def run_trial(steps: Steps, entrants: Sequence[Entrant], progress: Progress = silent) -> list[Output]:
    outputs = []
    with steps.spread.named_in_errors():
        problem = steps.problem  # shared by all, and timed for none
        for done, entrant in enumerate(entrants):
            progress(done / len(entrants), f"Running {entrant.title}")
            own = steps.using(entrant.settings(steps.settings))
            if entrant.solver != MIXTURE:  # so that compiling is not timed either
                corner = problem.features[:, :1, :1]
                classify_pixels(
                    corner, [[1]], problem.samples[:1], [0], solver=entrant.solver, window=own.settings.window
                )
            start = time.perf_counter()
            solved = own.solve()
            seconds = time.perf_counter() - start
            outputs.append(Output(entrant, own, solved, own.image(own.labels_of(solved.kinds)), seconds))
    return outputs


def account_for(output: Output, point: tuple[int, int]) -> Account | None:
    """For the pixel at (y, x) in the spread; None outside the mask."""
    steps, settings, problem = output.steps, output.steps.settings, output.steps.problem
    if not (
        0 <= point[0] < steps.spread.shape[0] and 0 <= point[1] < steps.spread.shape[1] and steps.mask[point]
    ):
        return None
    row = int(steps.image(np.arange(len(output.solved.kinds)))[point])
    y, x = np.argwhere(problem.mask)[row].tolist()
    label, kept = int(output.labels[point]), output.solved.kept
    if output.entrant.solver == MIXTURE:
        distances = np.sqrt(np.maximum(-output.solved.evidence[row].astype(float), 0))
        explanation = Explanation(distances, np.empty(0, np.intp), np.empty(0))
        classes = steps.labels_of(np.arange(len(distances)))
        return Account(steps.pixels.colours[row], label, classes, classes[:0], explanation)
    dictionary = Dictionary.of(problem.samples[kept], labels := steps.labels_of(problem.kinds[kept]))
    explanation = explain_pixel(
        problem.features,
        problem.mask,
        dictionary,
        (y, x),
        solver=settings.solver_name,
        sparsity=settings.sparsity,
        window=settings.window,
    )
    return Account(problem.features[:, y, x], label, np.unique(labels), labels, explanation)
