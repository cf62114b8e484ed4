"""Running a solver on the training pixels."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from napari_mfish import sparse
from napari_mfish.runtime import Progress, within
from napari_mfish.settings import Settings
from napari_mfish.spread.kit import Kit
from napari_mfish.spread.mixture import Evidence, adapt_centres, colour_evidence, evening
from napari_mfish.spread.pixels import Pixels

_SAMPLES_PER_CHROMOSOME = 10  # so many training pixels weigh as much as one whole chromosome
_RULED_OUT = 9.0  # a colour that no pixel comes near


@dataclass(frozen=True, eq=False)
class Problem:
    """What the papers' solvers are given. `kinds` are the samples' classes, counted from 0."""

    features: NDArray[np.float32]
    mask: NDArray[np.bool_]
    samples: NDArray[np.float32]
    kinds: NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Solved:
    """A class and a confidence for each pixel of the mask, and which training pixels were used."""

    kinds: NDArray[np.intp]
    confidence: NDArray[np.float32]
    kept: NDArray[np.bool_]
    evidence: Evidence


def solve_mixture(
    pixels: Pixels, samples: NDArray[np.float32], kinds: NDArray[np.intp], classes: int, kit: Kit | None
) -> Solved:
    """Give each pixel the class of nearest colour, between the kit's and that of the class's `samples`."""
    members = np.eye(classes)[kinds]
    counts = members.sum(axis=0)
    seen = members.T @ samples / np.maximum(counts, 1)[:, None]
    if kit is None:
        centres = np.where(counts[:, None] > 0, seen, _RULED_OUT)
    else:
        centres = adapt_centres(kit.colours, seen, np.minimum(counts / _SAMPLES_PER_CHROMOSOME, 2))
        # Training pixels that plainly contradict the kit are the user's word that the kit is wrong there.
        contradicted = (counts > 0) & (np.square(seen - kit.colours).sum(axis=1) > 0.8)
        centres[contradicted] = seen[contradicted]
    even = evening(samples - seen[kinds]).astype(np.float32)
    evidence = colour_evidence(pixels.colours @ even, centres @ even)
    runner_up, best = np.partition(evidence, -2, axis=1)[:, -2:].T
    confidence = 1 - np.sqrt(np.clip(best / np.minimum(runner_up, -1e-9), 0, 1))
    return Solved(evidence.argmax(axis=1), confidence, np.ones(len(kinds), bool), evidence)


def solve_sparse(
    problem: Problem,
    classes: int,
    settings: Settings,
    progress: Progress,
) -> Solved:
    """Run one of the papers' solvers. Its evidence is a vote for one class, as strong as it is sure."""
    solver, sparsity = settings.solver_name, settings.sparsity
    mask, samples, kinds = problem.mask, problem.samples, problem.kinds
    kept = np.ones(len(kinds), bool)
    if settings.prune:
        kept = sparse.train_dictionary(
            samples, kinds, solver=solver, sparsity=sparsity, progress=within(progress, 0, 0.3)
        )
    found = sparse.classify_pixels(
        problem.features,
        mask,
        samples[kept],
        kinds[kept],
        solver=solver,
        sparsity=sparsity,
        window=settings.window,
        progress=within(progress, 0.3, 1),
    )
    votes, confidence = found.labels[mask].astype(np.intp), found.confidence[mask]
    evidence = (np.eye(classes, dtype=np.float32) - 1)[votes] * (0.7 + confidence[:, None])
    evidence[:, np.bincount(kinds, minlength=classes) == 0] = -_RULED_OUT
    return Solved(votes, confidence, kept, evidence)
