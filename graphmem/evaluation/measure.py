"""One figure of a benchmark."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Measure:
    """`rate` is the share of `cases` that had the named outcome. `misses` are the wrong results."""

    name: str
    rate: float
    cases: int
    misses: list[str]
