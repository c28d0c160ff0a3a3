"""Starts a pack from a small example that works."""

import tomllib
from importlib.resources import files
from pathlib import Path

from graphmem.authoring.sheets import write_folder, write_workbook
from graphmem.errors import InputError

# A name that ends in one of these was meant as a file, so a folder would be a surprise.
_OTHER_FORMATS = (".csv", ".tsv", ".xls", ".xlsm", ".ods", ".numbers")


def start_pack(path: Path) -> list[Path]:
    """Writes a workbook if the path ends in .xlsx, or else a folder. Returns the files."""
    if path.suffix.lower() in _OTHER_FORMATS:
        raise InputError(f"{path} cannot be a pack. Name a folder, or an .xlsx workbook.")
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} already exists, and is left as it is. Choose another name.")
    tables = tomllib.loads(files(__package__).joinpath("example.toml").read_text("utf-8"))
    if path.suffix.lower() == ".xlsx":
        write_workbook(tables, path)
        return [path]
    write_folder(tables, path)
    return sorted(path.iterdir())
