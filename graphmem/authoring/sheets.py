"""Writes tables as CSV files or as a workbook, in a form that spreadsheets leave alone."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from graphmem.errors import InputError, PackError
from graphmem.riskmap.tables import COLUMNS

Tables = Mapping[str, Sequence[Mapping[str, str]]]

_TEXT = "@"  # Excel's number format under which `1-2` is no date and `=x` no formula.
_LONGEST_CELL = 32_767  # Excel's limit. openpyxl would cut the rest off in silence.
_NARROWEST, _WIDEST = 12, 60  # Characters: room to type an id, and a table that fits a screen.


def _grid(table: str, rows: Sequence[Mapping[str, str]]) -> list[list[str]]:
    header = [*COLUMNS[table], "notes"]
    return [header, *([row.get(column, "") for column in header] for row in rows)]


def write_folder(tables: Tables, folder: Path) -> None:
    for table, rows in tables.items():
        text = io.StringIO()
        csv.writer(text).writerows(_grid(table, rows))
        # Without the byte-order mark, Excel reads the file in the system's legacy encoding.
        _save(text.getvalue().encode("utf-8-sig"), folder / f"{table}.csv")


def write_workbook(tables: Tables, file: Path, *, replace: bool = False) -> None:
    book = Workbook()
    book.remove(book.worksheets[0])
    for table, rows in tables.items():
        sheet, grid = book.create_sheet(table), _grid(table, rows)
        sheet.freeze_panes = "A2"
        for position, values in enumerate(zip(*grid, strict=True), start=1):
            column = sheet.column_dimensions[get_column_letter(position)]
            column.width = min(max(_NARROWEST, *map(len, values)), _WIDEST) + 2
            column.number_format = _TEXT  # For the cells that are yet to be typed.
            for number, value in enumerate(values, start=1):
                if len(value) > _LONGEST_CELL or ILLEGAL_CHARACTERS_RE.search(value):
                    raise PackError(
                        f"A workbook cannot hold {value[:40]!r} ({table}, column {values[0]}): it "
                        f"has a control character, or more than {_LONGEST_CELL:,} characters."
                    )
                if value:
                    cell = sheet.cell(number, position, value)
                    cell.data_type, cell.number_format = "s", _TEXT
            sheet.cell(1, position).font = Font(bold=True)
    data = io.BytesIO()
    book.save(data)
    _save(data.getvalue(), file, replace=replace)


def _save(data: bytes, file: Path, *, replace: bool = False) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("wb" if replace else "xb") as stream:
            stream.write(data)
    except OSError as error:
        raise InputError(f"{file} cannot be written: {error.strerror}.") from error
