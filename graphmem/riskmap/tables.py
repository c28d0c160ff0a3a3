"""Reads a pack's CSV files or workbook into rows, as people really save them."""

import csv
import difflib
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from graphmem.errors import PackError

COLUMNS = {
    "about": ("key", "value"),
    "concepts": (
        *("id", "kind", "names", "is_a", "contains", "involves", "cues", "said", "chinese"),
        *("open", "category", "lasts", "ages"),
    ),
    "risks": (
        *("condition", "hazard", "severity", "reason", "relation", "when", "asked", "lingers"),
        "provenance",
    ),
    "cases": ("said", "asked", "expect"),
}
REQUIRED = {
    "about": ("key", "value"),
    "concepts": ("id",),
    "risks": ("condition", "hazard", "severity", "reason"),
    "cases": ("said", "asked", "expect"),
}
_FREE_COLUMNS = ("note", "notes", "comment", "comments")
_SEPARATORS = ",;\t"
_TITLE_ROWS = 20
MAX_TABLE_BYTES = 50_000_000


@dataclass(frozen=True, slots=True)
class Row:
    """One row of a table. `number` is the one that a spreadsheet shows."""

    table: str
    source: str
    number: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def entries(self, column: str) -> list[str]:
        cell = self.cells.get(column)
        return [e.strip() for e in re.split(r"[|\n]", cell) if e.strip()] if cell else []

    def place(self, column: str) -> str:
        return f"{self.source}, row {self.number}, column {column}"


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or nothing."""
    nearest = difflib.get_close_matches(word, list(known), n=1, cutoff=0.7)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""


def pack_files(path: Path) -> list[Path]:
    """The files that make up the pack at `path`: a folder of tables, or a workbook."""
    if not path.exists():
        raise PackError(f"There is no pack at {path}.")
    if not path.is_dir():
        if path.suffix.lower() != ".xlsx":
            raise PackError(f"{path} is not a pack. Name its folder, or an .xlsx workbook.")
        return [path]
    files = sorted(
        file
        for file in path.iterdir()
        if file.suffix.lower() in (".csv", ".tsv", ".xlsx") and not file.name.startswith((".", "~"))
    )
    if not files:
        raise PackError(f"{path} holds no tables. A pack needs concepts.csv or risks.csv.")
    return files


def read_rows(path: Path) -> list[Row]:
    """Every row of every table of a pack."""
    rows: list[Row] = []
    for file in pack_files(path):
        try:
            if file.stat().st_size > MAX_TABLE_BYTES:
                raise PackError(f"{file} is over the limit of {MAX_TABLE_BYTES:,} bytes a table.")
            rows += _read_workbook(file) if file.suffix.lower() == ".xlsx" else _read_csv(file)
        except OSError as error:
            raise PackError(f"{file} cannot be read: {error.strerror}.") from error
    return rows


def _table_name(name: str, source: str) -> str:
    for word in re.findall("[a-z]+", name.lower()):
        if word in COLUMNS:
            return str(word)
    raise PackError(
        f"{source} is not a table of a pack: its name must hold one of {', '.join(COLUMNS)}."
        + suggestion(name.lower(), COLUMNS)
    )


def _read_csv(file: Path) -> Iterator[Row]:
    table = _table_name(file.stem, str(file))
    try:
        text = file.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise PackError(f'{file}, line {line}: not UTF-8. Save it as "CSV UTF-8".') from error
    if "\0" in text:
        raise PackError(f'{file} is not UTF-8 text: it holds NUL bytes. Save it as "CSV UTF-8".')
    top = text.splitlines()[:_TITLE_ROWS]
    separator = max(
        _SEPARATORS,
        key=lambda mark: max((_known_columns(table, line.split(mark)) for line in top), default=0),
    )
    grid: list[list[str]] = []
    try:
        stream = io.StringIO(text, newline="")
        grid.extend(csv.reader(stream, delimiter=separator, strict=True, skipinitialspace=True))
    except csv.Error as error:
        raise PackError(f"{file}, row {len(grid) + 1}: a quote is broken ({error}).") from error
    return _rows(table, str(file), grid)


def _read_workbook(file: Path) -> Iterator[Row]:
    import openpyxl

    try:
        book = openpyxl.load_workbook(file, data_only=True)
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise PackError(f"{file} is not an Excel workbook that can be read: {error}") from error
    for sheet in book.worksheets:
        grid = [["" if cell is None else str(cell) for cell in row] for row in sheet.values]
        if any(map(any, grid)) and _column_name(sheet.title) not in (*_FREE_COLUMNS, "readme"):
            source = f"{file}, sheet {sheet.title}"
            yield from _rows(_table_name(sheet.title, source), source, grid)


def _column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().strip('"').strip().lower())


def _known_columns(table: str, cells: list[str]) -> int:
    return sum(_column_name(cell) in COLUMNS[table] for cell in cells)


def _header(table: str, source: str, grid: list[list[str]]) -> tuple[int, list[str]]:
    top = range(min(len(grid), _TITLE_ROWS))
    index = max(top, key=lambda row: _known_columns(table, grid[row]), default=0)
    if not grid or not _known_columns(table, grid[index]):
        raise PackError(f"{source} has no header row with {', '.join(REQUIRED[table])}.")
    header = [_column_name(cell) for cell in grid[index]]
    where = f"{source}, row {index + 1}"
    for name in filter(None, header):
        if name not in COLUMNS[table] and name not in _FREE_COLUMNS:
            hint = suggestion(name, COLUMNS[table]) or " Your own remarks go under 'notes'."
            raise PackError(f"{where}: unknown column {name!r}.{hint}")
        if header.count(name) > 1:
            raise PackError(f"{where}: two columns are called {name!r}.")
    if missing := [name for name in REQUIRED[table] if name not in header]:
        raise PackError(f"{where}: the header lacks the column {missing[0]!r}.")
    return index, header


def _rows(table: str, source: str, grid: list[list[str]]) -> Iterator[Row]:
    index, header = _header(table, source, grid)
    for number, cells in enumerate(grid[index + 1 :], start=index + 2):
        named = {}
        for position, cell in enumerate(cells):
            if not (value := cell.strip()):
                continue
            if position >= len(header) or not header[position]:
                raise PackError(
                    f"{source}, row {number}: {value[:40]!r} is under no column. "
                    "A cell that holds the separator must be in double quotes."
                )
            if header[position] not in _FREE_COLUMNS:
                named[header[position]] = value
        repeats_header = all(_column_name(value) == name for name, value in named.items())
        if not repeats_header:
            yield Row(table, source, number, named)
