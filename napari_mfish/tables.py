"""CSV tables, read as spreadsheets save them and written so that text stays text."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from napari_mfish.errors import InputError

LARGEST_TABLE = 100 * 2**20  # bytes
SEPARATORS = (",", ";", "\t")
_FORMULA = re.compile(r"'*[=+\-@\t\r]")

Cell = str | int | float | None


@dataclass(frozen=True)
class Row:
    """A row's line in the file, and its cells by `column_key`."""

    line: int
    cells: dict[str, str]


@dataclass(frozen=True)
class Table:
    """The column names as typed, and the rows under them that are not empty."""

    columns: tuple[str, ...]
    rows: tuple[Row, ...]


def column_key(name: str) -> str:
    """One spelling for `Stage range`, `stage-range` and `STAGE_RANGE`."""
    return re.sub(r"[\s_-]+", "_", name.strip()).casefold()


def read_table(path: Path, *, required: Collection[str]) -> Table:
    """Read the table whose header is the first row with all the `required` column keys."""
    text = _read_text(path)
    for separator in SEPARATORS:
        lines = iter(_split(text, separator, path))
        for _, header in lines:
            if set(required) <= set(map(column_key, header)):
                return _table_under(header, lines, path)
    raise InputError(f"{path}: no row is a header with the columns {', '.join(required)}.")


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Write a CSV that Excel opens as UTF-8 and in which it runs no formula."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([_quote(cell) for cell in row] for row in (columns, *rows))


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > LARGEST_TABLE:
            raise InputError(f"{path}: the table is larger than {LARGEST_TABLE >> 20} MB.")
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text. Save it as 'CSV UTF-8'.") from error


def _split(text: str, separator: str, path: Path) -> Iterable[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            yield reader.line_num, [_unquote(cell.strip()) for cell in cells]
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}.") from error


def _table_under(header: list[str], lines: Iterable[tuple[int, list[str]]], path: Path) -> Table:
    keys = [column_key(name) for name in header]
    for name, key in zip(header, keys, strict=True):
        if key and keys.count(key) > 1:
            raise InputError(f"{path}: two columns are named '{name}'.")
    rows = []
    for line, cells in lines:
        if any(cells[len(keys) :]):
            raise InputError(f"{path}, line {line}: more cells than the header has columns.")
        padded = cells + [""] * len(keys)
        named = {key: cell for key, cell in zip(keys, padded, strict=False) if key}
        if any(named.values()) and cells != header:
            rows.append(Row(line, named))
    return Table(tuple(name for name in header if name), tuple(rows))


def _quote(cell: Cell) -> Cell:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _unquote(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
