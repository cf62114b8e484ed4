"""Fit the origin network: python -m training.origin_network ADIR NETWORKS

NETWORKS holds a folder 0, 1 and 2 for each fold's first network, so that every spread is read by one that
never saw its slide. Each folder gets an origin network fitted without that fold, and one fitted to all
slides replaces the shipped file.
"""

import argparse
import shutil
from pathlib import Path

import numpy as np

from napari_mfish import Settings
from napari_mfish.spread import fitted
from napari_mfish.spread.steps import Steps
from training.adir import FOLDS, traced_spreads, use_model
from training.simulated import rearranged_spread

from .examples import Example, examples_of
from .fit import fit
from .model import export

SIMULATED = 12  # cells for each fold


def gather(adir: Path, networks: Path, fold: int, rounds: int) -> tuple[list[Example], list[Example]]:
    """The examples from the fold's slides, and simulated ones, which alone have a truth for each segment."""
    shutil.copy(fitted.SHIPPED / fitted.WEIGHTS, model := networks / str(fold))
    use_model(model)
    rng, real, simulated = np.random.default_rng(fold), [], []
    for one in traced_spreads(adir):
        if one.fold == fold and one.fits_its_kit:
            real += examples_of(Steps(one.spread, Settings()), one.truth, one.unsure, rounds, rng)
    for seed in range(SIMULATED):
        spread, truth = rearranged_spread(30_000 + SIMULATED * fold + seed)
        simulated += examples_of(Steps(spread, Settings()), truth, set(), 3, rng)
    return real, simulated


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adir", type=Path)
    parser.add_argument("networks", type=Path)
    parser.add_argument("--rounds", type=int, default=20, help="how often each cell is grafted anew")
    parser.add_argument(
        "--steps", type=int, default=5000, help="with many more, it learns the cells by heart"
    )
    options = parser.parse_args()
    folds = [gather(options.adir, options.networks, fold, options.rounds) for fold in range(len(FOLDS))]
    for without in (*range(len(FOLDS)), None):
        examples = [
            one
            for fold, (real, simulated) in enumerate(folds)
            for one in (simulated if fold == without else real + simulated)
        ]
        folder = fitted.SHIPPED if without is None else options.networks / str(without)
        export(fit(examples, options.steps), folder / fitted.ORIGINS)


if __name__ == "__main__":
    main()
