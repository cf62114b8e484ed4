"""Joining pieces into chromosomes, by outline, colour and size."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from napari_mfish.spread.genome import ChromosomeClass
from napari_mfish.spread.homologues import Floats, Sizes
from napari_mfish.spread.links import Links, find_links
from napari_mfish.spread.mixture import colour_likelihood
from napari_mfish.spread.pieces import cut_pieces
from napari_mfish.spread.pixels import Pixels, Rows, group_rows
from napari_mfish.spread.scale import WIDTH
from napari_mfish.spread.tune import T

Group = frozenset[int]


@dataclass(frozen=True, eq=False)
class Assembled:
    """One chromosome's own pixels, and the log odds by which that beats joining or cutting it."""

    rows: Rows
    area: float  # with what lies under other chromosomes
    margin: float


def assemble(
    pixels: Pixels, evidence: NDArray[np.float32], species: tuple[ChromosomeClass, ...]
) -> tuple[list[Assembled], Sizes]:
    numbers = cut_pieces(pixels, evidence.argmax(axis=1))
    pieces = group_rows(numbers)
    links = find_links(pixels, numbers, pieces)
    areas = np.array([len(rows) for rows in pieces], float)
    means = np.array([evidence[rows].mean(axis=0) for rows in pieces])
    crossing = pixels.image(numbers == 0).view(np.uint8)
    import cv2

    beside_crossing = cv2.dilate(crossing, np.ones((3, 3), np.uint8))[pixels.mask]
    buried = np.array([beside_crossing[rows].sum() for rows in pieces]) * T.buried * WIDTH
    cut_off = np.array([pixels.at_edge(rows) for rows in pieces])

    groups = [frozenset([index]) for index in range(len(pieces))]
    classes = means.argmax(axis=1)
    sizes = Sizes.fit(species, areas, classes)
    for _ in range(2):
        judge = _Judge(links, areas, means, buried, cut_off, sizes)
        groups = judge.best_groups([frozenset([index]) for index in range(len(pieces))])
        members = [sorted(group) for group in groups]
        sizes = Sizes.fit(
            species,
            np.array([judge.area(group) for group in groups]),
            np.array([(areas[m] @ means[m]).argmax() for m in members]),
        )
    return [
        Assembled(
            np.concatenate([pieces[index] for index in sorted(group)]),
            judge.area(group),
            judge.margin(group, groups),
        )
        for group in groups
    ], sizes


class _Judge:
    """Scores a group of pieces as one chromosome, in log odds that add up over the cell."""

    def __init__(
        self,
        links: Links,
        areas: Floats,
        means: Floats,
        buried: Floats,
        cut_off: NDArray[np.bool_],
        sizes: Sizes,
    ) -> None:
        self.links, self.areas, self.means, self.buried, self.cut_off, self.sizes = (
            links,
            areas,
            means,
            buried,
            cut_off,
            sizes,
        )
        self.colours = colour_likelihood(means, areas)
        self.neighbours: list[set[int]] = [set() for _ in areas]
        for a, b in links:
            self.neighbours[a].add(b)
            self.neighbours[b].add(a)
        self.score = cache(self._score)

    def area(self, group: Group) -> float:
        members = sorted(group)
        hidden = sum(link.hidden for link in self._tree(group) or [])
        return float(self.areas[members].sum() + max(hidden, self.buried[members].sum()))

    def _tree(self, group: Group):
        """The strongest links that connect the group, or None if none do."""
        reached, tree = {min(group)}, []
        while len(reached) < len(group):
            options = [
                (self.links[min(a, b), max(a, b)], b)
                for a in reached
                for b in self.neighbours[a] & group - reached
            ]
            if not options:
                return None
            link, piece = max(options)
            reached.add(piece)
            tree.append(link)
        return tree

    def _score(self, group: Group) -> float:
        if not group:
            return 0.0
        tree = self._tree(group)
        if tree is None:
            return -np.inf
        members, area = sorted(group), self.area(group)
        colours = self.colours[members]
        size = self.sizes.likelihood(area, partial=self.cut_off[members].any())
        normal = (colours.sum(axis=0) + size).max()
        # A rearranged chromosome may be any size, but for a crumb or a giant.
        origins = len(set(colours.argmax(axis=1)))
        odd_size = T.small * max(np.log(self.sizes.areas.min() / area), 0) + T.large * max(
            np.log(area / self.sizes.areas.max()), 0
        )
        rearranged = -T.rearr - T.origin * max(origins - 2, 0) - odd_size - (T.lone if origins == 1 else 0)
        return float(max(normal, rearranged) + sum(link.odds for link in tree) - T.each)

    def _moves(self, group: Group, owner: dict[int, Group]):
        """Ways to regroup `group` with a neighbour, each with its gain."""
        others = {owner[b] for a in group for b in self.neighbours[a]} - {group}
        for other in sorted(others, key=min):
            before = self.score(group) + self.score(other)
            yield self.score(group | other) - before, (group, other), (group | other,)
            if len(group) > 1:
                for piece in sorted(group):
                    if self.neighbours[piece] & other:
                        after = group - {piece}, other | {piece}
                        yield sum(map(self.score, after)) - before, (group, other), after
                        for swapped in sorted(other) if len(other) > 1 else ():
                            after = group - {piece} | {swapped}, other - {swapped} | {piece}
                            yield sum(map(self.score, after)) - before, (group, other), after
        if len(group) > 1:
            for piece in sorted(group):
                after = group - {piece}, frozenset([piece])
                yield sum(map(self.score, after)) - self.score(group), (group,), after

    def best_groups(self, groups: list[Group]) -> list[Group]:
        """Make the most gainful move until none gains."""
        owner = {piece: group for group in groups for piece in group}
        best = {}
        stale = set(groups)
        while True:
            for group in stale:
                best[group] = max(self._moves(group, owner), key=lambda move: move[0], default=(0, (), ()))
            gain, before, after = max(best.values(), key=lambda move: move[0])
            if gain <= 1e-9:
                return sorted(best, key=min)
            for group in before:
                del best[group]
            owner.update({piece: group for group in after for piece in group})
            stale = {*after, *(owner[b] for group in after for a in group for b in self.neighbours[a])}

    def margin(self, group: Group, groups: list[Group]) -> float:
        owner = {piece: g for g in groups for piece in g}
        return min(
            (-gain for gain, before, after in self._moves(group, owner) if len(before) != len(after)),
            default=np.inf,
        )
