"""Rates with Wilson intervals, and exact McNemar tests between systems on the same requests."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from graphmem.errors import ModelError
from graphmem.evaluation.harness.results import Result
from graphmem.evaluation.harness.systems import OURS

Outcomes = Mapping[tuple[str, ...], bool]  # By request.


@dataclass(frozen=True)
class Rate:
    """`low` and `high` bound the 95% interval. The last three compare it with a reference."""

    hits: int
    cases: int
    rate: float
    low: float
    high: float
    won: int | None = None
    lost: int | None = None
    p: float | None = None


def binomial_test() -> Any:
    """Called before a run too, so that a missing extra does not cost the run's time."""
    try:
        from scipy.stats import binomtest
    except ImportError:
        raise ModelError("The benchmarks need SciPy. Run: pip install 'graphmem[eval]'") from None
    return binomtest


def rate(outcomes: Outcomes, reference: Outcomes | None = None) -> Rate:
    test, hits, cases = binomial_test(), sum(outcomes.values()), len(outcomes)
    low, high = map(float, test(hits, cases).proportion_ci(0.95, method="wilson"))
    if not reference:
        return Rate(hits, cases, hits / cases, low, high)
    paired = outcomes.keys() & reference.keys()
    won = sum(outcomes[key] and not reference[key] for key in paired)
    lost = sum(reference[key] and not outcomes[key] for key in paired)
    # McNemar's exact test asks whether the cases on which the two differ split evenly.
    p = float(test(won, won + lost).pvalue) if won + lost else 1.0
    return Rate(hits, cases, hits / cases, low, high, won, lost, p)


def outcomes(
    results: Iterable[Result], total: str | None = None
) -> dict[tuple[str, str, str], Outcomes]:
    """By group, system and measure. `total` names a further group, which holds all the others."""
    found: dict[tuple[str, str, str], dict[tuple[str, ...], bool]] = defaultdict(dict)
    for result in results:
        for group in filter(None, (total, result.group)):
            for measure, hit in result.hits.items():
                found[group, result.system, measure][result.group, result.case, result.kind] = hit
    return dict(found)


Rates = dict[str, dict[str, dict[str, Rate]]]


def rates(results: Iterable[Result], total: str | None = None) -> Rates:
    """By group, system and measure. Each other system is compared with graphmem."""
    found, table = outcomes(results, total), Rates()
    for (group, system, measure), own in found.items():
        reference = None if system == OURS else found.get((group, OURS, measure))
        table.setdefault(group, {}).setdefault(system, {})[measure] = rate(own, reference)
    return table
