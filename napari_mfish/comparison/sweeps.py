"""The SOMP paper's sweeps on one cell: sparsity by window, and the share of pixels that is trained on."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from napari_mfish.comparison.scores import correct_ratio
from napari_mfish.runtime import Progress, silent
from napari_mfish.sparse import classify_pixels, train_dictionary
from napari_mfish.spread.solving import Problem
from napari_mfish.spread.steps import Steps
from napari_mfish.spread.training import Labels, draw_share

SPARSITIES = tuple(range(1, 11))
WINDOWS = tuple(range(1, 14, 2))  # sides, for 1 to 169 pixels
SHARES = (1, 3, 5, 10, 15, 20, 25, 30, 35, 40, 50)  # per cent
SHARE_SOLVERS = ("homotopy", "somp")


@dataclass(frozen=True, eq=False)
class Sweeps:
    """Correct-classification ratios, and the size of each share's dictionary."""

    windows: NDArray[np.float64]  # (sparsity, window)
    shares: NDArray[np.float64]  # (solver, share)
    atoms: NDArray[np.intp]


def sweep(steps: Steps, truth: Labels, progress: Progress = silent) -> Sweeps:
    """The shares' dictionaries are not pruned: that would leave at most one atom a class and channel."""
    problem, windows, shares, atoms = steps.problem, [], [], []

    def ratio(
        own: Problem, training: Labels, solver: str, sparsity: int | None = None, window: int = 3
    ) -> float:
        found = classify_pixels(
            own.features,
            own.mask,
            own.samples,
            steps.labels_of(own.kinds),
            solver=solver,
            sparsity=sparsity,
            window=window,
            progress=lambda *_: progress(done, "Sweeping"),
        )
        return correct_ratio(steps.image(found.labels[own.mask].astype(np.uint8)), truth, leave_out=training)

    done = 0.0
    # More atoms than channels are never independent, so every higher sparsity gives the same.
    for sparsity in SPARSITIES[: len(problem.features)]:
        kept = np.ones(len(problem.kinds), bool)
        if steps.settings.prune:
            kept = train_dictionary(problem.samples, problem.kinds, solver="somp", sparsity=sparsity)
        pruned = replace(problem, samples=problem.samples[kept], kinds=problem.kinds[kept])
        windows.append([ratio(pruned, steps.training, "somp", sparsity, window) for window in WINDOWS])
    windows += windows[-1:] * (len(SPARSITIES) - len(windows))
    for share in SHARES:
        training = draw_share(truth, share / 100, steps.settings.seed)
        own = steps.problem_with(training)
        shares.append([ratio(own, training, solver) for solver in SHARE_SOLVERS])
        atoms.append(len(own.kinds))
        done += share / sum(SHARES)
    return Sweeps(np.array(windows), np.transpose(shares), np.array(atoms))
