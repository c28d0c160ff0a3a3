"""The folder for what is slow to work out and holds no user's words."""

import gc
import hashlib
import logging
import os
import pickle
import sys
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import IO, Any, TypeVar, cast

import platformdirs

T = TypeVar("T")

_log = logging.getLogger("graphmem")
_KEPT_FILES = 8  # Of each name, the last used. Each set of packs and version has its own.


def cache_folder() -> Path:
    return Path(os.environ.get("GRAPHMEM_CACHE") or platformdirs.user_cache_dir("graphmem"))


def building(name: str) -> AbstractContextManager[object]:
    """Processes that start together wait here for the first, and then find its work."""
    from filelock import FileLock  # It imports asyncio, which a warm start has no time for.

    cache_folder().mkdir(parents=True, exist_ok=True)
    return FileLock(cache_folder() / f"{name}.lock")


def warn_uncached(error: OSError) -> None:
    _log.warning("The map cannot be cached (%s), so starting is slow. Set GRAPHMEM_CACHE.", error)


class _Unpickler(pickle.Unpickler):
    """Builds only the classes that it is told of, so that a cached file is data and not code."""

    def __init__(self, file: IO[bytes], classes: Collection[type]) -> None:
        super().__init__(file)
        self._classes = {(cls.__module__, cls.__qualname__): cls for cls in classes}

    def find_class(self, module: str, name: str) -> Any:
        return self._classes[module, name]


def _read(file: Path, classes: Collection[type]) -> object:
    was_collecting = gc.isenabled()
    gc.disable()  # Its passes over the new objects would take longer than the reading.
    try:
        with file.open("rb") as stream:
            return _Unpickler(stream, classes).load()
    except Exception:  # A damaged pickle can raise anything, and is simply made again.
        return None
    finally:
        if was_collecting:
            gc.enable()


def cached(name: str, key: str, build: Callable[[], T], classes: Collection[type] = ()) -> T:
    """What `build` gives, from the cache if it was built before under the same key."""
    digest = hashlib.blake2b(f"{sys.version_info[:2]} {key}".encode(), digest_size=8).hexdigest()
    file = cache_folder() / f"{name}-{digest}.pickle"
    if (found := _read(file, classes)) is not None:
        with suppress(OSError):  # The folder may be read-only, as in a container's image.
            os.utime(file)
        return cast(T, found)
    try:
        with building(name):
            if (found := _read(file, classes)) is None:
                _write(file, found := build())
                files = sorted(file.parent.glob(f"{name}-*.pickle"), key=os.path.getmtime)
                for old in files[:-_KEPT_FILES]:
                    old.unlink()
    except OSError as error:
        warn_uncached(error)
    return build() if found is None else cast(T, found)


def _write(file: Path, value: object) -> None:
    partial = file.with_suffix(".partial")
    with partial.open("wb") as stream:
        pickle.dump(value, stream, pickle.HIGHEST_PROTOCOL)
    partial.replace(file)
