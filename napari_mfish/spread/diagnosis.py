"""Choosing the kit, and saying plainly when a spread does not fit it."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np

from napari_mfish.errors import InputError
from napari_mfish.spread.kit import Kit
from napari_mfish.spread.pixels import Pixels
from napari_mfish.spread.survey import Survey, survey_cell
from napari_mfish.spread.tune import T

_FEWEST_CHROMOSOMES = 0.4  # of a diploid cell


def recognise_kit(pixels: Pixels, channels: tuple[str, ...], kits: Iterable[Kit]) -> Survey:
    """The survey under the kit that best explains the cell, of those that have these `channels`."""
    possible = [arranged for kit in kits if (arranged := kit.arranged(channels))]
    if not possible:
        raise InputError(f"no kit has the fluors {', '.join(channels)}. Choose or add the kit that was used.")
    named = [kit for kit in possible if kit.names_all(channels)]
    return max((survey_cell(pixels, kit) for kit in named or possible), key=Survey.agreement)


def diagnose(survey: Survey, others: Iterable[Kit]) -> list[str]:
    """What does not fit, if anything. `others` are kits to suggest, where one would fit."""
    kit, agreement = survey.kit, survey.agreement()
    if len(survey.areas) < _FEWEST_CHROMOSOMES * 2 * (len(kit.codes) - 1):
        return [f"Only {len(survey.areas)} chromosomes were found: this is not a whole metaphase."]
    if dead := _dead_fluors(survey):
        return [
            f"The {fluor} plane shows no painted chromosomes, although the kit uses it." for fluor in dead
        ]

    explanations = {}
    for first, second in combinations(range(len(kit.fluors)), 2):
        order = np.arange(len(kit.fluors))
        order[[first, second]] = second, first
        text = f"The {kit.fluors[first]} and {kit.fluors[second]} planes seem to be swapped."
        explanations[text] = survey.agreement(kit.colours[:, order])
    for other in others:
        if other.codes.shape == kit.codes.shape:
            text = f"The colours do not fit the {kit.name} kit. They would fit {other.name}."
            explanations[text] = survey.agreement((other.arranged(kit.fluors) or other).colours)
    best = max(explanations, key=explanations.__getitem__)
    if explanations[best] > max(agreement + T.better, T.fits):
        return [best]
    if agreement < T.fits:
        return [
            f"Only {agreement:.0%} of the spread has the colour and size of a chromosome of the {kit.name} kit. "
            "The paints are too weak or blurred, the chromosomes too tangled, or the kit is another."
        ]
    return []


def _dead_fluors(survey: Survey) -> list[str]:
    """Those that are on everywhere or nowhere, where a working one parts the chromosomes in two."""
    low, high = np.quantile(survey.colours, [0.15, 0.9], axis=0)
    used = survey.kit.codes.mean(axis=0) > 0.2
    return [
        fluor
        for fluor, gap, on in zip(survey.kit.fluors, high - low, used, strict=True)
        if on and gap < T.dead
    ]
