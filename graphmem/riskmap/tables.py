"""Reads a pack's CSV files or workbook into rows, as people really save them."""

import csv
import difflib
import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from graphmem.errors import PackError

if TYPE_CHECKING:
    from openpyxl.worksheet.worksheet import Worksheet

COLUMNS = {
    "about": ("key", "value"),
    "concepts": (
        *("id", "kind", "names", "is_a", "contains", "involves", "cues", "said", "chinese"),
        *("asked", "open", "category", "lasts", "ages"),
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
_FREE_COLUMNS = ("note", "notes", "comment", "comments", "remark", "remarks")
# What pasting from a web page or a PDF brings along unseen: fixed spaces, and marks of no width.
_UNSEEN = {"\xa0": " ", "\u202f": " ", "\u200b": "", "\ufeff": "", "\xad": "", "\r": "\n"}
_ANY_UNSEEN = re.compile("\r\n|" + "|".join(_UNSEEN))
_SEPARATORS = ",;\t"
_TITLE_ROWS = 20
MAX_TABLE_BYTES = 50_000_000  # Of a workbook, also when it is unpacked.
MAX_CELLS = 2_000_000  # Of a workbook, with the empty ones among them: each is made in memory.
_RANGE = re.compile(rb"""<(?:\w+:)?(?:mergeCell|hyperlink)\b[^<>]*?\bref=["']([$\w:]+)""")
_ROWS_OF_A_SHEET, _COLUMNS_OF_A_SHEET = 1_048_576, 16_384
# openpyxl has no error of its own for a damaged file. XML errors are SyntaxErrors.
_DAMAGED = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    LookupError,
    ValueError,
    TypeError,
    SyntaxError,
)

_Unusable = dict[tuple[int, int], str]  # By row number and position: what a cell has turned into.


@dataclass(frozen=True)
class Row:
    """One row of a table. `number` is the one that a spreadsheet shows."""

    table: str
    file: Path
    sheet: str
    number: int
    cells: dict[str, str]

    @property
    def source(self) -> str:
        return _source(self.file, self.sheet)

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def entries(self, column: str) -> list[str]:
        cell = self.cells.get(column)
        return [e.strip() for e in re.split(r"[|｜\n]", cell) if e.strip()] if cell else []

    def place(self, column: str = "") -> str:
        return f"{self.source}, row {self.number}" + (f", column {column}" if column else "")

    def location(self) -> dict[str, str | int | None]:
        return {"file": str(self.file), "sheet": self.sheet or None, "row": self.number}


def _source(file: Path, sheet: str) -> str:
    return f"{file}, sheet {sheet}" if sheet else str(file)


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


def _tables_named(name: str) -> list[str]:
    # Google Sheets saves a sheet as "Title of the workbook - risks.csv".
    parts = reversed(name.lower().split(" - "))
    return [word for part in parts for word in re.findall("[a-z]+", part) if word in COLUMNS]


def _table_name(name: str, source: str) -> str:
    if named := _tables_named(name):
        return named[0]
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
        if "field limit" in str(error):
            raise PackError(
                f"{file}, row {len(grid) + 1}: a cell is over the limit of "
                f"{csv.field_size_limit():,} characters, or a quote is not closed."
            ) from error
        raise PackError(f"{file}, row {len(grid) + 1}: a quote is broken ({error}).") from error
    return _rows(table, file, "", grid)


def _check_unpacked(file: Path) -> None:
    """A small workbook can hold gigabytes of XML, or merge billions of cells."""
    from openpyxl.utils import range_boundaries

    with zipfile.ZipFile(file) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_TABLE_BYTES:
            raise PackError(
                f"{file} unpacks to more than the limit of {MAX_TABLE_BYTES:,} bytes. "
                "Split it, and leave out any pictures."
            )
        cells = 0
        for name in (name for name in archive.namelist() if name.endswith(".xml")):
            for found in _RANGE.finditer(archive.read(name)):
                left, top, right, bottom = range_boundaries(found[1].decode())
                width = (right or _COLUMNS_OF_A_SHEET) - (left or 1) + 1
                cells += abs(width * ((bottom or _ROWS_OF_A_SHEET) - (top or 1) + 1))
                if cells > MAX_CELLS:
                    raise PackError(
                        f"{file} merges or links more than the limit of {MAX_CELLS:,} cells. "
                        f"Undo that for {found[1].decode()}."
                    )


def _read_workbook(file: Path) -> Iterator[Row]:
    import openpyxl

    try:
        _check_unpacked(file)
        with warnings.catch_warnings():  # About styles and drop-down lists, which are not read.
            warnings.filterwarnings("ignore", module="openpyxl")
            # openpyxl gives either formulas or their results, and a lost result must not pass.
            book, typed = (
                openpyxl.load_workbook(io.BytesIO(file.read_bytes()), data_only=results)
                for results in (True, False)
            )
    except _DAMAGED as error:
        raise PackError(
            f"{file} cannot be read as a workbook ({error}). Save it as .xlsx, with no password."
        ) from error
    found, cells = False, 0
    for sheet in book.worksheets:
        if _column_name(sheet.title).replace("_", "") in (*_FREE_COLUMNS, "readme"):
            continue
        cells += sheet.max_row * sheet.max_column
        if cells > MAX_CELLS:
            raise PackError(
                f"{_source(file, sheet.title)} spans {sheet.dimensions}, which takes the workbook "
                f"over the limit of {MAX_CELLS:,} cells. Delete the empty rows and columns after "
                "the table, or split it."
            )
        grid, unusable = _sheet_cells(sheet, typed[sheet.title])
        if any(map(any, grid)):
            found = True
            # A lone sheet may keep the name that it was born with: risks.xlsx, "Sheet1".
            is_unnamed = len(book.worksheets) == 1 and not _tables_named(sheet.title)
            name = file.stem if is_unnamed else sheet.title
            table = _table_name(name, _source(file, sheet.title))
            yield from _rows(table, file, sheet.title, grid, unusable)
    if not found:
        raise PackError(f"{file} holds no tables. A pack needs a sheet of concepts or of risks.")


def _sheet_cells(sheet: "Worksheet", typed: "Worksheet") -> tuple[list[list[str]], _Unusable]:
    """The cells as text, and what is wrong with those in which the typed text is lost."""
    grid, unusable = [], {}
    for number, cells in enumerate(sheet.iter_rows(), start=1):
        grid.append(["" if cell.value is None else str(cell.value) for cell in cells])
        for position, cell in enumerate(cells):
            if cell.value is None and cell.data_type == "n":
                if (formula := typed.cell(number, position + 1)).data_type == "f":
                    grid[-1][position] = str(formula.value)
                    unusable[number, position] = "a formula with no saved result"
            elif cell.data_type in ("d", "e"):
                unusable[number, position] = "a date" if cell.data_type == "d" else "an error"
    # A cell that is merged downwards speaks for each of its rows.
    for merged in sheet.merged_cells.ranges:
        for below in grid[merged.min_row : merged.max_row]:
            below[merged.min_col - 1] = grid[merged.min_row - 1][merged.min_col - 1]
    return grid, unusable


def _as_seen(cell: str) -> str:
    return _ANY_UNSEEN.sub(lambda found: _UNSEEN[found[0][0]], cell).strip()


def _column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", _as_seen(cell).strip('"').strip().lower())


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


def _rows(
    table: str, file: Path, sheet: str, grid: list[list[str]], unusable: _Unusable | None = None
) -> Iterator[Row]:
    index, header = _header(table, _source(file, sheet), grid)
    for number, cells in enumerate(grid[index + 1 :], start=index + 2):
        row, notes = Row(table, file, sheet, number, {}), []
        for position, cell in enumerate(cells):
            if not (value := cell and _as_seen(cell)):
                continue
            if position >= len(header) or not header[position]:
                advice = "A cell that holds the separator must be in double quotes."
                raise PackError(
                    f"{row.place()}: {value[:40]!r} is under no column. "
                    + ("Head its column 'notes'." if sheet else advice)
                )
            column = header[position]
            if column in _FREE_COLUMNS:
                notes.append(value)
                continue
            turned_into = unusable.get((number, position)) if unusable else None
            if turned_into and (table, turned_into) != ("about", "a date"):
                raise PackError(
                    f"{row.place(column)}: the spreadsheet holds {turned_into} here "
                    f"({value[:40]}). Format the cell as Text, and type it again."
                )
            row.cells[column] = value
        repeats_header = all(_column_name(value) == name for name, value in row.cells.items())
        if not repeats_header:
            if notes:
                row.cells["notes"] = "\n".join(notes)
            yield row
