"""Score the six solvers with the papers' pipeline on the normal cells of the ADIR database.

    python benchmarks/published_accuracy.py ADIR_FOLDER [--seed N] [--no-pruning]

It exits with 1 if a solver misses its published mean on the Vysis cells, or SOMP does not beat OMP.
"""

import argparse
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tifffile
from scipy import ndimage
from skimage.segmentation import expand_labels
from sklearn.metrics import roc_auc_score

from napari_mfish.sparse import SOLVERS, Classification, classify_pixels, train_dictionary
from napari_mfish.spread.published import dapi_mask, normalise

PUBLISHED = {"homotopy": 73.8, "lars": 67.2, "omp": 67.2, "somp": 76.7, "fcm": 67.9, "afcm": 69.4}
KITS = {"V": "Vysis", "A": "ASI", "P": "PSI"}
PAINT_LETTERS = {"V": "AGYRF", "A": "GOTC5", "P": "EI36C"}
SAMPLES = 20
OVERLAP = 255
EDGE_TOLERANCE = 3  # px; the truth's outlines are drawn more or less generously from cell to cell
LARGEST_SHIFT = 8  # px


@dataclass(frozen=True)
class Cell:
    """A spread as the papers prepare it, with its truth and training pixels."""

    features: np.ndarray
    mask: np.ndarray
    truth: np.ndarray
    samples: np.ndarray
    classes: np.ndarray


def read_planes(truth_file: Path) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """DAPI, the paints and the truth."""
    letters = "D" + PAINT_LETTERS[truth_file.name[0]] + "K"
    dapi, *paints, truth = (tifffile.imread(truth_file.with_stem(truth_file.stem[:-1] + c)) for c in letters)
    return dapi, np.stack(paints), truth


def in_dapi_frame(truth: np.ndarray, dapi: np.ndarray) -> np.ndarray:
    """A few truths were traced on another plane, some pixels away from DAPI."""
    a, b = (np.fft.rfft2(ndimage.gaussian_laplace(image.astype("f4"), 2)) for image in (dapi, truth > 0))
    shifts = np.arange(-LARGEST_SHIFT, LARGEST_SHIFT + 1)
    match = np.fft.irfft2(a * b.conj(), s=truth.shape)[np.ix_(shifts, shifts)]
    return ndimage.shift(truth, shifts[list(np.unravel_index(match.argmax(), match.shape))], order=0)


def prepare(truth_file: Path, seed: int) -> Cell:
    dapi, paints, truth = read_planes(truth_file)
    truth = in_dapi_frame(truth, dapi)
    truth[truth == OVERLAP] = 0
    mask = dapi_mask(dapi)
    features = normalise(paints, mask)
    rng, known = np.random.default_rng(seed), truth[mask]
    drawn = np.concatenate([rng.permutation(np.flatnonzero(known == k))[:SAMPLES] for k in range(1, 25)])
    return Cell(features, mask, truth, features[:, mask].T[drawn], known[drawn])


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
