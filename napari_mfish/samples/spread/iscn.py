"""Reading one cell's karyotype string."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from napari_mfish.errors import InputError

_SEX = ("X", "Y")
_PARTNERS = {"t": 2, "ins": 2, "dic": 2, "r": 1, "del": 1}
_REARRANGEMENT = re.compile(
    r"(?P<extra>\+?)(der\((?P<derivative>\w+)\)(?=t|ins))?(?P<kind>t|ins|dic|r|del)\((?P<names>[\w;]+)\)"
)


@dataclass(frozen=True)
class Rearrangement:
    """`kind` is ISCN's symbol. With a `derivative`, only the product with that centromere is present."""

    kind: str
    names: tuple[str, ...] = ()
    derivative: str | None = None

    @property
    def sources(self) -> tuple[str, ...]:
        """The homologues that it can replace."""
        return (self.derivative,) if self.derivative else self.names

    @property
    def count(self) -> int:
        return {"ace": 0, "dic": 1, "mar": 1}.get(self.kind, len(self.sources))


def parse_karyotype(karyotype: str, names: Sequence[str]) -> tuple[list[str], list[Rearrangement]]:
    """The normal chromosomes and the rearrangements of a cell, in a species with those `names`."""
    count, *findings = "".join(karyotype.split()).split(",")
    if not count.isdecimal():
        raise InputError(f"The karyotype '{karyotype}' must start with the number of chromosomes.")
    changes = Counter(findings.pop(0) if findings and re.fullmatch("[XY]+", findings[0]) else "")
    rearrangements = []
    for finding in findings:
        sign, name = finding[:1], finding[1:]
        lost: tuple[str, ...] = ()
        if sign == "+" and name in names:
            changes[name] += 1
        elif sign == "-" and name in names:
            lost = (name,)
        else:
            rearrangements.append(_rearrangement(finding, names))
            lost = () if sign == "+" else rearrangements[-1].sources
        # The sex field already lists only the normal sex chromosomes that are there.
        changes.subtract(name for name in lost if name not in _SEX)

    autosomes = [name for name in names if name not in _SEX]
    besides = changes.total() + sum(rearrangement.count for rearrangement in rearrangements)
    ploidy = max(2, round((int(count) - besides) / len(autosomes)))
    if (total := ploidy * len(autosomes) + besides) != int(count):
        raise InputError(f"The karyotype '{karyotype}' adds up to {total} chromosomes, not {count}.")
    changes.update(autosomes * ploidy)
    if overdrawn := -changes:
        raise InputError(
            f"The karyotype '{karyotype}' uses more copies of chromosome {min(overdrawn)} than the cell has."
        )
    return [name for name in names for _ in range(changes[name])], rearrangements


def _rearrangement(finding: str, names: Sequence[str]) -> Rearrangement:
    if finding in ("+mar", "+ace"):
        return Rearrangement(finding[1:])
    if match := _REARRANGEMENT.fullmatch(finding):
        kind, partners, derivative = match["kind"], tuple(match["names"].split(";")), match["derivative"]
        if len(partners) == _PARTNERS[kind] and {*partners} <= {*names} and derivative in (None, *partners):
            return Rearrangement(kind, partners, derivative)
    raise InputError(f"Cannot simulate '{finding}': it is not a known finding on this kit's chromosomes.")
