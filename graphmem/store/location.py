"""Reads what was given as `store`. No message here repeats it, since it may hold a password."""

import os
import re
from pathlib import Path

from graphmem.errors import InputError

Location = str | os.PathLike[str]

IN_MEMORY = ":memory:"
_POSTGRES = re.compile(r"\s*postgres(?:ql)?(?:\+\w+)?://", re.IGNORECASE)
# What would otherwise become a file with a password in its name. Path() makes "//" into "/".
_NO_PATH = re.compile(r"://|^\s*postgres(?:ql)?(?:\+\w+)?:|(?:^|[\s;])password\s*=", re.IGNORECASE)
_EXPECTED = "store must be the path of a file or a postgresql:// URL"


def is_url(store: Location) -> bool:
    return isinstance(store, str) and bool(_POSTGRES.match(store))


def read_location(store: Location) -> str:
    """An absolute path, a URL as libpq reads it, or IN_MEMORY.

    >>> read_location("postgres+psycopg://db.example/app")
    'postgresql://db.example/app'
    """
    name = os.fspath(store) if isinstance(store, str | os.PathLike) else None
    if not isinstance(name, str):
        raise InputError(f"{_EXPECTED}, not {type(store).__name__}.")
    if not name.strip() or "\0" in name:
        raise InputError(f"{_EXPECTED}; this one is empty or holds a NUL.")
    if scheme := _POSTGRES.match(name):
        return f"postgresql://{name[scheme.end() :].strip()}"
    if _NO_PATH.search(name):
        other = re.match(r"\s*([\w+]+)://", name)
        raise InputError(
            f"{_EXPECTED}; {other[1]} URLs are not supported."
            if other
            else f"{_EXPECTED}. This looks like a connection string: pass a URL, as text."
        )
    return name if name == IN_MEMORY else str(Path(name).expanduser().resolve())
