"""Many cells of one specimen: their clones, and the counts that radiation biologists report."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

from scipy.special import bdtrc

from napari_mfish.karyotype.findings import SURE, Cell, Finding
from napari_mfish.karyotype.iscn import Change, Karyotype, in_order, with_bands

T = TypeVar("T")

_FEW_CELLS = 5
# How often an artefact mimics one particular exchange, with a finding's or a suspicion's confidence.
_MIMICKED = {0.5: 0.03, 0.15: 0.08}
_CHANCE = 0.002


@dataclass(frozen=True)
class Recurrence:
    """One change across the case. `cells` gives its confidence in each cell that shows it."""

    change: Change
    cells: dict[str, float]
    clonal: bool

    @property
    def in_words(self) -> str:
        return ", ".join(name + "?" * (sure < SURE) for name, sure in self.cells.items())


@dataclass(frozen=True)
class Aberrations:
    cells: int
    aberrant_cells: int
    exchanges: int
    complex_exchanges: int
    dicentrics: int
    rings: int
    fragments: int

    @property
    def exchanges_per_cell(self) -> float:
        return self.exchanges / self.cells if self.cells else 0.0

    @property
    def in_words(self) -> str:
        return (
            f"Cells with a structural aberration: {self.aberrant_cells} of {self.cells}. "
            f"Exchanges: {self.exchanges} ({self.exchanges_per_cell:.2f} a cell), "
            f"of which complex: {self.complex_exchanges}. "
            f"Dicentrics: {self.dicentrics}. Rings: {self.rings}. Fragments: {self.fragments}."
        )


@dataclass(frozen=True, eq=False)
class Case:
    """The `cells` by name. Those in `excluded` count for nothing.

    `typed` are karyotypes that a person wrote for some cells. The case takes its breakpoints from them.
    """

    cells: Mapping[str, Cell]
    excluded: frozenset[str] = frozenset()
    typed: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def included(self) -> dict[str, Cell]:
        return {name: cell for name, cell in self.cells.items() if name not in self.excluded}

    @cached_property
    def sex(self) -> str:
        """The specimen's own sex chromosomes: XX or XY if any cell has those, and else the commonest."""
        seen = Counter(cell.sex_chromosomes for cell in self.included.values() if cell.sets == 2)
        # One cell in ten is too few: it more likely has a miscalled chromosome.
        usual = [
            sex for sex, count in seen.most_common() if sex in ("XX", "XY") and count > 0.1 * seen.total()
        ]
        return usual[0] if usual else _commonest(cell.sex_chromosomes for cell in self.included.values())

    @cached_property
    def recurrences(self) -> tuple[Recurrence, ...]:
        """The table of findings by cell. A mere suspicion is listed only where the case confirms it.

        An exchange is listed once, whether a cell shows both its products or one.
        """
        seen: dict[Change, dict[str, float]] = defaultdict(dict)
        written: set[tuple[Change, str]] = set()
        for name, cell in self.included.items():
            findings = self._findings(cell)
            written |= {(event, name) for finding in findings for event in _events(finding.change)}
            for finding in (*findings, *cell.suspicions):
                for event in _events(finding.change):
                    seen[event][name] = max(seen[event].get(name, 0), finding.confidence)
        table = []
        for event in in_order(seen):
            clonal = self._is_clonal(event, seen[event])
            cells = {
                n: sure
                for n, sure in seen[event].items()
                if (event, n) in written or (clonal and sure >= min(_MIMICKED))
            }
            if cells:
                table.append(Recurrence(event, cells, clonal))
        return tuple(table)

    @cached_property
    def iscn(self) -> str:
        """The clones with their cell counts, the normal one last. What is not clonal is left out.

        A single cell can show no clone, so it is written as it is.
        """
        if len(self.included) < 2:
            return "".join(
                f"{self.typed.get(name) or cell.karyotype}[1]" for name, cell in self.included.items()
            )
        clonal = [recurrence for recurrence in self.recurrences if recurrence.clonal]
        groups = defaultdict(list)
        for name in self.included:
            groups[frozenset(r.change for r in clonal if name in r.cells)].append(name)
        clones = []
        for family in _linked(events for events in groups if events):
            names = [name for events in family for name in groups[events]]
            if all(len(groups[events]) >= 2 for events in family):
                clones += [
                    (len(groups[own]), f"{self._stemline(own, groups[own])}[{len(groups[own])}]")
                    for own in family
                ]
            else:
                clones.append((len(names), self._composite(frozenset().union(*family), names)))
        texts = [text for _, text in sorted(clones, key=lambda clone: (-clone[0], clone[1]))]
        if normal := groups.get(frozenset()):
            texts.append(f"{self._stemline(frozenset(), normal)}[{len(normal)}]")
        return with_bands("/".join(texts), (self.typed[name] for name in self.included if name in self.typed))

    @cached_property
    def warning(self) -> str:
        """What the karyotype leaves out, although it may be a clone's."""
        return " ".join((*self._too_few_cells(), *self._too_short()))

    def _too_few_cells(self) -> Iterator[str]:
        left_out = [str(found.change) for found in self.recurrences if not found.clonal]
        if left_out and 1 < len(self.included) < _FEW_CELLS:
            yield f"Left out as not clonal: {', '.join(left_out)}. So few cells cannot rule out a clone."

    def _too_short(self) -> Iterator[str]:
        cells = Counter(
            event
            for cell in self.included.values()
            for event in {event for finding in cell.unresolved for event in _events(finding.change)}
        )
        clonal = {found.change for found in self.recurrences if found.clonal}
        return (
            f"{event} is suspected in {count} cells, but is too short to call. Check it with other probes."
            for event, count in cells.most_common()
            if event not in clonal and self._beyond_chance(count, 2, min(_MIMICKED.values()))
        )

    @cached_property
    def aberrations(self) -> Aberrations:
        structural = [
            [f.change for f in cell.findings if not f.change.numerical] for cell in self.included.values()
        ]
        breaks = [count for changes in structural for count in _breaks_per_exchange(changes)]
        kinds = Counter(change.kind for changes in structural for change in changes)
        return Aberrations(
            cells=len(structural),
            aberrant_cells=sum(map(bool, structural)),
            exchanges=len(breaks),
            complex_exchanges=sum(count >= 3 for count in breaks),
            dicentrics=kinds["dic"],
            rings=kinds["r"],
            fragments=kinds["ace"],
        )

    def _is_clonal(self, event: Change, cells: Mapping[str, float]) -> bool:
        """ISCN's rule among the cells that surely show it, or more doubtful cells than artefacts explain."""
        if event.kind == "ace":
            return False
        # Spreading loses chromosomes, so a loss needs three cells.
        needed = 3 if event.kind == "loss" else 2
        if sum(sure >= SURE for sure in cells.values()) >= needed:
            return True
        return any(
            self._beyond_chance(sum(sure >= least for sure in cells.values()), needed, rate)
            for least, rate in _MIMICKED.items()
        )

    def _beyond_chance(self, count: int, needed: int, rate: float) -> bool:
        return count > needed and bdtrc(count - 1, len(self.included), rate) < _CHANCE

    def _findings(self, cell: Cell) -> tuple[Finding, ...]:
        """The cell's findings, with sex chromosomes gained or lost against the specimen's own."""
        own, usual = Counter(cell.sex_chromosomes), Counter(self.sex)
        changes = [Change("gain", (name,)) for name in (own - usual).elements()]
        changes += [Change("loss", (name,)) for name in (usual - own).elements()]
        sure = min(chromosome.confidence for chromosome in cell.chromosomes)
        return (*cell.findings, *(Finding(change, (), sure) for change in changes if cell.sets == 2))

    def _stemline(self, events: frozenset[Change], names: list[str]) -> Karyotype:
        """The karyotype that has just these `events`, written as most of the named cells write them."""
        cells = [self.included[name] for name in names]
        changes: list[Change] = []
        for event in in_order(events):
            if not any(event in _events(change) for change in changes):
                written = [_terms(self._findings(cell), event, events) for cell in cells]
                suspected = [_terms(cell.suspicions, event, events)[:1] for cell in cells]
                changes += _commonest([*filter(None, written)] or [*filter(None, suspected)] or [(event,)])
        sets = _commonest(cell.sets for cell in cells)
        sex = Counter(self.sex if sets == 2 else _commonest(cell.sex_chromosomes for cell in cells))
        count = sets * (len(cells[0].species) - 2) + sex.total() + sum(map(_net_gain, changes))
        sex.subtract(name for change in changes for name in change.replaces)
        return Karyotype(count, "".join(sorted(sex.elements())), tuple(changes))

    def _composite(self, events: frozenset[Change], names: list[str]) -> str:
        counts = sorted(self.included[name].karyotype.count for name in names)
        span = "~".join(map(str, sorted({counts[0], counts[-1]})))
        _, _, rest = str(self._stemline(events, names)).partition(",")
        return f"{span},{rest}[cp{len(names)}]"


def _commonest(values: Iterable[T]) -> T:
    return Counter(values).most_common(1)[0][0]


def _events(change: Change) -> tuple[Change, ...]:
    return change.exchanges or (change.plain(),)


def _terms(findings: Iterable[Finding], event: Change, clonal: frozenset[Change]) -> tuple[Change, ...]:
    """How `findings` write the `event`, without doubt and leaving out terms that are not wholly clonal."""
    changes = (replace(finding.change, doubtful=False) for finding in findings)
    return in_order(
        change for change in changes if event in _events(change) and set(_events(change)) <= clonal
    )


def _net_gain(change: Change) -> int:
    """What a term adds to the count of chromosomes."""
    return {"t": 2, "loss": 0, "ace": 0}.get(change.kind, 1) - len(change.replaces)


def _linked(sets: Iterable[frozenset[T]]) -> list[list[frozenset[T]]]:
    """Gather the sets that share a member, directly or through others."""
    families: list[list[frozenset[T]]] = []
    for members in sets:
        kin = [family for family in families if any(members & other for other in family)]
        families = [family for family in families if family not in kin]
        families.append([*(other for family in kin for other in family), members])
    return families


def _breaks_per_exchange(changes: Iterable[Change]) -> list[int]:
    """Joins that share a chromosome make one exchange. It has a break in each, and an insertion one more."""
    joins = {join for change in changes for join in change.exchanges}
    insertions = [frozenset(join.names) for join in joins if join.kind == "ins"]
    return [
        len(frozenset().union(*family)) + sum(pair in insertions for pair in family)
        for family in _linked(frozenset(join.names) for join in joins)
    ]
