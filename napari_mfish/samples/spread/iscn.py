"""The chromosomes that a karyotype string asks the simulator for."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from napari_mfish.errors import InputError
from napari_mfish.karyotype.iscn import SEX_CHROMOSOMES, Change, parse_iscn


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
    cell = parse_iscn(karyotype)
    count, changes, rearrangements = cell.count, Counter(cell.sex), []
    for change in cell.changes:
        simulated = _rearrangement(change, names)
        if change.kind == "gain":
            changes.update(change.names)
        elif change.kind != "loss":
            rearrangements.append(simulated)
        # The sex field already lists only the normal sex chromosomes that are there.
        gone = change.names if change.kind == "ins" and not change.extra else change.replaces
        changes.subtract(name for name in gone if name not in SEX_CHROMOSOMES)

    autosomes = [name for name in names if name not in SEX_CHROMOSOMES]
    besides = changes.total() + sum(rearrangement.count for rearrangement in rearrangements)
    ploidy = max(2, round((count - besides) / len(autosomes)))
    if (total := ploidy * len(autosomes) + besides) != count:
        raise InputError(f"The karyotype '{karyotype}' adds up to {total} chromosomes, not {count}.")
    changes.update(autosomes * ploidy)
    if overdrawn := -changes:
        raise InputError(
            f"The karyotype '{karyotype}' uses more copies of chromosome {min(overdrawn)} than the cell has."
        )
    return [name for name in names for _ in range(changes[name])], rearrangements


def _rearrangement(change: Change, names: Sequence[str]) -> Rearrangement:
    join = change.parts[0] if len(change.parts) == 1 else change
    derivative = change.names[0] if change.parts else None
    known = {*join.names} <= {*names} and derivative in (None, *join.names)
    if change.doubtful or not known or join.kind == "der" or (join.kind == "r" and not join.names):
        raise InputError(f"Cannot simulate '{change}': it is not a known finding on this kit's chromosomes.")
    return Rearrangement(join.kind, join.names, derivative)
