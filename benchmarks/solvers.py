"""Time `classify_pixels` against SPAMS on a real spread, and measure its memory and its start-up.

    python -m benchmarks.solvers ADIR_FOLDER [--threads N]

It needs the `benchmark` extra and a Unix, and exits with 1 if a target is missed.
"""

import argparse
import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import spams
from numpy.lib.stride_tricks import sliding_window_view

from benchmarks.published_accuracy import Cell, prepare
from napari_mfish.runtime import limit_threads, thread_count
from napari_mfish.sparse import SOLVERS, classify_pixels
from napari_mfish.sparse.arrays import unit_rows
from napari_mfish.sparse.solvers import CODERS

SPREAD = "V13__XY/V1301XYK.tif"
LEAST_SPEED_UP = 5
MOST_WINDOW_COST = 1.5
MOST_GIGABYTES = 1.5
LARGE_SIDE = 2048
LEAST_ROUNDS = 5
LEAST_SECONDS = 6


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def best_times(*calls: Callable[[], object]) -> list[float]:
    """Each call's least time. They take turns, so that a busy machine slows them alike."""
    rounds = []
    while len(rounds) < LEAST_ROUNDS or np.sum(rounds) < LEAST_SECONDS:
        rounds.append([seconds(call) for call in calls])
    return list(np.min(rounds, axis=0))


def classifier(cell: Cell, solver: str, window: int = 3) -> Callable[[], object]:
    return partial(
        classify_pixels, cell.features, cell.mask, cell.samples, cell.classes, solver=solver, window=window
    )


def spams_coders(cell: Cell, threads: int) -> dict[str, Callable[[], object]]:
    """SPAMS's coding alone, on signals laid out beforehand, in float32, its faster type."""
    atoms = np.asfortranarray(unit_rows(cell.samples).T, np.float32)
    pixels = np.asfortranarray(cell.features[:, cell.mask])
    padded = np.pad(cell.features * cell.mask, ((0, 0), (1, 1), (1, 1)))
    windows = sliding_window_view(padded, (3, 3), axis=(1, 2))[:, cell.mask].reshape(len(padded), -1)
    starts = np.arange(0, windows.shape[1], 9, dtype=np.int32)
    lasso = partial(spams.lasso, pixels, D=atoms, lambda1=1e-6, numThreads=threads)
    return {
        "homotopy": lasso,
        "lars": lasso,
        # Without `eps`, the float32 OMP stops after about two atoms, at a point that differs between calls.
        "omp": partial(spams.omp, pixels, atoms, L=5, eps=0.0, numThreads=threads),
        "somp": partial(
            spams.somp, np.asfortranarray(windows), atoms, starts, L=1, eps=0.0, numThreads=threads
        ),
    }


def first_call_seconds(cell: Cell, solver: str) -> float:
    return seconds(classifier(cell, solver))


def peak_gigabytes(cell: Cell) -> float:
    """The whole process's peak, over all solvers on the spread tiled to a large image."""
    ys, xs = np.ix_(*(np.arange(LARGE_SIDE) % side for side in cell.mask.shape))
    for solver in SOLVERS:
        classify_pixels(
            cell.features[:, ys, xs], cell.mask[ys, xs], cell.samples, cell.classes, solver=solver
        )
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e9 if sys.platform == "darwin" else 1e9 / 1024
    )


def in_new_process(function: Callable[..., float], *arguments: object) -> float:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="folder of ADIR case folders")
    parser.add_argument("--threads", type=int, default=thread_count())
    args = parser.parse_args()
    cell = prepare(args.folder / SPREAD, seed=0)
    print(f"{cell.mask.sum()} pixels, dictionary {cell.samples.T.shape}, {args.threads} threads")

    met = []
    with limit_threads(args.threads):
        for solver, peer in spams_coders(cell, args.threads).items():
            ours, theirs = best_times(classifier(cell, solver), peer)
            print(f"{solver:9}{1e3 * ours:6.0f} ms, SPAMS {1e3 * theirs:5.0f} ms: ratio {theirs / ours:.1f}")
            met.append(theirs / ours >= LEAST_SPEED_UP)
        small, large = best_times(classifier(cell, "somp"), classifier(cell, "somp", 13))
    print(f"SOMP at 13 x 13 costs {large / small:.2f} times 3 x 3")
    gigabytes = in_new_process(peak_gigabytes, cell)
    print(f"{LARGE_SIDE} x {LARGE_SIDE} pixels: {gigabytes:.2f} GB at the peak")

    for solver in CODERS:
        with tempfile.TemporaryDirectory() as cache:
            os.environ["NUMBA_CACHE_DIR"] = cache
            cold, cached = (in_new_process(first_call_seconds, cell, solver) for _ in range(2))
        print(f"{solver:9}first call {cold:.1f} s with an empty cache, {cached:.1f} s in the next run")
    return int(not all(met) or large / small > MOST_WINDOW_COST or gigabytes > MOST_GIGABYTES)


if __name__ == "__main__":
    raise SystemExit(main())
