"""Finds the conversations in an export as it was downloaded: a zip, or the folder made from it."""

import re
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path

from graphmem.errors import InputError

# A large export has conversations-000.json, conversations-001.json and so on.
_WANTED = re.compile(r"(?:.*/)?conversations(?:-\d+)?\.json")


def _wanted(names: Iterable[str], path: Path) -> list[str]:
    if not (found := sorted(filter(_WANTED.fullmatch, names))):
        raise InputError(f"{path} has no conversations.json. If it has zips inside, import those.")
    return found


def _is_zip(path: Path) -> bool:
    """By its first bytes, which a download that was cut short still has."""
    with path.open("rb") as file:
        return file.read(2) == b"PK"


def read_files(path: Path) -> list[tuple[str, bytes]]:
    """The name and content of each file to read. Nothing is unpacked to the disk."""
    try:
        if path.is_dir():
            names = _wanted((file.name for file in path.iterdir()), path)
            return [(str(path / name), (path / name).read_bytes()) for name in names]
        if not (path.is_file() and _is_zip(path)):  # A pipe can be read only once.
            return [(str(path), path.read_bytes())]
        with zipfile.ZipFile(path) as archive:
            names = _wanted(archive.namelist(), path)
            return [(f"{path}/{name}", archive.read(name)) for name in names]
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise InputError(f"{path} is a damaged or unfinished zip. Download it again.") from error
    except RuntimeError as error:
        raise InputError(f"{path} is encrypted or unusually compressed. Unzip it first.") from error
