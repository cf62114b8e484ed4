"""A probe kit: which fluors paint which chromosome."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from napari_mfish.errors import InputError
from napari_mfish.spread.fluors import find_fluor, is_unnamed, spelling_key
from napari_mfish.spread.genome import ChromosomeClass, genome

MOST_CLASSES = 128


def usual_levels(codes: NDArray[np.bool_]) -> NDArray[np.float64]:
    return np.where(codes, 0.82, 0.05)


@dataclass(frozen=True, eq=False)
class Kit:
    """`codes` (chromosome, fluor) is true where the fluor paints the chromosome. X and Y come last.

    `levels`, if the kit has been seen at work, say how plainly each fluor shows, from 0 to 1.
    """

    name: str
    fluors: tuple[str, ...]
    codes: NDArray[np.bool_]
    levels: NDArray[np.float64] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "codes", np.asarray(self.codes, bool))
        if not 3 <= len(self.codes) <= MOST_CLASSES or self.codes.shape[1:] != (len(self.fluors),):
            raise InputError(f"A kit needs 3 to {MOST_CLASSES} chromosomes, each with a cell for each fluor.")
        if not all(self.fluors) or len(set(map(_name, self.fluors))) < len(self.fluors):
            raise InputError("Each fluor needs a name of its own.")
        painted = defaultdict(list)
        for chromosome, code in zip(self.chromosomes, self.codes, strict=True):
            if not code.any():
                raise InputError(f"Chromosome {chromosome.name} has no fluor.")
            painted[code.tobytes()].append(chromosome.name)
        if shared := [" and ".join(names) for names in painted.values() if len(names) > 1]:
            raise InputError(
                f"These chromosomes share a code, so no one could tell them apart: {'; '.join(shared)}."
            )

    @cached_property
    def chromosomes(self) -> tuple[ChromosomeClass, ...]:
        return genome(len(self.codes) - 2)

    @property
    def colours(self) -> NDArray[np.float64]:
        """The `levels`, or the usual ones where only the codes are known."""
        return usual_levels(self.codes) if self.levels is None else self.levels

    def arranged(self, channels: tuple[str, ...]) -> "Kit | None":
        """The kit with its fluors in the order of `channels`, or None if those are other fluors.

        Unnamed channels are taken in the kit's own order.
        """
        if len(channels) != len(self.fluors):
            return None
        if all(map(is_unnamed, channels)):
            return self
        order: dict[int, int] = {}
        for key in (_name, _band):
            for channel, name in enumerate(channels):
                free = [
                    i
                    for i, own in enumerate(self.fluors)
                    if key(own) == key(name) and i not in order.values()
                ]
                if channel not in order and len(free) == 1:
                    order[channel] = free[0]
        if len(order) < len(channels):
            return None
        columns = [order[channel] for channel in range(len(channels))]
        levels = None if self.levels is None else self.levels[:, columns]
        return replace(
            self, fluors=tuple(self.fluors[i] for i in columns), codes=self.codes[:, columns], levels=levels
        )

    def missing_from(self, channels: tuple[str, ...]) -> list[str]:
        """The kit's other fluors, if `channels` are all among its own."""
        there = set(map(_name, channels))
        return (
            [f for f in self.fluors if _name(f) not in there] if there <= set(map(_name, self.fluors)) else []
        )

    def names_all(self, channels: tuple[str, ...]) -> bool:
        """Whether `channels` are the kit's very fluors, and not just ones of the same colours."""
        return set(map(_name, channels)) == set(map(_name, self.fluors))


def _name(channel: str) -> str:
    return fluor.name if (fluor := find_fluor(channel)) else spelling_key(channel)


def _band(channel: str) -> str:
    return fluor.band if (fluor := find_fluor(channel)) else spelling_key(channel)
