"""What a person should look at in a cell, most doubtful first, and what their yes or no does."""

from dataclasses import dataclass, replace

import numpy as np

from napari_mfish.karyotype.chromosome import Chromosome, Places, Segment
from napari_mfish.karyotype.findings import SURE, Cell, Finding
from napari_mfish.karyotype.iscn import SEX_CHROMOSOMES, Change
from napari_mfish.result import Result
from napari_mfish.review import classes
from napari_mfish.review.changes import exchange, name_of
from napari_mfish.review.outlines import add_pixels
from napari_mfish.review.places import connected
from napari_mfish.review.rereading import Reader
from napari_mfish.spread.mixture import colour_evidence

_TELLING = 0.25  # squared widths
_WORTH_A_LOOK = 0.13  # a suspected segment's confidence


@dataclass(frozen=True, eq=False)
class Doubt:
    """One question. `confidence` is that what is shown now is right.

    It is about a `change`, which may be only `suspected`; about an object that was `left_out`; or else
    about its `chromosomes` themselves.
    """

    text: str
    confidence: float
    chromosomes: tuple[Chromosome, ...] = ()
    change: Change | None = None
    suspected: bool = False
    left_out: Places | None = None

    @property
    def is_loss(self) -> bool:
        return self.change is not None and self.change.kind == "loss"

    @property
    def is_shown(self) -> bool:
        """Whether the picture has what it is about."""
        return not self.suspected and self.left_out is None

    @property
    def answers(self) -> tuple[str, str]:
        """What `accept` and `reject` do."""
        return ("Accept", "Reject" if self.change else "Delete") if self.is_shown else ("Leave out", "Put in")

    @property
    def advice(self) -> str:
        """For a loss that has nothing to show."""
        return (
            f"A chromosome {self.text.lstrip('-?')} is missing, and its colour shows nowhere else. "
            "Accept if it is lost. Reject if it is in the cell, but unseen."
        )


def doubts_of(result: Result) -> list[Doubt]:
    cell = result.cell
    if cell is None:
        return []

    def about(finding: Finding) -> tuple[Chromosome, ...]:
        return tuple(sorted((cell.chromosomes[i] for i in finding.chromosomes), key=lambda c: c.confidence))

    doubts = [Doubt(str(f.change), f.confidence, about(f), f.change) for f in cell.findings]
    asked = {c for doubt in doubts if doubt.change and not doubt.change.numerical for c in doubt.chromosomes}
    doubts = [doubt for doubt in doubts if not _decided(doubt, cell)]
    doubts += [
        Doubt(f"Suspected, not called: {f.change}", 1 - f.confidence, about(f), f.change, suspected=True)
        for f in cell.suspicions
        if f.confidence >= _WORTH_A_LOOK
    ]
    doubts += [Doubt("Left out as debris", 0.6, left_out=pixels) for pixels in result.undecided]
    doubts += [
        Doubt(f"Chromosome {name_of(result, c)}{' at the edge' * c.at_edge}", c.confidence, (c,))
        for c in cell.chromosomes
        if c not in asked and not c.confirmed and (c.confidence < SURE or c.at_edge)
    ]
    sex = tuple(c for c in cell.chromosomes if cell.names[c.label] in SEX_CHROMOSOMES and c.centromeres)
    if cell.sex_chromosomes not in ("XX", "XY") and not all(c.confirmed for c in sex):
        sex = tuple(sorted(sex, key=lambda c: c.confidence))
        doubts.append(Doubt(f"Sex chromosomes {cell.sex_chromosomes}", min(sex[0].confidence, SURE), sex))
    # A loss is as doubtful as the chromosome whose correction may mend it, and comes after that one.
    return sorted(doubts, key=lambda doubt: (round(doubt.confidence, 6), doubt.is_loss))


def patch_of(result: Result, doubt: Doubt) -> Places | None:
    """What was left out; or for a loss, the largest patch with the class's colour but not its label."""
    if not (doubt.change and doubt.is_loss):
        return doubt.left_out
    reader, label = Reader(result), classes.label_named(result, doubt.change.names[0])
    pixels = np.argwhere(result.mask & (result.labels != label) & (result.layers < 2))
    alike = (
        colour_evidence(result.readings.colours(pixels), reader.centres).argmax(axis=1) == reader.kinds[label]
    )
    patch = next(iter(connected(pixels[alike])), None)
    return patch if patch is not None and len(patch) > _TELLING * result.readings.width**2 else None


def accept(result: Result, doubt: Doubt) -> Result:
    """It is right as it is shown. So whoever accepts everything changes no karyotype but for its doubt."""
    what, chromosomes = f"Accepted {_subject(doubt)}", doubt.chromosomes
    if doubt.left_out is not None:
        return exchange(result, [], [], "Dismissed debris", erased=[doubt.left_out])
    if doubt.suspected:
        rest = tuple(segment for segment in chromosomes[0].suspected if segment is not _suspected(doubt))
        new = replace(chromosomes[0], suspected=rest)
        return exchange(result, chromosomes, [new], f"Dismissed {doubt.change}")
    if doubt.change and doubt.is_loss:
        return exchange(result, [], [], what).with_review(lost=(*result.review.lost, *doubt.change.names))
    return exchange(result, chromosomes, list(map(classes.confirmed, chromosomes)), what)


def reject(result: Result, doubt: Doubt) -> Result:
    """It is wrong: a finding's chromosomes become normal, and what was left out is put in."""
    what, change, chromosomes = f"Rejected {_subject(doubt)}", doubt.change, doubt.chromosomes
    if doubt.left_out is not None:
        return add_pixels(result, doubt.left_out)
    if doubt.suspected:
        segment = _suspected(doubt)
        return classes.reassign(result, chromosomes[0], segment.label, segment.start, segment.stop)
    if change is None or change.kind in ("gain", "mar", "ace"):
        return classes.delete(result, chromosomes[0])
    if doubt.is_loss:
        return exchange(result, [], [], what).with_review(unseen=(*result.review.unseen, *change.names))
    if change.kind == "dic":
        return exchange(result, chromosomes, _parted(result, chromosomes[0]), what)
    plain = [
        classes.recoloured(
            replace(c, ring=False),
            c.label if change.kind == "t" else int(np.bincount(c.pixel_labels).argmax()),
        )
        for c in chromosomes
    ]
    return exchange(result, chromosomes, plain, what)


def _decided(doubt: Doubt, cell: Cell) -> bool:
    if doubt.change and doubt.change.kind == "loss":
        return doubt.change.names[0] in cell.lost
    return all(chromosome.confirmed for chromosome in doubt.chromosomes)


def _subject(doubt: Doubt) -> str:
    return str(doubt.change).replace("?", "") if doubt.change else doubt.text[0].lower() + doubt.text[1:]


def _suspected(doubt: Doubt) -> Segment:
    return next(s for s in doubt.chromosomes[0].suspected if 1 - s.confidence == doubt.confidence)


def _parted(result: Result, dicentric: Chromosome) -> list[Chromosome]:
    """Two chromosomes that only touch."""
    reader, labels = Reader(result), dicentric.pixel_labels
    return [reader.read(dicentric.pixels[labels == label], [dicentric]) for label in np.unique(labels)]
