"""A species' chromosomes: their names, label values, lengths and centromeres."""

from dataclasses import dataclass

OVERLAP = 255
"""The label of pixels where chromosomes cross."""

# Length in megabases and the short arm's share of it, rounded from GRCh38 and GRCm39. The
# acrocentrics' shares are those seen at metaphase. Mouse chromosomes have next to no short arm.
_HUMAN = (
    *((249, 0.49), (242, 0.39), (198, 0.46), (190, 0.27), (182, 0.27), (171, 0.36), (159, 0.38)),
    *((145, 0.31), (138, 0.33), (134, 0.30), (135, 0.40), (133, 0.27), (114, 0.16), (107, 0.17)),
    *((102, 0.19), (90, 0.41), (83, 0.31), (80, 0.24), (59, 0.45), (64, 0.44), (47, 0.26)),
    *((51, 0.29), (156, 0.39), (57, 0.22)),
)
_MOUSE_LENGTHS = (195, 182, 160, 157, 152, 150, 145, 130, 124, 131, 122, 120, 121, 125, 104, 98, 95, 91, 61)
_MOUSE = tuple((length, 0.05) for length in (*_MOUSE_LENGTHS, 169, 91))


@dataclass(frozen=True)
class ChromosomeClass:
    """A class of chromosome. `length` and `short_arm` are None in a species that we do not know."""

    name: str
    label: int
    length: float | None
    short_arm: float | None

    @property
    def acrocentric(self) -> bool:
        """True for 13, 14, 15, 21 and 22, and for all of a mouse's."""
        return self.short_arm is not None and (self.short_arm < 0.2 or self.name in ("21", "22"))


def genome(autosomes: int) -> tuple[ChromosomeClass, ...]:
    """The autosomes, X and Y of the species with that many autosomes: 22 is human and 19 is mouse.

    X and Y have the labels 23 and 24, or follow the last autosome where there are more than 22.
    """
    x = max(autosomes, 22) + 1
    labels = {**{str(number): number for number in range(1, autosomes + 1)}, "X": x, "Y": x + 1}
    sizes = {22: _HUMAN, 19: _MOUSE}.get(autosomes, ((None, None),) * len(labels))
    return tuple(ChromosomeClass(*named, *size) for named, size in zip(labels.items(), sizes, strict=True))


HUMAN = genome(22)


def class_names(species: tuple[ChromosomeClass, ...]) -> dict[int, str]:
    """By label."""
    return {kind.label: kind.name for kind in species}
