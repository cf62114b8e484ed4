"""One cell's karyotype in ISCN, as far as whole-chromosome paints support it: no bands."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, cast

from napari_mfish.errors import InputError

Kind = Literal["gain", "loss", "t", "der", "ins", "dic", "r", "del", "mar", "ace"]
SEX_CHROMOSOMES = ("X", "Y")

_NAME = r"(?:\d+|X|Y)"
_JOINED = rf"(t|ins|dic)\(({_NAME});({_NAME})\)"
_CHANGE = re.compile(
    rf"(?P<sign>[+-]?)(?:(?P<whole>{_NAME})|(?P<unknown>mar|ace|r)|(?P<joined>{_JOINED})"
    rf"|(?P<kind>der|del|r)\((?P<name>{_NAME})\)(?P<parts>(?:{_JOINED})*))"
)


def rank(name: str) -> int:
    """ISCN's order: X, Y, then the autosomes."""
    return SEX_CHROMOSOMES.index(name) - 2 if name in SEX_CHROMOSOMES else int(name)


@dataclass(frozen=True)
class Change:
    """One term of a karyotype.

    An `ins` names its recipient first. A `der` names the chromosome that gives its centromere, and its
    `parts` say how it arose. `extra` marks a chromosome that lies beside a full set of homologues.
    """

    kind: Kind
    names: tuple[str, ...] = ()
    parts: tuple["Change", ...] = ()
    extra: bool = False
    doubtful: bool = False

    def __post_init__(self) -> None:
        if self.kind in ("t", "dic"):
            object.__setattr__(self, "names", tuple(sorted(self.names, key=rank)))
        if self.kind in ("gain", "mar", "ace"):
            object.__setattr__(self, "extra", True)

    def __str__(self) -> str:
        sign = "-" if self.kind == "loss" else "+" * self.extra
        names = f"({';'.join(self.names)})" if self.names else ""
        body = self.names[0] if self.numerical else self.kind + names + "".join(map(str, self.parts))
        return sign + "?" * self.doubtful + body

    @property
    def numerical(self) -> bool:
        return self.kind in ("gain", "loss")

    @property
    def exchanges(self) -> tuple["Change", ...]:
        """The joins between two chromosomes that it holds, each as a plain `t`, `ins` or `dic`."""
        return (self.plain(),) if len(self.names) == 2 else self.parts

    @property
    def replaces(self) -> tuple[str, ...]:
        """The homologues that are gone, or in whose place its chromosomes stand."""
        return () if self.extra else self.names if self.kind in ("t", "dic") else self.names[:1]

    def plain(self) -> "Change":
        """The same change without doubt or plus sign, by which it is recognised in other cells."""
        return replace(self, extra=False, doubtful=False)

    def order(self) -> tuple[object, ...]:
        if not self.names:
            return 1, ("r", "mar", "ace").index(self.kind), str(self)
        ranks = [rank(name) for name in self.names]
        return 0, ranks[0], not self.numerical, self.kind, ranks, str(self)


@dataclass(frozen=True)
class Karyotype:
    """`sex` lists the normal sex chromosomes that are there."""

    count: int
    sex: str
    changes: tuple[Change, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "changes", in_order(self.changes))

    def __str__(self) -> str:
        return ",".join(filter(None, [str(self.count), self.sex, *map(str, self.changes)]))


def in_order(changes: Iterable[Change]) -> tuple[Change, ...]:
    return tuple(sorted(changes, key=Change.order))


def parse_iscn(text: str) -> Karyotype:
    """Read one cell's karyotype. Breakpoints such as `(q34;q11)` are passed over.

    >>> str(parse_iscn("47, XY, +21, t(22;9)(q11;q34)"))
    '47,XY,t(9;22),+21'
    """
    count, *terms = without_bands(text).split(",")
    if not count.isdecimal():
        raise InputError(f"The karyotype '{text}' must start with the number of chromosomes.")
    sex = terms.pop(0) if terms and re.fullmatch("[XY]+", terms[0]) else ""
    return Karyotype(int(count), sex, tuple(_parse_change(term) for term in terms))


def without_bands(text: str) -> str:
    return re.sub(r"\s|\(\??[pq][\dpqter.;?~]*\)", "", text).replace("\N{MINUS SIGN}", "-")


def with_bands(text: str, typed: Iterable[str]) -> str:
    """`text` with each term's breakpoints, as the `typed` karyotypes most often give them."""
    terms = Counter(re.sub(r"\s", "", term) for karyotype in typed for term in karyotype.split(","))
    banded = {
        without_bands(t).replace("?", ""): t
        for t, _ in reversed(terms.most_common())
        if t != without_bands(t)
    }
    return re.sub(r"[^,/\[]+", lambda term: banded.get(term[0], term[0]), text)


def describes(text: str, karyotype: Karyotype) -> bool:
    """Whether `text` is the `karyotype`, but for breakpoints, doubt and the order of its terms."""
    try:
        return parse_iscn(text.replace("?", "")) == parse_iscn(str(karyotype).replace("?", ""))
    except InputError:
        return False


def _parse_change(term: str) -> Change:
    found = _CHANGE.fullmatch(term.replace("?", ""))
    if (
        found is None
        or (found["whole"] and not found["sign"])
        or (found["sign"] == "-" and not found["whole"])
        or (found["parts"] and found["kind"] != "der")
    ):
        raise InputError(f"'{term}' is not a finding that whole-chromosome paints can show.")
    joins = tuple(Change(kind, (a, b)) for kind, a, b in re.findall(_JOINED, found[0]))
    if found["whole"]:
        change = Change("gain" if found["sign"] == "+" else "loss", (found["whole"],))
    elif found["joined"]:
        change = joins[0]
    else:
        names = (found["name"],) if found["name"] else ()
        change = Change(cast(Kind, found["kind"] or found["unknown"]), names, joins)
    return replace(change, extra=found["sign"] == "+", doubtful="?" in term)
