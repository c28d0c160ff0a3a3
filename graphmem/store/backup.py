"""Writes a store, on either database, to one new SQLite file while others go on using it."""

import os
import tempfile
from pathlib import Path

from graphmem.errors import InputError, StoreError
from graphmem.store.database import Database, opened
from graphmem.store.moving import Progress, move
from graphmem.store.sqlite import Sqlite


def _write(database: Database, draft: Path, progress: Progress) -> None:
    if isinstance(database.backend, Sqlite):
        database.backend.copy_to(draft)
        return
    with opened(draft.with_name("spaces.db")) as gathered:
        move(database, gathered, progress)
        _write(gathered, draft, progress)


def _verify(draft: Path) -> None:
    copy = Sqlite(str(draft))
    try:
        for problem in copy.problems():
            raise StoreError(problem)
    finally:
        copy.rest()


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def back_up(database: Database, file: Path, progress: Progress = iter) -> None:
    """The file appears whole and checked or not at all, and only its owner can read it."""
    try:
        if file.exists():
            raise InputError(f"{file} exists, and a backup replaces nothing. Name a new file.")
        with tempfile.TemporaryDirectory(dir=file.parent, prefix=".graphmem-") as folder:
            (draft := Path(folder, "draft.db")).touch(mode=0o600)
            _write(database, draft, progress)
            _verify(draft)
            _sync(draft)
            draft.replace(file)
        if os.name == "posix":  # Elsewhere a folder cannot be opened.
            _sync(file.parent)
    except OSError as error:
        raise StoreError(f"No backup was written to {file}: {error.strerror}.") from error
    except StoreError as error:
        raise StoreError(f"No backup was written to {file}. {error}") from error
