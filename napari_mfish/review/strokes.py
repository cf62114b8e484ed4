"""What a brush, a fill or an eraser on the label image does to the chromosomes."""

from dataclasses import replace

import numpy as np

from napari_mfish.errors import InputError
from napari_mfish.karyotype.chromosome import Chromosome, Places
from napari_mfish.result import Result
from napari_mfish.review.changes import exchange
from napari_mfish.review.classes import confirmed
from napari_mfish.review.places import among, connected, distances, grown, positions, union, without
from napari_mfish.review.rereading import Reader
from napari_mfish.spread.genome import OVERLAP
from napari_mfish.spread.training import Labels

_SEPARATE = 0.3  # squared widths; a smaller piece that the eraser cuts off is no chromosome of its own
_MOST_PATCHES, _MOST_ADDED = 200, 200  # the second in squared widths, of which a chromosome has up to 10


def repaint(result: Result, labels: Labels) -> Result:
    """The result whose label image is `labels`, as one correction."""
    if np.count_nonzero((labels > 0) & (result.labels == 0)) > _MOST_ADDED * result.readings.width**2:
        raise InputError(
            "That is far larger than any chromosome, so it was taken back. Did you fill the background?"
        )
    changed = np.argwhere(labels != result.labels)
    painted = labels[tuple(changed.T)]
    if strange := np.setdiff1d(painted, [0, OVERLAP, *(kind.label for kind in result.species)]).tolist():
        raise InputError(f"The label {strange[0]} is no chromosome's. Choose a colour in the panel.")
    patches = [(int(v), patch) for v in np.unique(painted) for patch in connected(changed[painted == v])]
    if len(patches) > _MOST_PATCHES:
        raise InputError(f"That changes more than {_MOST_PATCHES} separate patches at once.")
    new = result
    for label, patch in patches:
        new = (
            _erase(new, patch)
            if label == 0
            else _cross(new, patch)
            if label == OVERLAP
            else _brush(new, patch, label)
        )
    what = "Painted" if painted.any() else "Erased"
    return new.with_review(corrections=(*result.review.corrections, what)) if patches else result


def _erase(result: Result, patch: Places) -> Result:
    reader, touched = Reader(result), _under(result, patch)
    return exchange(
        result, touched, [c for old in touched for c in _less(result, reader, old, patch)], "", erased=[patch]
    )


def _brush(result: Result, patch: Places, label: int) -> Result:
    """A stroke that starts from a chromosome of its colour extends that one, at the cost of any other.

    Any other recolours what it covers, or on the background is a new chromosome.
    """
    reader, under, rim = Reader(result), _under(result, patch), grown(patch)
    filled = [c for c in under if among(c.pixels, patch).mean() > 0.5]
    kin = [c for c in _under(result, rim) if among(c.pixels[c.pixel_labels == label], rim).any()]
    owner = max(filled or kin, key=lambda c: among(c.pixels, rim).sum(), default=None)
    bare = patch[result.layers[tuple(patch.T)] == 0]
    if filled or (owner is None and len(bare) < 0.6 * len(patch)):
        largest = max(under, key=lambda c: among(c.pixels, patch).sum())
        # A crossing that is painted over goes to one chromosome.
        doubled = patch[result.layers[tuple(patch.T)] > 1]
        new = [_more(reader, largest, union([patch[among(patch, largest.pixels)], bare, doubled]), label)]
        for other in (c for c in under if c is not largest):
            for rest in _less(result, reader, other, doubled):
                new.append(_more(reader, rest, patch[among(patch, rest.pixels)], label))
        return exchange(result, under, new, "")
    others = [c for c in under if c is not owner]
    new = [
        _more(reader, owner, patch, label),
        *(c for old in others for c in _less(result, reader, old, patch)),
    ]
    return exchange(result, [owner, *others] if owner else others, new, "")


def _cross(result: Result, patch: Places) -> Result:
    """The label of crossings gives the pixels to the two nearest chromosomes."""
    near = sorted(result.chromosomes, key=lambda c: distances(patch.mean(axis=0)[None], c.pixels)[0])[:2]
    if len(near) < 2 or distances(patch, near[1].pixels).min() > result.readings.width:
        raise InputError("A crossing needs two chromosomes beside it.")
    reader, new = Reader(result), []
    for old in near:
        label = old.segment_at(old.shares_of(patch.mean(axis=0)[None])[0]).label
        new.append(_more(reader, old, without(patch, old.pixels), label))
    return exchange(result, near, new, "")


def _under(result: Result, patch: Places) -> list[Chromosome]:
    low, high = patch.min(axis=0), patch.max(axis=0)
    near = (c for c in result.chromosomes if c.pixels[0, 0] <= high[0] and c.pixels[-1, 0] >= low[0])
    return [c for c in near if among(c.pixels, patch).any()]


def _more(reader: Reader, old: Chromosome | None, patch: Places, label: int) -> Chromosome:
    if old is None:
        return reader.as_brushed(patch, np.full(len(patch), label, np.uint8))
    pixels = union([old.pixels, patch])
    labels = np.empty(len(pixels), np.uint8)
    labels[positions(pixels, old.pixels)] = old.pixel_labels
    labels[positions(pixels, patch)] = label
    new = reader.as_brushed(pixels, labels, [old])
    return confirmed(new) if new.origins != old.origins else new


def _less(result: Result, reader: Reader, old: Chromosome, patch: Places) -> list[Chromosome]:
    """What is left of `old`: nothing, itself, or the pieces into which it has been cut."""
    rest = without(old.pixels, patch)
    large = [part for part in connected(rest) if len(part) > _SEPARATE * result.readings.width**2]
    if len(large) <= max(1, len(connected(old.pixels))):
        parts = [rest] if len(rest) else []
    else:
        parts = [without(rest, union(large[1:])), *large[1:]]
    made = [reader.as_brushed(part, old.pixel_labels[positions(old.pixels, part)], [old]) for part in parts]
    return made if len(made) < 2 else [replace(c, confidence=min(c.confidence, 0.85)) for c in made]
