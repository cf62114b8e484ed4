"""What a cell's chromosomes add up to: its findings and its karyotype."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from math import isclose

from napari_mfish.karyotype.chromosome import Chromosome
from napari_mfish.karyotype.iscn import SEX_CHROMOSOMES, Change, Karyotype, in_order
from napari_mfish.spread.genome import ChromosomeClass, class_names
from napari_mfish.spread.hidden import LIKELY_WRONG
from napari_mfish.spread.homologues import ploidy
from napari_mfish.spread.segments import BORROWED, UNRESOLVED
from napari_mfish.words import counted

SURE = 0.9
"""A finding less sure than this is written with a question mark."""
REVIEW_BELOW = 0.7
_NEARLY_CALLED = 0.3  # the confidence in a suspicion
END_TO_END = 0.85
"""The most confidence in a dicentric or a fusion, which two chromosomes that touch end to end mimic."""
_TOO_OFTEN_WRONG = 0.16  # of the chromosomes; half of that is too many in a cell with many findings
_MANY_DOUBTS, _MANY_FINDINGS = 8, 12


@dataclass(frozen=True)
class Finding:
    """A term of the karyotype, and the positions among the cell's chromosomes of those that show it."""

    change: Change
    chromosomes: tuple[int, ...]
    confidence: float


@dataclass(frozen=True, eq=False)
class Cell:
    """The chromosomes of one metaphase. Everything else follows from them.

    `lost` names the classes whose loss a person accepted. `unseen` names those of which, by a person's
    word, a copy is in the cell although the picture lacks it.
    """

    chromosomes: tuple[Chromosome, ...]
    species: tuple[ChromosomeClass, ...]
    lost: tuple[str, ...] = ()
    unseen: tuple[str, ...] = ()

    @cached_property
    def names(self) -> dict[int, str]:
        return class_names(self.species)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        found, unseen = [], [Change("loss", (name,)) for name in self.unseen]
        for f in self._tallied:
            if f.change in unseen:
                unseen.remove(f.change)
            else:
                found.append(replace(f, change=replace(f.change, doubtful=f.confidence < SURE)))
        return tuple(sorted(found, key=lambda finding: finding.change.order()))

    @cached_property
    def karyotype(self) -> Karyotype:
        normal = (self.names[self.chromosomes[index].label] for index in self._normal)
        sex = "".join(sorted(name for name in normal if name in SEX_CHROMOSOMES))
        changes = tuple(finding.change for finding in self.findings)
        missing = sum(finding.change.kind == "loss" for finding in self._tallied)
        rejected = missing - sum(change.kind == "loss" for change in changes)
        return Karyotype(self._count + rejected, sex, changes)

    @cached_property
    def suspicions(self) -> tuple[Finding, ...]:
        """Exchanges that are too doubtful to be written for this cell, but count if they recur."""
        found = []
        for index, chromosome in enumerate(self.chromosomes):
            for segment in chromosome.suspected:
                host, guest = chromosome.segment_at((segment.start + segment.stop) / 2).label, segment.label
                if host != guest:
                    pair = self.names[host], self.names[guest]
                    inside = segment.start > 0 and segment.stop < 1
                    change = Change("ins", pair) if inside else Change("der", pair[:1], (Change("t", pair),))
                    found.append(Finding(change, (index,), segment.confidence))
        return tuple(found)

    @property
    def unresolved(self) -> tuple[Finding, ...]:
        """The suspicions that would be findings, were their segments not so short."""
        return tuple(f for f in self.suspicions if isclose(f.confidence, UNRESOLVED))

    @property
    def sex_chromosomes(self) -> str:
        """Those that are there, normal or not."""
        replaced = (name for f in self.findings for name in f.change.replaces if name in SEX_CHROMOSOMES)
        return "".join(sorted([*self.karyotype.sex, *replaced]))

    @property
    def problems(self) -> tuple[str, ...]:
        """Why no karyotype should be read off this cell, if that is so."""
        doubtful = sum(finding.change.doubtful for finding in self.findings)
        wrong = sum(1 - chromosome.confidence for chromosome in self.chromosomes)
        tolerated = _TOO_OFTEN_WRONG / (
            2 if doubtful >= _MANY_DOUBTS or len(self.findings) >= _MANY_FINDINGS else 1
        )
        if wrong < tolerated * len(self.chromosomes):
            return ()
        return (
            f"About {wrong:.0f} of the {len(self.chromosomes)} chromosomes are likely to be wrong, and "
            f"{doubtful} findings are in doubt. The spread is too tangled, too poorly painted or not whole.",
        )

    @property
    def review_reasons(self) -> tuple[str, ...]:
        """Why a person should look at this cell. There is none only for a clear, normal one."""
        usual_sex = self.karyotype.sex in ("XX", "XY")
        # A full normal set bears out its chromosomes, so only one that is likely wrong speaks against it.
        least = REVIEW_BELOW if self.findings or not usual_sex else LIKELY_WRONG
        doubtful = sum(chromosome.confidence < least for chromosome in self.chromosomes)
        cut = sum(chromosome.at_edge for chromosome in self.chromosomes)
        halves = Counter(part for f in self.unresolved for part in f.change.exchanges)
        reasons = {
            **{f"two tips suggest {pair}, but are too short to call": n > 1 for pair, n in halves.items()},
            **{f"{f.change} is suspected": True for f in self.suspicions if f.confidence > _NEARLY_CALLED},
            "the karyotype is not normal": self.findings or not usual_sex,
            f"{counted(doubtful, 'chromosome')} in doubt": doubtful,
            f"{counted(cut, 'chromosome')} cut by the image's edge": cut,
        }
        return tuple(reason for reason, holds in reasons.items() if holds)

    @property
    def sets(self) -> int:
        """The ploidy level that gains and losses are written against."""
        return ploidy(self._count, len(self.species))

    @property
    def _count(self) -> int:
        return sum(bool(chromosome.centromeres) for chromosome in self.chromosomes)

    @cached_property
    def _normal(self) -> list[int]:
        abnormal = {index for finding in self._structural for index in finding.chromosomes}
        return [index for index in range(len(self.chromosomes)) if index not in abnormal]

    @cached_property
    def _tallied(self) -> list[Finding]:
        return list(self._tally(self._structural))

    @cached_property
    def _structural(self) -> list[Finding]:
        findings: list[Finding] = []
        # A derivative waits for its reciprocal product, under the pair that it joins.
        waiting: dict[Change, list[int]] = defaultdict(list)
        donors = set()
        for index, chromosome in enumerate(self.chromosomes):
            change = _change_of(chromosome, self.names)
            if change is None:
                continue
            sure = chromosome.shortened if change.kind == "del" else chromosome.confidence
            if change.kind == "dic" and not chromosome.confirmed:
                sure = min(sure, END_TO_END)
            finding = Finding(change, (index,), sure)
            if change.kind == "ins":
                donors.add(Change("del", change.names[1:]))
            if change.kind == "der" and len(change.parts) == 1:
                partners = waiting[change.parts[0]]
                other = next((i for i in partners if findings[i].change.names != change.names), None)
                if other is not None:
                    partners.remove(other)
                    weaker, stronger = sorted((sure, findings[other].confidence))
                    either = 1 - (1 - stronger) * (1 - weaker * (weaker > BORROWED + 1e-6))
                    findings[other] = Finding(change.parts[0], (*findings[other].chromosomes, index), either)
                    continue
                partners.append(len(findings))
            findings.append(finding)
        # The donor of an insertion is short, and that is part of the same finding.
        return [finding for finding in findings if finding.change not in donors]

    def _tally(self, structural: Sequence[Finding]) -> Iterator[Finding]:
        """Add gains and losses, and mark the rearranged chromosomes that replace no homologue."""
        sets = self.sets
        normal = defaultdict(list)
        for index in self._normal:
            normal[self.names[self.chromosomes[index].label]].append(index)
        copies = Counter({name: len(indices) for name, indices in normal.items()})

        def has_room(name: str) -> bool:
            return (
                sum(copies[sex] for sex in SEX_CHROMOSOMES) if name in SEX_CHROMOSOMES else copies[name]
            ) < sets

        # What involves two centromeres cannot be written as extra, so it is counted first.
        for finding in sorted(structural, key=lambda f: (f.change.kind not in ("t", "dic"), -f.confidence)):
            change = finding.change
            if change.kind in ("t", "dic"):
                copies.update(change.names)
            elif change.names and has_room(change.names[0]):
                copies[change.names[0]] += 1
            else:
                change = replace(change, extra=True)
            yield replace(finding, change=change)

        doubts = sorted(1 - chromosome.confidence for chromosome in self.chromosomes)
        for name in self.names.values():
            if name not in SEX_CHROMOSOMES:
                indices = tuple(normal[name])
                sure = sorted(self.chromosomes[index].confidence for index in indices)
                yield from (
                    Finding(Change("gain", (name,)), indices, c)
                    for c in (sure or [1.0] * sets)[: max(copies[name] - sets, 0)]
                )
                # A chromosome that seems lost may be the most doubtful of the others.
                loss = Finding(Change("loss", (name,)), indices, 1 if name in self.lost else 1 - doubts[-1])
                yield from [loss] * (sets - copies[name])


def _change_of(chromosome: Chromosome, names: dict[int, str]) -> Change | None:
    """What one chromosome is, taken by itself; None if it is normal."""
    own = names[chromosome.label]
    origins = [names[label] for label in chromosome.origins]
    if not chromosome.centromeres:
        return Change("ace")
    if not chromosome.painted:
        return Change("r", extra=True) if chromosome.ring else Change("mar")
    if chromosome.ring:
        return Change("r", (own,))
    if len(origins) == 1:
        return Change("del", (own,)) if chromosome.shortened > 0.5 else None
    if len(chromosome.centromeres) > 1 and len(origins) == 2:
        return Change("dic", tuple(origins))
    parts = []
    for middle in range(len(origins) - 2, 0, -1):
        if (
            middle + 1 < len(origins)
            and origins[middle - 1] == origins[middle + 1]
            and origins[middle] != own
        ):
            parts.append(Change("ins", (origins[middle - 1], origins[middle])))
            del origins[middle : middle + 2]
    parts += [Change("t", pair) for pair in pairwise(origins)]
    if len(parts) == 1 and parts[0].kind == "ins":
        return parts[0]
    return Change("der", (own,), in_order(parts))
