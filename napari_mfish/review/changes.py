"""Putting corrected chromosomes in the place of others, also after a rerun."""

from collections.abc import Sequence
from dataclasses import replace

from napari_mfish.errors import InputError
from napari_mfish.karyotype.chromosome import Chromosome, Places
from napari_mfish.result import Result
from napari_mfish.review.places import among, union, without
from napari_mfish.review.rereading import Reader
from napari_mfish.spread.genome import class_names

_TRIMMED, _DISPLACED = 0.25, 0.6  # shares of a new chromosome that a person has spoken for


def exchange(
    result: Result,
    old: Sequence[Chromosome],
    new: Sequence[Chromosome],
    what: str,
    *,
    erased: Sequence[Places] = (),
) -> Result:
    """Replace `old` by `new`, and note `what` was done. Pixels that are left over stay background."""
    staying = [chromosome for chromosome in result.chromosomes if chromosome not in old]
    place = min(map(result.chromosomes.index, old), default=len(staying))
    new = [chromosome if chromosome.kept else replace(chromosome, kept=True) for chromosome in new]
    freed = union([*(chromosome.pixels for chromosome in old), *erased])
    layers = result.layers[tuple(freed.T)].astype(int)
    for chromosome in old:
        layers -= among(freed, chromosome.pixels)
    removed = without(union([result.review.removed, freed[layers == 0]]), union(c.pixels for c in new))
    return replace(result, chromosomes=(*staying[:place], *new, *staying[place:])).with_review(
        removed=removed, corrections=(*result.review.corrections, what)
    )


def name_of(result: Result, chromosome: Chromosome) -> str:
    """Its class, or the classes of its segments."""
    names = class_names(result.species)
    return "/".join(names[label] for label in chromosome.origins)


def carry_over(old: Result, new: Result) -> Result:
    """A rerun's result, with what a person made of the `old` one: in a reviewed cell, all of it."""
    everything = old.review.reviewed and old.cell is not None
    kept = [replace(c, kept=True) for c in old.chromosomes if c.kept or everything]
    if kept and old.species != new.species:
        raise InputError(
            "The corrections were made for another species. Undo them before changing to this kit."
        )
    rerun = replace(new, review=old.review)
    taken = replace(rerun, chromosomes=tuple(kept)).settled
    found, reader = [], Reader(new)
    for chromosome in () if everything else new.chromosomes:
        # Where it crosses another, the pixels may rightly be those of a corrected one too.
        own = new.layers[chromosome.where] == 1
        disputed = taken[chromosome.where] & own
        if disputed.sum() <= _TRIMMED * own.sum():
            rest = ~(disputed & (old.layers[chromosome.where] < 2))
            found.append(chromosome if rest.all() else replace(chromosome, pixels=chromosome.pixels[rest]))
        elif disputed.sum() < _DISPLACED * own.sum():
            found.append(replace(reader.read(chromosome.pixels[~disputed], [chromosome]), kept=False))
    return replace(rerun, chromosomes=(*kept, *found))
