"""Says what to install when a framework is missing."""

from collections.abc import Iterator
from contextlib import contextmanager

from graphmem import ModelError


@contextmanager
def extra(name: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        # No --upgrade, which could swap a copy installed from git for an index's of that name.
        raise ModelError(f"{error}. Run: pip install 'graphmem[{name}]'") from error
