"""Corrections that leave a chromosome's outline as it is."""

from dataclasses import replace
from itertools import groupby
from typing import Literal

from napari_mfish.errors import InputError
from napari_mfish.karyotype.chromosome import Chromosome, Segment
from napari_mfish.result import Result
from napari_mfish.review.changes import exchange, name_of
from napari_mfish.review.rereading import Reader

Mark = Literal["del", "r", "mar", "ace"]
MARKS: dict[Mark, str] = {"del": "Deleted part", "r": "Ring", "mar": "Marker", "ace": "No centromere"}


def label_named(result: Result, name: str) -> int:
    for kind in result.species:
        if kind.name == name.strip().upper():
            return kind.label
    raise InputError(f"There is no chromosome {name}. Type 1 to {len(result.species) - 2}, X or Y.")


def confirmed(chromosome: Chromosome) -> Chromosome:
    """As it is shown, beyond doubt."""
    segments = tuple(replace(segment, confidence=1.0) for segment in chromosome.segments)
    shortened = float(chromosome.shortened > 0.5)
    return replace(
        chromosome, segments=segments, suspected=(), shortened=shortened, confidence=1.0, kept=True
    )


def recoloured(chromosome: Chromosome, label: int, start: float = 0, stop: float = 1) -> Chromosome:
    """With the stretch between two shares of its length given to `label`."""
    before = [replace(s, stop=min(s.stop, start)) for s in chromosome.segments if s.start < start]
    after = [replace(s, start=max(s.start, stop)) for s in chromosome.segments if s.stop > stop]
    runs = [
        list(run) for _, run in groupby([*before, Segment(label, start, stop, 1), *after], lambda s: s.label)
    ]
    segments = tuple(Segment(run[0].label, run[0].start, run[-1].stop, 1) for run in runs)
    centromeres = chromosome.centromeres[: 1 if len(segments) == 1 else 2]
    return confirmed(
        replace(
            chromosome, segments=segments, centromeres=centromeres, shortened=0, painted=True, brushed=None
        )
    )


def accept(result: Result, chromosome: Chromosome) -> Result:
    return exchange(result, [chromosome], [confirmed(chromosome)], f"Accepted {name_of(result, chromosome)}")


def reassign(result: Result, chromosome: Chromosome, label: int, start: float = 0, stop: float = 1) -> Result:
    """Give a whole chromosome, or the stretch between two shares of its length, another class."""
    new = recoloured(chromosome, label, start, stop)
    # The centromere was placed by the arm ratio of the wrong class.
    if (start, stop) == (0, 1) and (
        not new.centromeres or (label != chromosome.label and not chromosome.kept)
    ):
        new = Reader(result).with_centromere(new)
    what = f"Reassigned {name_of(result, chromosome)} to {name_of(result, new)}"
    return exchange(result, [chromosome], [new], what)


def move_to_class(result: Result, chromosome: Chromosome, label: int) -> Result:
    """As by dragging in the karyogram. A derivative stays one, and is named for its centromere's class."""
    if len(chromosome.segments) == 1 or not chromosome.centromeres:
        return reassign(result, chromosome, label)
    if own := [segment for segment in chromosome.segments if segment.label == label]:
        longest = max(own, key=lambda segment: segment.share)
        return set_centromeres(result, chromosome, ((longest.start + longest.stop) / 2,))
    centric = chromosome.segment_at(chromosome.centromeres[0])
    return reassign(result, chromosome, label, centric.start, centric.stop)


def flip(result: Result, chromosome: Chromosome) -> Result:
    return exchange(result, [chromosome], [chromosome.flipped()], f"Flipped {name_of(result, chromosome)}")


def set_centromeres(result: Result, chromosome: Chromosome, shares: tuple[float, ...]) -> Result:
    new = replace(chromosome, centromeres=tuple(min(max(float(share), 0.01), 0.99) for share in shares))
    return exchange(result, [chromosome], [new], f"Set the centromere of {name_of(result, chromosome)}")


def has_mark(chromosome: Chromosome, mark: Mark) -> bool:
    return {
        "del": chromosome.shortened > 0.5,
        "r": chromosome.ring,
        "mar": not chromosome.painted,
        "ace": not chromosome.centromeres,
    }[mark]


def set_mark(result: Result, chromosome: Chromosome, mark: Mark, on: bool = True) -> Result:
    """Say that it is, or is not, a deleted homologue, a ring, a marker or an acentric fragment."""
    centric = chromosome if chromosome.centromeres else Reader(result).with_centromere(chromosome)
    new = {
        "del": replace(centric, shortened=float(on)),
        "r": replace(centric, ring=on),
        "mar": replace(centric, painted=not on),
        "ace": replace(chromosome, centromeres=()) if on else centric,
    }[mark]
    what = f"Marked {name_of(result, chromosome)} as {'' if on else 'not '}{mark}"
    return exchange(result, [chromosome], [confirmed(new)], what)


def delete(result: Result, chromosome: Chromosome) -> Result:
    return exchange(result, [chromosome], [], f"Deleted {name_of(result, chromosome)} as debris")
