"""Score the six solvers with the papers' pipeline on the normal cells of the ADIR database.

    python -m benchmarks.published_accuracy ADIR_FOLDER [--seed N] [--no-pruning]

It exits with 1 if a solver misses its published mean on the Vysis cells, or SOMP does not beat OMP.
"""

import argparse
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from skimage.segmentation import expand_labels
from sklearn.metrics import roc_auc_score

from napari_mfish.sparse import SOLVERS, Classification, classify_pixels, train_dictionary
from napari_mfish.spread.published import dapi_mask, normalise
from napari_mfish.spread.training import classes_only, draw_training
from training.adir import Traced

PUBLISHED = {"homotopy": 73.8, "lars": 67.2, "omp": 67.2, "somp": 76.7, "fcm": 67.9, "afcm": 69.4}
KITS = {"V": "Vysis", "A": "ASI", "P": "PSI"}
SAMPLES = 20
EDGE_TOLERANCE = 3  # px; the truth's outlines are drawn more or less generously from cell to cell


@dataclass(frozen=True)
class Cell:
    """A spread as the papers prepare it, with its truth and training pixels."""

    features: np.ndarray
    mask: np.ndarray
    truth: np.ndarray
    samples: np.ndarray
    classes: np.ndarray


def prepare(truth_file: Path, seed: int) -> Cell:
    traced = Traced(truth_file)
    dapi, paints, truth = traced.spread.dapi, traced.spread.paints, classes_only(traced.truth)
    mask = dapi_mask(dapi)
    features = normalise(paints, mask)
    drawn = draw_training(truth, SAMPLES, seed)
    return Cell(features, mask, truth, features[:, drawn > 0].T, drawn[drawn > 0])


def scores(cell: Cell, result: Classification) -> tuple[float, float, float]:
    """The share right with the edge tolerance and without, and the confidence's area under the ROC curve."""
    known = cell.truth > 0
    right = result.labels == cell.truth
    tolerant = expand_labels(result.labels, EDGE_TOLERANCE) == cell.truth
    judged = known & cell.mask
    return (
        tolerant[known].mean(),
        right[known].mean(),
        roc_auc_score(right[judged], result.confidence[judged]),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="folder of ADIR case folders")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-pruning", action="store_true", help="keep every training pixel")
    args = parser.parse_args()
    truth_files = sorted(args.folder.glob("*__X[XY]/[VAP]*K.tif"))
    if not any(file.name[0] == "V" for file in truth_files):
        parser.error(f"there is no normal Vysis cell with a truth under {args.folder}")

    table = defaultdict(list)
    for truth_file in truth_files:
        cell = prepare(truth_file, args.seed)
        for solver in SOLVERS:
            kept = (
                slice(None)
                if args.no_pruning
                else train_dictionary(cell.samples, cell.classes, solver=solver)
            )
            result = classify_pixels(
                cell.features, cell.mask, cell.samples[kept], cell.classes[kept], solver=solver
            )
            table[KITS[truth_file.name[0]], solver].append(scores(cell, result))

    means = {key: 100 * np.mean(rows, axis=0) for key, rows in table.items()}
    print(
        f"{'kit':6}{'solver':9}{'cells':>6}{'pixels':>8}{'strict':>8}{'published':>10}{'confidence AUC':>16}"
    )
    for (kit, solver), (pixels, strict, area) in means.items():
        cells = len(table[kit, solver])
        print(
            f"{kit:6}{solver:9}{cells:6}{pixels:8.1f}{strict:8.1f}{PUBLISHED[solver]:10.1f}{area / 100:16.2f}"
        )
    vysis = {solver: means["Vysis", solver][0] for solver in SOLVERS}
    return int(any(vysis[solver] < PUBLISHED[solver] for solver in SOLVERS) or vysis["somp"] <= vysis["omp"])


if __name__ == "__main__":
    raise SystemExit(main())
