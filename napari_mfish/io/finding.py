"""Finding the spreads and results among files and folders."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from napari_mfish.errors import InputError
from napari_mfish.io.formats import SUFFIXES, module_of, open_scenes
from napari_mfish.io.formats.scene import FEWEST_CHANNELS, MOST_CHANNELS
from napari_mfish.io.sets import TRUTH_LETTER, group_planes, is_by_product, may_share_a_set, names_a_channel
from napari_mfish.saving import current
from napari_mfish.spread.source import Source

RECORD = "result.json"
_IN_SETS = ("tiff", "bitmap")
_MANY = 20  # files of one folder that are named; beyond that the folder is sorted out once, and whole


def find_spreads(paths: Iterable[Path]) -> list[Source]:
    """Each spread that is in `paths`, or in a folder among them. One that is unreadable is listed too."""
    found: list[Source] = []
    named = defaultdict(list)
    for path in paths:
        if path.is_dir():
            found += spreads_under(path)
        else:
            file = path.parent.resolve() / path.name
            named[file.parent].append(file)
    for folder, files in named.items():
        found += _spreads_with(folder, files)
    return list(dict.fromkeys(found))


def spreads_under(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Source]:
    folder = folder.resolve()
    if folder in above or has_result(folder):
        return
    try:
        entries = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError:
        yield Source(folder.name, (folder,))  # so that it is named, with the cause, when it is read
        return
    sets, others = group_planes(filter(_may_be_plane, entries), _is_plane)
    # A stray picture is nobody's spread, but a stray plane is a broken one.
    strays = (f for f in others if not is_by_product(f) and (module_of(f) == "tiff" or names_a_channel(f)))
    alone = [
        *strays,
        *(path for path in entries if module_of(path) not in ("", *_IN_SETS) and path.is_file()),
    ]
    scenes = [source for file in alone if not _is_lettered_truth(file) for source in _scenes_of(file)]
    yield from sorted([*sets, *scenes], key=lambda source: source.files[0])
    for inner in entries:
        if inner.name != "__MACOSX" and inner.is_dir():
            yield from spreads_under(inner, above | {folder})


def has_result(folder: Path) -> bool:
    return current(folder, RECORD).is_file()


def result_folder(path: Path) -> Path | None:
    """Any file of a result folder stands for the folder."""
    return path.parent if path.is_file() and has_result(path.parent) else None


def holds_cells(path: Path) -> bool:
    """Whether it is, or has in it, a spread or a result."""
    results = results_under(result_folder(path) or path)
    return any(map(is_spread, spreads_under(path) if path.is_dir() else find_spreads([path]))) or any(results)


def results_under(path: Path) -> Iterator[Path]:
    if has_result(path):
        yield path.resolve()
    elif path.is_dir():
        for inner in path.glob("[!.]*/"):
            if not (inner.is_symlink() and path.resolve().is_relative_to(inner.resolve())):
                yield from results_under(inner)


def is_spread(source: Source) -> bool:
    """Whether it has as many channels as a spread, going by names and headers alone."""
    if source.planes:
        return len(set(source.planes)) > 1
    with suppress(InputError), open_scenes(source.files[0]) as scenes:
        return FEWEST_CHANNELS < len(scenes[source.scene].channels) <= MOST_CHANNELS
    return False


def truth_file(source: Source) -> Path | None:
    """The label image that lies beside a spread, under its name and `K` or `_truth`."""
    first = source.files[0]
    lettered = (first.stem[:-1] + letter for letter in (TRUTH_LETTER, TRUTH_LETTER.lower()))
    stems = (*(lettered if source.planes else ()), f"{source.name}{TRUTH_LETTER}", f"{source.name}_truth")
    files = (
        first.with_name(stem + suffix) for stem in stems for suffix in (first.suffix, ".tif", ".tiff", ".png")
    )
    return next((file for file in files if _may_be_plane(file) and file.is_file()), None)


def _spreads_with(folder: Path, files: list[Path]) -> Iterator[Source]:
    planes = [file for file in files if _may_be_plane(file) and file.is_file()]
    tests = list(map(may_share_a_set, planes[:_MANY]))
    beside = (
        (f for f in folder.iterdir() if len(planes) >= _MANY or any(test(f.name) for test in tests))
        if planes
        else ()
    )
    sets, _ = group_planes((f for f in beside if not f.name.startswith(".") and _may_be_plane(f)), _is_plane)
    homes = {file.stem: source for source in sets for file in source.files}
    homes |= {truth.stem: source for source in sets if (truth := truth_file(source))}
    for file in files:
        yield from [homes[file.stem]] if file.stem in homes and file in planes else _scenes_of(file)


def _scenes_of(file: Path) -> list[Source]:
    stem, names = re.sub(r"\.ome$", "", file.stem, flags=re.IGNORECASE), [""]
    with suppress(InputError), open_scenes(file) as scenes:
        names = [re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", scene.name)[:80].strip(" .") for scene in scenes]
    if len(names) == 1:
        return [Source(stem, (file,))]
    repeats = Counter(names)
    return [
        Source(
            f"{stem} {name if name and repeats[name] == 1 else f'{name} {index + 1}'.strip()}", (file,), index
        )
        for index, name in enumerate(names)
    ]


def _may_be_plane(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and module_of(path) in _IN_SETS


def _is_plane(file: Path, may_be_stack: bool) -> bool:
    """An unreadable file counts as one, so that its set is named as broken and not as six spreads."""
    with suppress(InputError), open_scenes(file, one_channel=may_be_stack) as scenes:
        return len(scenes) == 1 and len(scenes[0].channels) == 1
    return True


def _is_lettered_truth(file: Path) -> bool:
    stack = (file.with_name(file.stem[:-1] + suffix) for suffix in SUFFIXES)
    return file.stem.endswith(TRUTH_LETTER) and any(map(Path.is_file, stack))
