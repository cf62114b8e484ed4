"""Telling from their names which files are the planes of one spread."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from napari_mfish.io.formats import SUFFIXES
from napari_mfish.io.formats.scene import FEWEST_CHANNELS, MOST_CHANNELS
from napari_mfish.spread.fluors import DAPI, FLUORS, find_fluor
from napari_mfish.spread.source import Source

TRUTH_LETTER = "K"
_LETTERS = {fluor.letter: fluor.name for fluor in FLUORS if fluor.letter}
_SEPARATORS = " _-."
_WORD = re.compile(r"\d+|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+")
_MOST_WORDS = 4  # in a fluor's name
_NUMBERED = re.compile(r"(?<![^\W\d_])(channel|ch|c|w)[ _-]?(\d{1,2})(?!\d)", re.IGNORECASE)
_NUMBER = r"(?i:channel|ch|w)[ _-]?\d{1,2}"
_LAST_NUMBER = re.compile(r"(?<=[ _.-])\d{1,2}$|(?<!\d)\d$")
_SLICE = re.compile(r"[ _-]z\d+(?![^\W_])", re.IGNORECASE)
_NO_PLANE = re.compile(
    r"[ _.-](merged?|overlay|composite|rgb|colou?r|preview|thumb\w*|mask|labels|truth|karyo\w*)$",
    re.IGNORECASE,
)


class _Reading(NamedTuple):
    """One way to take a file's name apart. Files that agree in all but `plane` may be a set."""

    scheme: str
    before: str
    after: str
    plane: str


def is_by_product(file: Path) -> bool:
    """Whether its name says that it is a picture made from the planes, or a truth."""
    return bool(_NO_PLANE.search(file.stem))


def names_a_channel(file: Path) -> bool:
    return any(reading.scheme in ("fluor", "channel") for reading in _readings(file.stem))


def may_share_a_set(file: Path) -> Callable[[str], bool]:
    """A quick test of other files' names, which spares a large folder from being sorted out whole."""
    starts = [reading.before for reading in _readings(file.stem)]
    start = min([*starts, re.split(r"[ _.-]", file.stem)[0]], key=len).rstrip(_SEPARATORS).casefold()
    return lambda name: name.casefold().startswith(start)


def group_planes(
    files: Iterable[Path], is_plane: Callable[[Path, bool], bool]
) -> tuple[list[Source], list[Path]]:
    """The sets among the `files` of one folder, and the files that are in none.

    `is_plane(file, may_be_stack)` looks at a header, to tell a plane from a spread that is merely numbered.
    """
    best = {file.stem: file for file in sorted(files, key=lambda f: -SUFFIXES.index(f.suffix.lower()))}
    groups: dict[tuple[str, ...], dict[Path, _Reading]] = defaultdict(dict)
    for file in sorted(filterfalse(is_by_product, best.values())):
        for reading in _readings(file.stem):
            groups[reading.scheme, reading.before.casefold(), reading.after.casefold()][file] = reading
    sets, free = [], set(best.values())
    for group in sorted(groups.values(), key=_strength, reverse=True):
        members = {file: reading for file, reading in group.items() if file in free}
        if _is_set(members, is_plane):
            sets.append(members)
            free -= members.keys()
    _add_unknown_fluors(sets, free)
    return list(map(_source, sets)), sorted(free)


def _readings(stem: str) -> Iterator[_Reading]:
    stem = _SLICE.sub("", stem.removesuffix(".ome"))
    if numbered := [*_NUMBERED.finditer(stem)][-1:]:
        (found,) = numbered
        scheme = "channel" if len(found[1]) > 1 else "number"
        yield _Reading(scheme, stem[: found.start()], stem[found.end() :], found[0])
    if last := _LAST_NUMBER.search(stem):
        yield _Reading("number", stem[: last.start()], "", last[0])
    if (letter := stem[-1:].upper()) in _LETTERS or letter == TRUTH_LETTER:
        yield _Reading("letter", stem[:-1], "", _LETTERS.get(letter, letter))
    words = list(_WORD.finditer(stem))
    for last_word in reversed(range(len(words))):
        for first in words[max(last_word + 1 - _MOST_WORDS, 0) : last_word + 1]:
            if fluor := find_fluor(stem[first.start() : words[last_word].end()], exactly=True):
                # Some programs write the channel's number as well as its name.
                before = re.sub(rf"{_NUMBER}[ _-]?$", "", stem[: first.start()])
                after = re.sub(rf"^[ _-]?{_NUMBER}", "", stem[words[last_word].end() :])
                yield _Reading("fluor", before, after, fluor.name)
                return


def _strength(group: dict[Path, _Reading]) -> tuple[bool, bool, int]:
    planes, scheme = {reading.plane for reading in group.values()}, next(iter(group.values())).scheme
    return DAPI.name in planes and len(planes) > 3, scheme == "channel" and len(planes) > 3, len(planes)


def _is_set(members: dict[Path, _Reading], is_plane: Callable[[Path, bool], bool]) -> bool:
    planes = {reading.plane for reading in members.values()}
    if not members or (len(planes) < 2 and next(iter(members.values())).scheme != "fluor"):
        return False
    (first, reading), *_ = members.items()
    if reading.scheme == "number":
        numbers = sorted(map(_number, planes))
        return FEWEST_CHANNELS <= len(planes) <= MOST_CHANNELS and numbers[0] <= 2 and is_plane(first, False)
    if reading.scheme == "letter" and all(file.stem[-1].isdecimal() for file in members):
        return False  # pictures that are merely numbered
    certain = reading.scheme == "channel" or (DAPI.name in planes and len(planes) > 2)
    return (certain and reading.scheme != "channel") or is_plane(first, certain)


def _add_unknown_fluors(sets: list[dict[Path, _Reading]], free: set[Path]) -> None:
    """A file whose name differs from a set's only where the fluor stands belongs to it, whatever the dye."""
    named = {
        (r.before, r.after): members
        for members in sets
        if (r := next(iter(members.values()))).scheme == "fluor"
    }
    for file in sorted(free) if named else ():
        cuts = [0, *(found.end() for found in re.finditer(r"[ _.-]", file.stem))]
        ends = [len(file.stem), *(cut - 1 for cut in cuts[1:])]
        for start, end in ((start, end) for start in reversed(cuts) for end in ends if end > start):
            members = named.get(around := (file.stem[:start], file.stem[end:]))
            if (
                members is not None
                and any(around)
                and not is_by_product(file)
                and not file.stem[start:end].isdecimal()
            ):
                members[file] = _Reading("fluor", *around, file.stem[start:end])
                free.remove(file)
                break


def _number(plane: str) -> int:
    return int(re.sub(r"\D", "", plane))


def _source(members: dict[Path, _Reading]) -> Source:
    (first, reading), *_ = members.items()
    order = {fluor.name: place for place, fluor in enumerate(FLUORS)}

    def place(file: Path) -> int:
        plane = members[file].plane
        return _number(plane) if reading.scheme in ("number", "channel") else order.get(plane, len(order))

    files = sorted((file for file in members if members[file].plane != TRUTH_LETTER), key=place)
    name = " ".join(filter(None, (part.strip(_SEPARATORS) for part in (reading.before, reading.after))))
    return Source(
        name or first.parent.name, tuple(files), planes=tuple(members[file].plane for file in files)
    )
