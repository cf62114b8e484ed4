"""From evidence at each pixel to chromosomes made of segments."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from napari_mfish.errors import InputError
from napari_mfish.spread.assembly import Assembled, assemble
from napari_mfish.spread.axis import trace_axis
from napari_mfish.spread.bodies import Body, complete_bodies, mark_crossings
from napari_mfish.spread.fitted import log_odds
from napari_mfish.spread.genome import ChromosomeClass
from napari_mfish.spread.hidden import LIKELY_WRONG, Suspect, find_suspects, likeliest
from napari_mfish.spread.homologues import Floats, Sizes, class_probabilities
from napari_mfish.spread.mixture import Evidence, best_evidence, colour_likelihood, is_blank
from napari_mfish.spread.origins import Swatches
from napari_mfish.spread.pixels import Pixels, Rows
from napari_mfish.spread.profile import Profile, Stretch
from napari_mfish.spread.segments import Reading, fuse, host_of, read_cell
from napari_mfish.spread.strays import Belonging, signs_of_belonging

NO_PICK = -1
_LIKE, _CLEAN = 0.25, 0.06  # in evidence: from the likeliest class, and of that class itself
_UNLIKE_COST = 25.0  # in log odds, for about one fluor
_WORTH_HEARING, _BORNE_OUT = 0.15, 0.5  # the confidence in a suspicion, before and after
_BENEFIT = 2.0  # in log odds


@dataclass(frozen=True, eq=False)
class Called:
    """A chromosome with its classes."""

    body: Body
    profile: Profile
    stretches: list[Stretch]
    suspected: list[Stretch]
    area: float
    margin: float  # the log odds by which it beats being joined to another, or cut in two
    at_edge: bool = False


@dataclass(frozen=True, eq=False)
class Object:
    """Something in the mask, and the probability that it is a chromosome of this cell."""

    rows: Rows
    belongs: float
    signs: Belonging


@dataclass(frozen=True, eq=False)
class Tidied:
    chromosomes: list[Called]
    objects: list[Object]
    sizes: Sizes
    suspects: list[Suspect]


def tidy(
    pixels: Pixels, evidence: Evidence, species: tuple[ChromosomeClass, ...], picks: NDArray[np.intp]
) -> Tidied:
    """`picks` are the user's class for each pixel, or `NO_PICK`. A pick decides its whole segment."""
    found, sizes = assemble(pixels, evidence, species)
    bodies = complete_bodies(pixels, [one.rows for one in found])
    noise = float(np.sqrt(max(-best_evidence(evidence).mean(), 0)))
    profiles = [Profile.along(body, pixels, evidence, noise) for body in bodies]
    swatches = Swatches.of(pixels, evidence.argmax(axis=1), len(species))
    readings = read_cell(profiles, swatches, species)
    likelihoods = np.array(
        [_likelihood(*each, sizes, pixels) for each in zip(found, profiles, readings, strict=True)]
    )

    signs = signs_of_belonging(found, pixels, evidence, sizes)
    picked = np.array([(picks[one.rows] != NO_PICK).any() for one in found])
    belonging = np.where(picked, 20, [own.odds for own in signs])
    # Dropping a real third copy as debris is the worse mistake, so what has a class's very colour and size
    # is given the benefit of the doubt.
    flawless = (likelihoods.max(axis=1) > -2) & [own.chromosome["off_colour"] < 0.09 for own in signs]
    # So is what takes no paint at all: a marker is no surplus copy of any class.
    blank = np.array([is_blank(pixels.colours[one.rows]) for one in found])
    probabilities = class_probabilities(likelihoods, belonging + _BENEFIT * (flawless | blank))
    objects = [
        Object(*each)
        for each in zip((one.rows for one in found), probabilities.sum(axis=1), signs, strict=True)
    ]

    kept = [index for index, one in enumerate(objects) if one.belongs > 0.5]
    if not kept:
        raise InputError("no chromosomes were found.")
    called = []
    for index, body in zip(
        kept, mark_crossings([(bodies[i].rows, bodies[i].axis) for i in kept]), strict=True
    ):
        one, profile, (stretches, suspected) = found[index], profiles[index], readings[index]
        stretches, suspected = _borne_out(stretches, suspected, int(probabilities[index].argmax()))
        if len(stretches) == 1:
            stretches = [_whole(one, profile, probabilities[index], suspected, sizes)]
        # It is no surer than that it is a chromosome at all, leaving aside how well it would fill a gap.
        real = float(expit(belonging[index] + 1))
        stretches = [replace(stretch, confidence=min(stretch.confidence, real)) for stretch in stretches]
        stretches = fuse([_obey(stretch, body, picks) for stretch in stretches])
        called.append(
            Called(body, profile, stretches, suspected, one.area, one.margin, pixels.at_edge(body.rows))
        )
    kinds = [host_of(one.stretches).kind for one in called]
    suspects = list(find_suspects([one.body.rows for one in called], kinds, pixels, evidence))
    if hidden := likeliest(suspects):
        called = _with_hidden(called, hidden, pixels, evidence, sizes)
    return Tidied(called, objects, sizes, suspects)


def _with_hidden(
    called: list[Called], hidden: list[Suspect], pixels: Pixels, evidence: Evidence, sizes: Sizes
) -> list[Called]:
    """The others give up the tips. So little of such a chromosome shows that a person must check it."""
    tips, traced = np.concatenate([one.tips for one in hidden]), []
    for body in (one.body for one in called):
        kept = ~np.isin(body.rows, tips, kind="table")
        kept |= kept.mean() < 0.5
        traced.append((body.rows[kept], replace(body.axis, steps=body.axis.steps[kept])))
    for rows in (np.concatenate([one.crossing, one.tips]) for one in hidden):
        traced.append((rows, trace_axis(pixels.places[rows])))
    bodies = mark_crossings(traced)
    others = [replace(one, body=body) for one, body in zip(called, bodies, strict=False)]
    for one, body in zip(hidden, bodies[len(called) :], strict=True):
        profile = Profile.along(body, pixels, evidence, called[0].profile.noise)
        stretch = Stretch(one.kind, 0, body.axis.length, LIKELY_WRONG * min(one.chance, 0.99))
        others.append(Called(body, profile, [stretch], [], sizes.areas[one.kind], 0))
    return others


def _likelihood(
    one: Assembled,
    profile: Profile,
    reading: Reading,
    sizes: Sizes,
    pixels: Pixels,
) -> Floats:
    """Of each class. A derivative may be any size, and may stand for any of its origins."""
    stretches, _ = reading
    by_colour = [
        colour_likelihood(profile.mean(profile.evidence, stretch), len(one.rows)) for stretch in stretches
    ]
    if len(stretches) > 1:
        return np.max(by_colour, axis=0)
    # A heavy tail lets size and count overrule a doubtful colour. They must not overrule a clean one.
    evidence = profile.mean(profile.evidence, stretches[0])
    unlike = np.maximum(evidence.max() - evidence - _LIKE, 0) / (1 + (evidence.max() / _CLEAN) ** 2)
    return by_colour[0] - _UNLIKE_COST * unlike + sizes.likelihood(one.area, partial=pixels.at_edge(one.rows))


def _borne_out(stretches: list[Stretch], suspected: list[Stretch], kind: int) -> Reading:
    """Where size and count make a chromosome the `kind` that it was suspected to hold, it has both."""
    host, *others = stretches
    for guest in () if others or host.kind == kind else suspected:
        if guest.kind == kind and guest.confidence > _WORTH_HEARING:
            sides = replace(host, stop=guest.start), replace(host, start=guest.stop)
            parts = sides[0], replace(guest, confidence=max(guest.confidence, _BORNE_OUT)), sides[1]
            return [one for one in parts if one.stop > one.start], [s for s in suspected if s is not guest]
    return stretches, suspected


def _whole(
    one: Assembled, profile: Profile, probabilities: Floats, suspected: list[Stretch], sizes: Sizes
) -> Stretch:
    """A chromosome of one class, with the probability that the class is right."""
    stretch = Stretch(int(probabilities.argmax()), 0, len(profile.weights))
    signs = {
        "class_odds": logit(np.clip(probabilities.max(), 0.01, 0.999)),
        "off_colour": np.sqrt(max(-profile.mean(profile.evidence, stretch)[stretch.kind], 0)),
        "misfit": min(abs(sizes.misfit(one.area)[stretch.kind]), 6),
        "margin": min(one.margin, 6),
        "suspicion": max((other.confidence for other in suspected), default=0),
        "contact": profile.contact.mean(),
        "noise": profile.noise,
    }
    return replace(stretch, confidence=float(expit(log_odds("call", signs))), signs=signs)


def _obey(stretch: Stretch, body: Body, picks: NDArray[np.intp]) -> Stretch:
    chosen = picks[body.rows[stretch.holds(body.axis.steps) & ~body.shared]]
    chosen = chosen[chosen != NO_PICK]
    return (
        replace(stretch, kind=int(np.bincount(chosen).argmax()), confidence=1.0) if len(chosen) else stretch
    )
