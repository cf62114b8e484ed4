"""Joining pieces into chromosomes, by outline, colour and size."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_mfish.errors import InputError
from napari_mfish.spread.genome import ChromosomeClass
from napari_mfish.spread.homologues import Sizes, ploidy
from napari_mfish.spread.links import Link, find_links
from napari_mfish.spread.mixture import Evidence, colour_likelihood, mean_of_rows
from napari_mfish.spread.pieces import cut_pieces
from napari_mfish.spread.pixels import Pixels, Rows, group_rows
from napari_mfish.spread.scale import WIDTH
from napari_mfish.spread.twins import are_twins, part_twins, usual_width

Group = frozenset[int]
"""Pieces that are taken to be one chromosome."""

_BURIED = 0.15  # widths of chromosome that a crossing hides behind each pixel beside it
_MOST_PIECES = 20  # in one chromosome
_HOPELESS_LINK = -6.0
_CRUMB_COST = 1.0  # costs are in log odds; these two for each factor e of area
_GIANT_COST = 15.0
_REARRANGED_COST = 9.0
_IN_COMPANY = 2.0
_RECIPROCAL = 3.0  # off the cost, where another chromosome has the same two origins
_FURTHER_ORIGIN_COST = 6.5
_ODD_SIZE_COST = 1.5  # on top, for one colour at the wrong size
_CHROMOSOME_COST = 0.3
_WELCOME, _SURPLUS_COST = 2.0, 1.0
_SEAMLESS = 5.0  # a link's log odds above which a cut through it stays in doubt


@dataclass(frozen=True, eq=False)
class Assembled:
    """One chromosome's own pixels, and the log odds by which that beats joining or cutting it."""

    rows: Rows
    area: float  # with what lies under other chromosomes
    margin: float


class _Move(NamedTuple):
    gain: float
    before: tuple[Group, ...]
    after: tuple[Group, ...]


def assemble(
    pixels: Pixels, evidence: Evidence, species: tuple[ChromosomeClass, ...]
) -> tuple[list[Assembled], Sizes]:
    """The chromosomes, and the size that each class has in this cell."""
    pieces = _Pieces(pixels, evidence)
    groups = [frozenset([index]) for index in range(len(pieces.rows))]
    rearranged: list[Group] = []
    for _ in range(2):
        sizes = Sizes.fit(
            species, np.array(list(map(pieces.area, groups))), np.array(list(map(pieces.kind, groups)))
        )
        search = _Search(pieces, sizes, groups, rearranged)
        groups = search.improve()
        rearranged = search.rearranged(groups)
    rows = [np.concatenate([pieces.rows[index] for index in sorted(group)]) for group in groups]
    copies, found = Counter(map(pieces.kind, groups)), []
    width = cache(partial(usual_width, pixels, rows))
    for own, group in zip(rows, groups, strict=True):
        area, kind = pieces.area(group), pieces.kind(group)
        known = species[kind].length is not None and kind < len(species) - 1  # a Y comes alone, in any size
        if known and are_twins(
            pixels.colours[own], area / sizes.areas[kind], pieces.lead(group), copies[kind]
        ):
            first = part_twins(pixels, own, width())
            found += [Assembled(own[side], area * side.mean(), 0) for side in (first, ~first) if side.any()]
        else:
            found.append(Assembled(own, area, search.margin(group)))
    return found, sizes


class _Pieces:
    """What is known of each piece, and of a group whatever the sizes."""

    def __init__(self, pixels: Pixels, evidence: Evidence) -> None:
        numbers = cut_pieces(pixels, evidence.argmax(axis=1))
        self.rows = group_rows(numbers)
        if not self.rows:
            raise InputError("no chromosomes were found.")
        self._areas = [len(rows) for rows in self.rows]
        self._means = np.array([mean_of_rows(evidence[rows]) for rows in self.rows])
        self.colours = colour_likelihood(self._means, np.array(self._areas))
        self.origins = self._means.argmax(axis=1).tolist()
        self.cut_off = {index for index, rows in enumerate(self.rows) if pixels.at_edge(rows)}
        crossing = pixels.image(numbers == 0).view(np.uint8)
        beside_crossing = cv2.dilate(crossing, np.ones((3, 3), np.uint8))[pixels.mask]
        self._buried = [int(beside_crossing[rows].sum()) * _BURIED * WIDTH for rows in self.rows]
        self.links: list[dict[int, Link]] = [{} for _ in self.rows]
        for (a, b), link in find_links(pixels, numbers, self.rows).items():
            if link.odds > _HOPELESS_LINK:
                self.links[a][b] = self.links[b][a] = link
        self.tree, self.area, self.kind = cache(self._tree), cache(self._area), cache(self._kind)
        self.by_origins = cache(self._by_origins)

    def _area(self, group: Group) -> float:
        hidden = sum(link.hidden for link in self.tree(group) or ())
        return sum(self._areas[i] for i in group) + max(hidden, sum(self._buried[i] for i in group))

    def _kind(self, group: Group) -> int:
        return int(self._evidence(group).argmax())

    def _by_origins(self, group: Group) -> list[float]:
        """The log likelihood of its colours with one origin, with two and so on, the largest ones first."""
        pieces = sorted(group, key=lambda piece: -self._areas[piece])
        origins = list(dict.fromkeys(self.origins[piece] for piece in pieces))
        if len(origins) == 1:
            return [0.0]
        return np.maximum.accumulate(self.colours[pieces][:, origins], axis=1).sum(axis=0).tolist()

    def lead(self, group: Group) -> float:
        """By how much its colour favours one class. With little lead, a large one may be of a like colour."""
        runner_up, best = np.sort(self._evidence(group))[-2:]
        return float(best - runner_up)

    def _evidence(self, group: Group) -> Evidence:
        areas = np.array([self._areas[i] for i in group], np.float32)
        return areas @ self._means[list(group)] / areas.sum()

    def _tree(self, group: Group) -> list[Link] | None:
        """The strongest links that connect the group, or None if none do."""
        reached, tree = {min(group)}, []
        while left := group - reached:
            options = [(self.links[a][b], b) for a in reached for b in left if b in self.links[a]]
            if not options:
                return None
            link, piece = max(options, key=lambda option: option[0].odds)
            reached.add(piece)
            tree.append(link)
        return tree


class _Room:
    """How a cell, as grouped so far, would take one more whole chromosome of each class, in log odds."""

    def __init__(self, pieces: _Pieces, groups: list[Group], classes: int) -> None:
        # Before anything is joined, the pieces outnumber the chromosomes and say little.
        self._known = len(groups) < len(pieces.rows)
        self._sets = ploidy(len(groups), classes)
        self._plain: dict[int, tuple[Group, int]] = {}
        self._copies, mixed = np.zeros((2, classes), int)
        for group in groups:
            origins = sorted({pieces.origins[piece] for piece in group})
            (mixed if len(origins) > 1 else self._copies)[origins] += 1
            if len(origins) == 1:
                self._plain |= dict.fromkeys(group, (group, origins[0]))
        # A missing homologue is welcome, which parts two chromosomes that touch end to end, unless the two
        # products of an exchange account for it.
        self._welcome = _WELCOME * ((self._copies < self._sets) & (mixed < 2))
        self._welcome[-2:] = 0

    def for_group(self, group: Group) -> NDArray[np.float64] | float:
        if not self._known:
            return 0.0
        others = self._copies.copy()
        for _, kind in {self._plain[piece] for piece in group if piece in self._plain}:
            others[kind] -= 1
        return np.where(others >= self._sets, -_SURPLUS_COST, self._welcome)


class _Search:
    """Regroups pieces, one best move at a time, to raise log odds that add up over the cell."""

    def __init__(self, pieces: _Pieces, sizes: Sizes, groups: list[Group], rearranged: list[Group]) -> None:
        """Where some chromosomes are `rearranged`, one more is less of a surprise."""
        relief = _IN_COMPANY * math.log1p(max(len(rearranged) - 1, 0))
        self._exchange_cost, self._further_cost = _REARRANGED_COST - relief, _FURTHER_ORIGIN_COST - relief
        self._products = {group: {pieces.origins[piece] for piece in group} for group in rearranged}
        self._pieces, self._sizes = pieces, sizes
        self._smallest, self._largest = sizes.areas.min(), sizes.areas.max()
        self._owner = {piece: group for group in groups for piece in group}
        self._room = _Room(pieces, groups, len(sizes.areas))
        self._score = cache(self._as_one_chromosome)

    def improve(self) -> list[Group]:
        best: dict[Group, _Move] = {}
        stale = set(self._owner.values())
        while True:
            for group in sorted(stale, key=min):
                best[group] = max(self._moves(group), key=lambda move: move.gain, default=_Move(0, (), ()))
            move = max(best.values(), key=lambda move: move.gain)
            if move.gain <= 1e-9:
                return sorted(best, key=min)
            for group in move.before:
                del best[group]
            self._owner.update({piece: group for group in move.after for piece in group})
            stale = {*move.after, *(other for group in move.after for other in self._neighbours(group))}

    def rearranged(self, groups: list[Group]) -> list[Group]:
        return [group for group in groups if len(group) > 1 and np.subtract(*self._readings(group)) < 0]

    def margin(self, group: Group) -> float:
        recounts = (move for move in self._moves(group) if len(move.before) != len(move.after))
        cut = (link for a in group for b, link in self._pieces.links[a].items() if b not in group)
        margins = (*(-move.gain for move in recounts), *(_SEAMLESS - link.odds for link in cut))
        return min(margins, default=math.inf)

    def _as_one_chromosome(self, group: Group) -> float:
        if len(group) > _MOST_PIECES or (tree := self._pieces.tree(group)) is None:
            return -math.inf
        return max(self._readings(group)) + sum(link.odds for link in tree) - _CHROMOSOME_COST

    def _readings(self, group: Group) -> tuple[float, float]:
        """Its log odds as a normal chromosome, and as a rearranged one."""
        pieces = self._pieces
        area = pieces.area(group)
        size = self._sizes.likelihood(area, partial=bool(group & pieces.cut_off))
        normal = sum((pieces.colours[piece] for piece in group), size + self._room.for_group(group)).max()
        return normal, self._as_rearranged(group, area)

    def _as_rearranged(self, group: Group, area: float) -> float:
        """It may be any size, but for a crumb or a giant. Each further origin is another exchange."""
        odd_size = _CRUMB_COST * max(math.log(self._smallest / area), 0)
        odd_size += _GIANT_COST * max(math.log(area / self._largest), 0)
        by_origins = self._pieces.by_origins(group)
        costs = [self._exchange_cost + _ODD_SIZE_COST]
        costs += [self._exchange_cost + self._further_cost * more for more in range(len(by_origins) - 1)]
        origins = {self._pieces.origins[piece] for piece in group}
        reciprocal = len(origins) == 2 and any(
            theirs == origins and other.isdisjoint(group) for other, theirs in self._products.items()
        )
        best = max(fit - cost for fit, cost in zip(by_origins, costs, strict=True))
        return best - odd_size + _RECIPROCAL * reciprocal

    def _neighbours(self, group: Group) -> list[Group]:
        return sorted({self._owner[b] for a in group for b in self._pieces.links[a]} - {group}, key=min)

    def _moves(self, group: Group) -> Iterator[_Move]:
        for before, after in self._regroupings(group):
            yield _Move(sum(map(self._score, after)) - sum(map(self._score, before)), before, after)

    def _regroupings(self, group: Group) -> Iterator[tuple[tuple[Group, ...], tuple[Group, ...]]]:
        """Join a neighbour, give it a piece or swap one with it, or set a piece free."""
        spare = sorted(group) if len(group) > 1 else []
        for other in self._neighbours(group):
            yield (group, other), (group | other,)
            for piece in spare:
                if not other.isdisjoint(self._pieces.links[piece]):
                    yield (group, other), (group - {piece}, other | {piece})
                    for swapped in sorted(other) if len(other) > 1 else ():
                        yield (group, other), (group - {piece} | {swapped}, other - {swapped} | {piece})
        for piece in spare:
            yield (group,), (group - {piece}, frozenset([piece]))
