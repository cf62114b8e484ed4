"""Corrections that change which pixels make a chromosome. Lines and points are (y, x) in the spread."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from napari_mfish.errors import InputError
from napari_mfish.karyotype.chromosome import Chromosome, Places
from napari_mfish.result import Result
from napari_mfish.review.changes import exchange, name_of
from napari_mfish.review.classes import recoloured
from napari_mfish.review.places import (
    among,
    connected,
    distances,
    even_line,
    shared_out,
    tube,
    union,
    without,
)
from napari_mfish.review.rereading import Reader
from napari_mfish.spread.axis import Points, nearest_steps
from napari_mfish.spread.scale import near_box

# Lengths are in chromosome widths, and areas in their squares.
_CRUMB = 0.3
_OVERSHOOT = 0.3  # by which a cut reaches past the ends of its line
_CORE, _BODY, _REACH = 0.25, 0.5, 0.75  # from a line that is drawn along a chromosome
_GRAZED, _FOLLOWED = 0.15, 0.3  # the areas of another chromosome under that line's core
_PARALLEL = 0.85  # the cosine of 32°
_RIM = 0.2
_WIDEST_GAP = 2.5
_FAINT = 0.1  # the chance of being chromosome that will do where a person points


def chromosome_at(result: Result, point: Points) -> list[Chromosome]:
    """Those under `point`, the smallest first; or else one that is very near."""
    near = [
        (distances(point[None], c.pixels)[0], c)
        for c in result.chromosomes
        if (np.abs(c.axis - point).max(axis=1) < 2 * result.readings.width).any()
    ]
    least = min((distance for distance, _ in near), default=np.inf)
    if least > 0.3 * result.readings.width:
        return []
    return sorted((c for distance, c in near if distance <= max(least, 0.71)), key=lambda c: len(c.pixels))


def split(result: Result, line: Points) -> Result:
    """Cut each chromosome that `line` goes right across, or right along."""
    width = result.readings.width
    knife = even_line(line, beyond=_OVERSHOOT * width)
    reader, old, new = Reader(result), [], []
    for chromosome in _near(result, knife):
        away = distances(chromosome.pixels, knife)
        edge = chromosome.pixels[away < 2.5]
        sides = [
            part
            for part in connected(chromosome.pixels[away > 1])
            if len(part) > _CRUMB * width**2 and among(part, edge).any()
        ]
        if len(sides) > 1:
            old.append(chromosome)
            new += [reader.read(part, [chromosome]) for part in shared_out(chromosome.pixels, sides)]
    if not old:
        raise InputError("Nothing was split. Draw the line from one edge of a chromosome to the other.")
    return exchange(result, old, new, f"Split {_names(result, old)} into {_names(result, new)}")


def join(result: Result, parts: Sequence[Chromosome]) -> Result:
    if len(set(parts)) < 2:
        raise InputError("Nothing was joined. Drag from one piece to the other.")
    new = Reader(result).read(_bridged(result, [part.pixels for part in parts]), parts)
    return exchange(result, parts, [new], f"Joined {_names(result, parts)} into {name_of(result, new)}")


def add(result: Result, point: Points) -> Result:
    """Take the object at `point`, which was missed or left out as debris, for a chromosome."""
    spot, width = tube(np.array([point, point]), 2, result.spread.shape), result.readings.width
    if chromosome_at(result, point) and result.layers[tuple(spot.T)].all():
        raise InputError("That is part of a chromosome already. Click one that has no colour.")
    for seen in (result.mask, result.readings.chromatin(_FAINT)):
        objects = (*result.undecided, *connected(np.argwhere(seen & (result.layers == 0))))
        for pixels in objects:
            if len(pixels) > _CRUMB * width**2 and among(spot, pixels).any():
                return add_pixels(result, pixels)
    raise InputError("No outline shows there. Drag along the chromosome from end to end instead.")


def add_pixels(result: Result, pixels: Places) -> Result:
    new = Reader(result).read(pixels)
    return exchange(result, [], [new], f"Added {name_of(result, new)}")


def carve(result: Result, patch: Places, label: int) -> Result:
    """Make a chromosome of that class out of a `patch`, and its rim, which others may hold."""
    reader, width = Reader(result), result.readings.width
    hosts = [c for c in _near(result, patch.astype(float)) if among(c.pixels, patch).any()]
    rests = [(host, host.pixels[distances(host.pixels, patch) > _RIM * width]) for host in hosts]
    rests = [(host, rest) for host, rest in rests if len(rest) > _CRUMB * width**2]
    pixels = without(union([patch, *(host.pixels for host in hosts)]), union(rest for _, rest in rests))
    new = reader.with_centromere(recoloured(reader.read(pixels, hosts), label))
    made = [new, *(reader.read(rest, [host]) for host, rest in rests)]
    return exchange(result, hosts, made, f"Added {name_of(result, new)}")


def trace(result: Result, line: Points) -> Result:
    """Make one chromosome of what lies along `line`, which runs from one of its tips to the other.

    This resolves a crossing: a chromosome that the line only crosses stays whole, and two that each lose an
    arm to it are joined up the other way.
    """
    width, frame, line = result.readings.width, result.spread.shape, even_line(line)
    body, reach = (tube(line, radius * width, frame) for radius in (_BODY, _REACH))
    if len(line) < width or len(body) < _CRUMB * width**2:
        raise InputError("Drag along the chromosome, from one tip to the other.")
    free = reach[result.layers[tuple(reach.T)] == 0]
    outlined = free[(result.mask | result.readings.chromatin(0.5))[tuple(free.T)]]
    gained, cut, remains = [outlined], [], []
    for other in _near(result, line):
        away = distances(other.pixels, line)
        arms = [p for p in connected(other.pixels[away > _REACH * width]) if len(p) > _CRUMB * width**2]
        under = other.pixels[away < _CORE * width]
        if len(under) < _GRAZED * width**2:
            continue
        followed = _is_followed(other, under, line, width) & (result.layers[tuple(under.T)] == 1)
        if arms and followed.sum() < _FOLLOWED * width**2:
            gained.append(other.pixels[away < _BODY * width])
            continue
        cut.append(other)
        rest = [p for p in connected(other.pixels[away > _BODY * width]) if among(p, union(arms)).any()]
        gained.append(without(other.pixels, union(rest)))
        remains += [(part, other) for part in rest]
    pixels = union(gained)
    if len(pixels) < 0.4 * len(body):  # too faint to have been outlined
        pixels = union([pixels, body[result.layers[tuple(body.T)] == 0]])
    if not len(pixels):
        raise InputError("Drag along the middle of the chromosome, from one tip to the other.")
    reader = Reader(result)
    new = [reader.read(pixels, cut), *_reunited(result, reader, remains, cut)]
    what = f"Traced {name_of(result, new[0])}" + (f" through {_names(result, cut)}" if cut else "")
    return exchange(result, cut, new, what)


def _is_followed(chromosome: Chromosome, pixels: Places, line: Points, width: float) -> NDArray[np.bool_]:
    """Where the `line` runs along the chromosome, or along a spur of it, and does not just cross it."""

    def heading(curve: Points) -> Points:
        steps, reach = (
            nearest_steps(pixels.astype(float), np.ascontiguousarray(curve)),
            max(len(curve) // 12, 2),
        )
        along = curve[np.minimum(steps + reach, len(curve) - 1)] - curve[np.maximum(steps - reach, 0)]
        return along / np.maximum(np.hypot(*along.T), 1e-9)[:, None]

    parallel = np.abs((heading(chromosome.axis) * heading(line)).sum(axis=1)) > _PARALLEL
    return parallel | (distances(pixels, chromosome.axis) > _REACH * width)


def _reunited(
    result: Result, reader: Reader, remains: list[tuple[Places, Chromosome]], former: list[Chromosome]
) -> list[Chromosome]:
    """Arms that face each other across the traced chromosome, and are of one colour or parent, are one."""
    pieces = [reader.read(pixels, [parent]) for pixels, parent in remains]
    gaps = {
        (a, b): distances(pieces[a].pixels, pieces[b].pixels).min()
        for a, b in combinations(range(len(pieces)), 2)
        if remains[a][1] is remains[b][1] or pieces[a].label == pieces[b].label
    }
    left, made = set(range(len(pieces))), []
    for a, b in sorted(gaps, key=gaps.__getitem__):
        if {a, b} <= left and gaps[a, b] < _WIDEST_GAP * result.readings.width:
            left -= {a, b}
            made.append(reader.read(_bridged(result, [pieces[a].pixels, pieces[b].pixels]), former))
    return [*made, *(pieces[index] for index in sorted(left))]


def _bridged(result: Result, parts: Sequence[Places]) -> Places:
    """The `parts`, with the stretches between them that lie under another chromosome."""
    width, whole = result.readings.width, parts[0]
    for part in parts[1:]:
        to_part, to_whole = distances(whole, part), distances(part, whole)
        gap, bridge = to_part.min(), union([])
        if 1.5 < gap < _WIDEST_GAP * width:
            ends = [
                whole[to_part < gap + width / 2].mean(axis=0),
                part[to_whole < gap + width / 2].mean(axis=0),
            ]
            bridge = tube(np.array(ends), 0.4 * width, result.spread.shape)
        whole = union([whole, part, bridge[(result.mask | (result.layers > 0))[tuple(bridge.T)]]])
    return whole


def _near(result: Result, line: Points) -> list[Chromosome]:
    return [
        c for c in result.chromosomes if near_box(c.where[0], c.where[1], line, result.readings.width).any()
    ]


def _names(result: Result, chromosomes: Sequence[Chromosome]) -> str:
    return " and ".join(name_of(result, chromosome) for chromosome in chromosomes)
