"""Kits as CSV tables: the built-in ones, the lab's own, and any other."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import platformdirs

from napari_mfish.errors import InputError
from napari_mfish.saving import replacing_file
from napari_mfish.spread.fluors import DAPI, find_fluor
from napari_mfish.spread.kit import MOST_CLASSES, Kit
from napari_mfish.tables import Row, column_key, read_table, write_table

BUILT_IN_FOLDER = Path(__file__).with_name("kits")
_LEVEL = " level"
_ON = {"1", "1.0", "1,0", "x", "+", "y", "yes", "on", "true", "✓", "✔"}
_OFF = {"0", "0.0", "0,0", "", "-", "–", "−", "n", "no", "off", "false"}
_NOT_FLUORS = {"note", "notes", "comment", "comments", "remarks"}


def lab_folder() -> Path:
    """Where the lab's own kits are kept."""
    return Path(os.environ.get("NAPARI_MFISH_KITS") or platformdirs.user_data_path("napari-mfish") / "kits")


@cache
def built_in_kits() -> dict[str, Kit]:
    """Vysis, ASI and PSI, by name."""
    return _kits_in(BUILT_IN_FOLDER)


def known_kits() -> dict[str, Kit]:
    """The built-in kits and the lab's. The lab's replaces a built-in one of the same name."""
    return built_in_kits() | _kits_in(lab_folder())


def find_kit(name_or_file: str) -> Kit:
    kits = known_kits()
    for name, kit in kits.items():
        if name.casefold() == name_or_file.casefold():
            return kit
    if Path(name_or_file).exists():
        return read_kit(Path(name_or_file))
    raise InputError(f"'{name_or_file}' is neither a file nor a known kit ({', '.join(kits)}).")


def read_kit(path: Path) -> Kit:
    """Read a table with a row for each chromosome and a column for each fluor."""
    table = read_table(path, required=["chromosome"])
    fluors = tuple(name for name in table.columns if _is_fluor(name))
    try:
        rows = _in_order(table.rows)
        codes = [[_is_on(row, fluor) for fluor in fluors] for row in rows]
        has_levels = any(column_key(fluor + _LEVEL) in rows[0].cells for fluor in fluors)
        levels = np.array([[_level(row, fluor) for fluor in fluors] for row in rows]) if has_levels else None
        return Kit(path.stem, fluors, np.array(codes), levels)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def write_kit(kit: Kit, path: Path) -> None:
    columns = ["chromosome", *kit.fluors]
    rows = [[c.name, *code] for c, code in zip(kit.chromosomes, kit.codes.astype(int).tolist(), strict=True)]
    if kit.levels is not None:
        columns += [fluor + _LEVEL for fluor in kit.fluors]
        rows = [row + levels for row, levels in zip(rows, kit.levels.round(2).tolist(), strict=True)]
    with replacing_file(path) as draft:
        write_table(draft, columns, rows)


def lab_file(name: str) -> Path:
    """The file in which the lab's kit called `name` is kept."""
    if not re.fullmatch(r'[^\\/:*?"<>|.\s][^\\/:*?"<>|]{0,79}', name):
        raise InputError('Give the kit a name of up to 80 characters, without \\ / : * ? " < > or |.')
    return lab_folder() / f"{name}.csv"


def _kits_in(folder: Path) -> dict[str, Kit]:
    return {path.stem: read_kit(path) for path in sorted(folder.glob("[!.]*.[cC][sS][vV]"))}


def _is_fluor(column: str) -> bool:
    key = column_key(column)
    return not (key in {"chromosome", *_NOT_FLUORS} or key.endswith("_level") or find_fluor(column) == DAPI)


def _in_order(rows: Sequence[Row]) -> list[Row]:
    named: dict[str, Row] = {}
    for row in rows:
        text = row.cells["chromosome"]
        found = re.fullmatch(r"(?:chr(?:omosome|\.)?\s*)?0*([1-9]\d*|x|y)(?:[.,]0+)?", text, re.IGNORECASE)
        if found is None or (found[1].isdecimal() and int(found[1]) > MOST_CLASSES):
            raise InputError(f"line {row.line}: '{text}' is not a chromosome. Write 1, 2 and so on, X or Y.")
        if named.setdefault(found[1].upper(), row) is not row:
            raise InputError(f"line {row.line}: chromosome {found[1].upper()} is listed twice.")
    return _complete(named)


def _complete(named: Mapping[str, Row]) -> list[Row]:
    last = max((int(name) for name in named if name.isdecimal()), default=1)
    names = [*map(str, range(1, last + 1)), "X", "Y"]
    if missing := [name for name in names if name not in named]:
        raise InputError(f"there is no row for chromosome {', '.join(missing)}.")
    return [named[name] for name in names]


def _is_on(row: Row, fluor: str) -> bool:
    text = row.cells[column_key(fluor)]
    if text.casefold() not in _ON | _OFF:
        raise InputError(f"line {row.line}: '{text}' under {fluor} should be 1 for painted or 0 for not.")
    return text.casefold() in _ON


def _level(row: Row, fluor: str) -> float:
    text = row.cells.get(column_key(fluor + _LEVEL), "")
    with suppress(ValueError):
        if 0 <= (level := float(text.replace(",", "."))) <= 1:
            return level
    raise InputError(f"line {row.line}: '{text}' under {fluor}{_LEVEL} should be a number from 0 to 1.")
