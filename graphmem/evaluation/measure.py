"""One figure of a benchmark."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Measure:
    name: str
    rate: float
    cases: int
    misses: list[str]
