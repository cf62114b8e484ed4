"""Where each class and each chromosome stands in a karyogram."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from napari_mfish.karyotype.findings import REVIEW_BELOW, Cell
from napari_mfish.karyotype.tiles import TILE_WIDTH, Tile
from napari_mfish.spread.genome import HUMAN

UNPLACED = ("mar", "ace")
MARKED = (255, 150, 0)
_HUMAN_ROWS = (5, 7, 6, 6)
_GAP, _CLASS_GAP, _MARKS, _CAPTION = 6, 26, 18, 30


@dataclass(frozen=True)
class Slot:
    """One class. Its line runs from `left` to `right` at the height `foot`, with its name underneath."""

    name: str
    left: float
    right: float
    top: float
    foot: float


@dataclass(frozen=True)
class Placed:
    """One chromosome's tile. `marks` are an arrowhead if it is rearranged, and a question mark for doubt."""

    index: int
    left: int
    top: int
    slot: Slot
    rearranged: bool
    doubtful: bool


@dataclass(frozen=True)
class Layout:
    width: int
    height: int
    slots: tuple[Slot, ...]
    placed: tuple[Placed, ...]


def arrange(
    cell: Cell, tiles: Sequence[Tile], *, scale: float = 1, abreast: int = 1, spare_slots: bool = False
) -> Layout:
    """Homologues stand together with their centromeres level, and each derivative beside them.

    `abreast` of the standard rows share a line. `spare_slots` offers places for markers and fragments
    even where there are none.
    """
    gap, class_gap = _GAP * scale, _CLASS_GAP * scale / abreast
    rows = _rows(cell, spare_slots)
    rows = [
        {name: members for row in rows[start : start + abreast] for name, members in row.items()}
        for start in range(0, len(rows), abreast)
    ]
    rearranged = {i for finding in cell.findings if not finding.change.numerical for i in finding.chromosomes}
    levels = [
        tile.row_of(chromosome.centromeres[0] if chromosome.centromeres else 0.5)
        for tile, chromosome in zip(tiles, cell.chromosomes, strict=True)
    ]

    def filled(members: Sequence[int]) -> float:
        return sum(tiles[index].colour.shape[1] + gap for index in members)

    def span(members: Sequence[int]) -> float:
        return max(filled(members), 1.5 * TILE_WIDTH * scale)

    width = max(sum(span(members) + class_gap for members in row.values()) for row in rows)
    slots, placed, top = [], [], 2 * gap
    for row in rows:
        inside = [index for members in row.values() for index in members]
        # Centromeres are level within a class only: across a row they would waste much height.
        above = {name: max((levels[i] for i in members), default=0) for name, members in row.items()}
        below = {name: max((len(tiles[i].colour) - levels[i] for i in row[name]), default=0) for name in row}
        foot = top + max(above[name] + below[name] for name in row) + _MARKS * scale + gap * (not inside)
        spare = (width - sum(map(span, row.values()))) / len(row)
        left = spare / 2
        for name, members in row.items():
            slots.append(slot := Slot(name, left, left + span(members), top, foot))
            x = left + (span(members) - filled(members) + gap) / 2
            for index in members:
                y = foot - _MARKS * scale - below[name] - levels[index]
                doubtful = cell.chromosomes[index].confidence < REVIEW_BELOW
                placed.append(Placed(index, round(x), round(y), slot, index in rearranged, doubtful))
                x += tiles[index].colour.shape[1] + gap
            left += span(members) + spare
        top = foot + _CAPTION * scale
    return Layout(round(width), round(top), tuple(slots), tuple(placed))


def _rows(cell: Cell, spare_slots: bool) -> list[dict[str, list[int]]]:
    """Each row's classes by name, with the positions of their chromosomes in the cell."""
    members: dict[str, list[int]] = {name: [] for name in (*cell.names.values(), *UNPLACED)}
    for index, c in sorted(enumerate(cell.chromosomes), key=lambda entry: len(entry[1].segments) > 1):
        members["ace" if not c.centromeres else cell.names[c.label] if c.painted else "mar"].append(index)
    lengths = _HUMAN_ROWS if cell.species == HUMAN else (7,) * -(-len(cell.species) // 7)
    names = iter(cell.names.values())
    rows = [{name: members[name] for name in islice(names, length)} for length in lengths]
    rows[-1] |= {name: members[name] for name in UNPLACED if members[name] or spare_slots}
    return rows
