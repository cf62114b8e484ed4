"""Simulated cells for the fits that need the true origin of every segment."""

import numpy as np
from numpy.typing import NDArray

from napari_mfish import Spread
from napari_mfish.samples.spread import Conditions, simulate_spread


def rearranged_spread(seed: int) -> tuple[Spread, NDArray[np.uint8]]:
    """A noisy one with four random exchanges, and its truth."""
    a, b, c, d, e, f, g, h = np.random.default_rng(seed).permutation(np.arange(1, 23))[:8]
    conditions = Conditions(paint_variation=0.3, noise=1.5, debris=5)
    simulation = simulate_spread(
        None, f"45,XY,t({a};{b}),ins({c};{d}),dic({e};{f}),t({g};{h})", seed=seed, conditions=conditions
    )
    return simulation.spread, simulation.truth
