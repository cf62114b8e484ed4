"""The figures of docs/accuracy.md that need a simulated truth: python -m benchmarks.simulated [--seeds N]"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from skimage.segmentation import expand_labels

from napari_mfish import Settings, analyse
from napari_mfish.comparison.scores import correct_ratio
from napari_mfish.samples.spread import Piece, simulate_spread
from napari_mfish.spread.genome import OVERLAP
from napari_mfish.spread.kit import Kit
from napari_mfish.spread.kit_table import write_kit

KARYOTYPES = (
    *("46,XX", "47,XY,+21", "45,XX,-7", "45,X", "47,XXY", "46,XY,t(9;22)", "46,XY,der(9)t(9;22)"),
    *("47,XY,+der(22)t(9;22)", "46,XX,ins(11;8)", "45,XX,dic(7;9)", "46,X,t(X;4)", "47,XX,+r(9)"),
    *("46,XX,del(5)", "47,XX,+mar", "70,XXY,+8"),
)


def new_kit_pixels(classes: int, paints: int, seed: int) -> float:
    """The scorer's `pixels` for a random kit that is known by its on/off table alone."""
    codes = (np.arange(1, 2**paints)[:, None] >> np.arange(paints)) & 1
    codes = np.random.default_rng(seed).permutation(codes[codes.sum(axis=1) <= 3])[:classes]
    kit = Kit("new", tuple(f"dye {n}" for n in range(paints)), codes)
    simulation = simulate_spread(kit, f"{2 * classes - 2},XY", seed=seed)
    with tempfile.TemporaryDirectory() as folder:
        write_kit(kit, table := Path(folder, "new.csv"))
        labels = analyse(simulation.spread, Settings(kit=str(table))).labels
    return correct_ratio(expand_labels(labels * (labels != OVERLAP), 3), simulation.truth)


def short_segments_kept(seed: int, count: int = 6) -> list[bool]:
    """Whether each of some random segments, one chromosome width long, has mostly its own label."""
    names = np.random.default_rng(seed).permutation([*map(str, range(1, 23))]).tolist()
    derivatives = [
        [Piece(a, 0, 0.85), Piece(b, 0.8, 1, widths=1)]
        for a, b in zip(names[:count], names[-count:], strict=True)
    ]
    simulation = simulate_spread(karyotype=[*names, *names[count:], "X", "Y", *derivatives], seed=seed)
    labels, kept = analyse(simulation.spread).labels, []
    for chromosome in simulation.chromosomes[-count:]:
        label = chromosome.segments[-1].label
        kept.append(
            (labels[chromosome.pixels][simulation.truth[chromosome.pixels] == label] == label).mean() > 0.5
        )
    return kept


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=6)
    count = parser.parse_args().seeds
    for title, classes, paints in (("7 paints", 24, 7), ("mouse", 21, 5)):
        print(
            f"{title}: pixels {np.mean([new_kit_pixels(classes, paints, 100 + n) for n in range(count)]):.1%}"
        )
    kept = [one for n in range(3 * count) for one in short_segments_kept(200 + n)]
    print(f"segments one width long: {sum(kept)} of {len(kept)} kept")
    for row, karyotype in enumerate(KARYOTYPES):
        seeds = range(1000 * (row + 1), 1000 * (row + 1) + count)
        results = [analyse(simulate_spread(karyotype=karyotype, seed=seed).spread) for seed in seeds]
        wrong = [r for r in results if r.iscn.replace("?", "") != karyotype]
        notes = (r.iscn + ("" if r.review_reasons else " (not marked for review)") for r in wrong)
        print(f"{karyotype}: {count - len(wrong)} of {count}", *notes, sep="; ")


if __name__ == "__main__":
    main()
