"""The only reading of the wall clock. A lint rule keeps it so."""

from collections.abc import Callable
from datetime import UTC, datetime

from graphmem.errors import InputError

Clock = Callable[[], datetime]


def wall_clock() -> datetime:
    return datetime.now(UTC)


def read(clock: Clock) -> datetime:
    now = clock()
    if not isinstance(now, datetime) or now.utcoffset() is None:
        raise InputError(f"The clock must return a datetime with a time zone, not {now!r}.")
    return now
