"""Simulated M-FISH spreads, with their truth."""

from napari_mfish.samples.spread.breakpoints import Blueprint, Piece
from napari_mfish.samples.spread.conditions import IDEAL, Conditions
from napari_mfish.samples.spread.simulation import Simulation, built_in_sample, simulate_spread
from napari_mfish.samples.spread.truth import Segment, TrueChromosome

__all__ = [
    "IDEAL",
    "Blueprint",
    "Conditions",
    "Piece",
    "Segment",
    "Simulation",
    "TrueChromosome",
    "built_in_sample",
    "simulate_spread",
]
