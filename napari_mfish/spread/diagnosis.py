"""Choosing the kit, and saying plainly when a spread does not fit it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from napari_mfish.errors import InputError, UnclearChannels
from napari_mfish.spread.kit import Kit
from napari_mfish.spread.pixels import Pixels
from napari_mfish.spread.survey import Survey, survey_cell

_FEWEST_CHROMOSOMES, _MOST_CHROMOSOMES = 0.4, 2.75  # of a diploid cell
_ABOUT_AS_GOOD, _CLOSE, _BETTER = 0.1, 0.06, 0.04  # in agreement
_DECISIVE = 3.0  # in log odds from sizes
_LEAST_AGREEMENT = 0.6
_LEAST_CONTRAST = 0.4  # between a fluor's painted and unpainted chromosomes


def recognise_kit(pixels: Pixels, channels: tuple[str, ...], kits: Sequence[Kit]) -> tuple[Survey, list[str]]:
    """The survey under the kit that best explains the cell, and any doubt about that choice."""
    possible = [arranged for kit in kits if (arranged := kit.arranged(channels))]
    if not possible:
        for kit in kits:
            if missing := kit.missing_from(channels):
                raise InputError(f"the {' and the '.join(missing)} plane of the {kit.name} kit is missing.")
        wanted = (
            f"the {kits[0].name} kit ({', '.join(kits[0].fluors)}) does not have"
            if len(kits) == 1
            else "no kit has"
        )
        raise UnclearChannels(
            f"{wanted} the fluors {', '.join(channels)}. Another kit, or other names, may fit."
        )
    named = [kit for kit in possible if kit.names_all(channels)]
    survey = survey_cell(pixels, (named or possible)[0])
    if len(possible) == 1:
        return survey, []

    agreement = {kit: survey.agreement(kit) for kit in possible}
    close = [kit for kit in possible if agreement[kit] > max(agreement.values()) - _ABOUT_AS_GOOD]
    support = {kit: survey.size_support(kit) + _DECISIVE * (kit in named) for kit in close}
    best = max(close, key=lambda kit: (support[kit], agreement[kit]))
    doubts = [
        f"the {other.name} kit, which differs in {differences}, may fit as well as {best.name}"
        for other in close
        if best not in named
        and (differences := _differences(best, other))
        and (other in named or support[best] - support[other] < _DECISIVE)
    ]
    return survey if best is survey.kit else survey_cell(pixels, best), doubts


def diagnose(survey: Survey, pixels: Pixels, channels: tuple[str, ...], others: Iterable[Kit]) -> list[str]:
    """What does not fit, if anything. `others` are kits to suggest, where one would fit."""
    kit, agreement, count = survey.kit, survey.agreement(survey.kit), round(survey.belongs.sum())
    if count < _FEWEST_CHROMOSOMES * 2 * (len(kit.codes) - 1):
        return [f"Only {count} chromosomes were found: this is not a whole metaphase."]
    if count > _MOST_CHROMOSOMES * 2 * (len(kit.codes) - 1):
        return [f"{count} chromosomes were found: this is more than one metaphase. Draw a region round one."]
    dead = [channels[index] for index in _dead_fluors(survey)]
    if len(dead) > len(kit.fluors) / 2:
        return ["The paints are too weak or too mixed to tell one chromosome from another."]
    if dead:
        return [
            f"The {fluor} plane shows no painted chromosomes, although the kit uses it." for fluor in dead
        ]

    swaps, support = {}, survey.size_support(kit)
    for first, second in combinations(range(len(channels)), 2):
        order = np.arange(len(channels))
        order[[first, second]] = second, first
        text = f"The {channels[first]} and {channels[second]} planes seem to be swapped."
        swaps[text] = replace(kit, codes=kit.codes[:, order], levels=kit.colours[:, order])
    explanations = {text: survey.agreement(swapped) for text, swapped in swaps.items()}
    # Chromosomes that were put together under a wrong table flatter it, so a close rival gets a fresh look.
    rival = max(explanations, key=explanations.__getitem__)
    if explanations[rival] > agreement - _CLOSE:
        explanations[rival] = survey_cell(pixels, swaps[rival]).agreement(swaps[rival])
    for other in (
        other.arranged(kit.fluors) or other for other in others if len(other.fluors) == len(kit.fluors)
    ):
        text = f"The chromosomes do not fit the {kit.name} kit. They would fit {other.name}."
        explanations[text] = survey.agreement(other)
        as_good = explanations[text] > max(agreement - _ABOUT_AS_GOOD, _LEAST_AGREEMENT)
        if as_good and survey.size_support(other) > support + _DECISIVE:
            return [text]
    best = max(explanations, key=explanations.__getitem__)
    if explanations[best] > max(agreement + _BETTER, _LEAST_AGREEMENT):
        return [best]
    if agreement < _LEAST_AGREEMENT:
        return [
            f"Only {agreement:.0%} of the spread has the colour and size of a chromosome of the "
            f"{kit.name} kit. The paints are too weak, the chromosomes too tangled, or the kit is another."
        ]
    return []


def _differences(kit: Kit, other: Kit) -> str:
    if kit.codes.shape != other.codes.shape:
        return "its species"
    differing = (kit.codes != other.codes).any(axis=1)
    return " and ".join(
        kind.name for kind, differs in zip(kit.chromosomes, differing, strict=True) if differs
    )


def _dead_fluors(survey: Survey) -> list[int]:
    """Those that are on everywhere or nowhere, where a working one parts the chromosomes in two."""
    low, high = np.quantile(survey.colours[survey.belongs > 0.5], [0.15, 0.9], axis=0)
    used = survey.kit.codes.mean(axis=0) > 0.2
    return np.flatnonzero(used & (high - low < _LEAST_CONTRAST)).tolist()
