"""Says what to install when a framework is missing."""

from collections.abc import Iterator
from contextlib import contextmanager

from graphmem import ModelError


@contextmanager
def extra(name: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise ModelError(f"{error}. Run: pip install --upgrade 'graphmem[{name}]'") from error
