"""Fit the network: python -m training.spread_network ADIR OUT [--without FOLD] [--start FILE] [--steps N]"""

import argparse
from collections import Counter
from pathlib import Path

import torch

from training.adir import FOLDS, traced_spreads

from .batches import Batches
from .examples import real_example, simulated_example
from .fit import fit
from .model import SpreadNetwork, export

SIMULATED_SHARE = 0.2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adir", type=Path)
    parser.add_argument("out", type=Path, help="folder for network.onnx, and network.pt to go on from")
    parser.add_argument("--without", type=int, choices=range(len(FOLDS)), help="leave out this fold's slides")
    parser.add_argument("--start", type=Path, help="a network.pt to go on from")
    parser.add_argument("--steps", type=int, default=8000)
    parser.add_argument("--batch", type=int, default=12)
    parser.add_argument("--simulated", type=int, default=64, help="how many simulated spreads to add")
    options = parser.parse_args()

    real = [one for one in traced_spreads(options.adir) if one.fold != options.without]
    examples = list(map(real_example, real))
    examples += map(simulated_example, range(10_000, 10_000 + options.simulated))
    # A slide with many cells counts for more than one with few, but not in proportion.
    cells = Counter(one.slide for one in real)
    weights = [cells[one.slide] ** -0.5 for one in real]
    weights += [
        sum(weights) * SIMULATED_SHARE / (1 - SIMULATED_SHARE) / options.simulated
    ] * options.simulated

    torch.manual_seed(0)
    with torch.device("cuda" if torch.cuda.is_available() else "cpu"):
        network = SpreadNetwork()
        if options.start:
            network.load_state_dict(torch.load(options.start, weights_only=True))
        fit(network, Batches(examples, weights), steps=options.steps, batch_size=options.batch)
    options.out.mkdir(parents=True, exist_ok=True)
    torch.save(network.state_dict(), options.out / "network.pt")
    export(network, options.out / "network.onnx")


main()
