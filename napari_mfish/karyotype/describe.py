"""Turning the tidied pixels of the working grid into chromosomes in the spread's frame."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.special import expit

from napari_mfish.karyotype.centromeres import place_centromeres
from napari_mfish.karyotype.chromosome import Chromosome, Segment
from napari_mfish.karyotype.findings import END_TO_END
from napari_mfish.spread.framing import Framing
from napari_mfish.spread.genome import ChromosomeClass
from napari_mfish.spread.homologues import Sizes, ploidy
from napari_mfish.spread.mixture import PLAINLY_ON, is_blank
from napari_mfish.spread.pixels import Pixels
from napari_mfish.spread.profile import Stretch
from napari_mfish.spread.scale import cut_out
from napari_mfish.spread.tidy import Called, Tidied

_GREY = 0.12  # the mean distance from one half, where no fluor is plainly on or off
_USUAL, _DELETED = 3.0, 5.0  # deviations from the class's size
_DELETED_IF_CROWDED = 3.0  # deviations more
_DELETED_AT_MOST = 0.8  # a dim or folded arm looks the same, so size alone is never sure
_TOO_THIN = 0.4  # the confidence in one that is long enough but far too small: it is dim, or debris
_NEARLY_ALL = 0.7  # of a class's area
_JOIN_BONUS = 1.0  # in log odds, added to the margin by which its joins and cuts won


def describe_chromosomes(
    tidied: Tidied, pixels: Pixels, framing: Framing, species: tuple[ChromosomeClass, ...]
) -> tuple[Chromosome, ...]:
    """The chromosomes in the order of the karyogram, each with its short arm first."""
    width = float(np.median([called.area / called.body.axis.length for called in tidied.chromosomes]))
    chromosomes = []
    for called, centromeres in zip(
        tidied.chromosomes, place_centromeres(tidied.chromosomes, tidied.sizes, species), strict=True
    ):
        rows, axis = called.body.rows, called.body.axis
        colours = pixels.colours[rows]
        chromosome = Chromosome(
            pixels=framing.places_of(rows),
            axis=framing.to_frame(axis.points),
            profile=axis.sums(colours) / np.maximum(axis.widths, 1)[:, None],
            segments=tuple(_segment(stretch, axis.length, species) for stretch in called.stretches),
            suspected=tuple(
                _segment(s, axis.length, species) for s in called.suspected if s.confidence > 0.05
            ),
            centromeres=centromeres,
            confidence=min(_wholeness(called, tidied.sizes), *(s.confidence for s in called.stretches)),
            shortened=0.0 if called.at_edge else _shortened(called, tidied.sizes, width),
            ring=_is_ring(called, pixels),
            painted=_is_painted(called, tidied.chromosomes, colours, species),
            at_edge=called.at_edge,
        )
        if _passes_for_normal(chromosome) and _shortened(called, tidied.sizes, width=0) > 0.5:
            chromosome = replace(chromosome, confidence=min(chromosome.confidence, _TOO_THIN))
        chromosomes.append(chromosome.flipped() if centromeres and centromeres[0] > 0.5 else chromosome)
    return tuple(sorted(chromosomes, key=lambda c: (c.label, len(c.segments), -len(c.pixels))))


def _segment(stretch: Stretch, length: int, species: tuple[ChromosomeClass, ...]) -> Segment:
    return Segment(
        species[stretch.kind].label, stretch.start / length, stretch.stop / length, stretch.confidence
    )


def _passes_for_normal(chromosome: Chromosome) -> bool:
    whole = chromosome.shortened <= 0.5 and not (chromosome.ring or chromosome.at_edge)
    return whole and chromosome.painted and bool(chromosome.centromeres)


def _wholeness(called: Called, sizes: Sizes) -> float:
    """A close call on a join is in more doubt at the wrong size: half of a dicentric, or two in one."""
    misfit = abs(sizes.misfit(called.area)[called.stretches[0].kind]) if len(called.stretches) == 1 else 0
    sure = float(expit(called.margin + _JOIN_BONUS - np.clip(misfit - _USUAL, 0, 2)))
    whole = [
        called.profile.areas[s.start : s.stop].sum() > _NEARLY_ALL * sizes.areas[s.kind]
        for s in called.stretches
    ]
    return min(sure, END_TO_END) if sum(whole) > 1 else sure


def _is_painted(
    called: Called, cell: list[Called], colours: NDArray[np.float32], species: tuple[ChromosomeClass, ...]
) -> bool:
    """False for a marker: it has no colour, or a faint one for whose class the cell has no place."""
    if np.abs(colours - 0.5).mean() < _GREY or is_blank(colours):
        return False
    if colours.max(axis=1).mean() > PLAINLY_ON:
        return True
    x = len(species) - 2  # X and Y fill the same places
    kinds = [min(other.stretches[0].kind, x) for other in cell if len(other.stretches) == 1]
    return kinds.count(min(called.stretches[0].kind, x)) <= ploidy(len(cell), len(species))


def _shortened(called: Called, sizes: Sizes, width: float) -> float:
    if len(called.stretches) > 1:
        return 0.0
    # Part of a chromosome that lies against others may have been given to them.
    crowding = 1 if called.body.shared.any() else called.profile.contact.max()
    # A dim one is outlined too thinly, but no shorter.
    area = max(called.area, width * called.body.axis.length)
    shortfall = -sizes.misfit(area)[called.stretches[0].kind] - _DELETED - _DELETED_IF_CROWDED * crowding
    return min(float(expit(1.5 * shortfall)), _DELETED_AT_MOST)


def _is_ring(called: Called, pixels: Pixels) -> bool:
    """Whether it closes round a hole at its middle, as parted chromatids do not."""
    places = pixels.places[called.body.rows]
    spreads = np.linalg.eigvalsh(np.cov(places.T))
    if spreads[1] > 2.5 * spreads[0] or called.profile.contact.max() > 0.3 or called.body.shared.any():
        return False
    shape, _ = cut_out(places)
    middle = tuple((places.mean(axis=0) - places.min(axis=0)).round().astype(int))
    return bool(not shape[middle] and ndimage.binary_fill_holes(shape)[middle])
