"""Compares graphmem in two saved runs, request by request."""

from dataclasses import dataclass
from pathlib import Path

from graphmem.errors import InputError
from graphmem.evaluation.harness.results import ALL
from graphmem.evaluation.harness.runs import Run
from graphmem.evaluation.harness.statistics import Rate, outcomes, rate
from graphmem.evaluation.harness.systems import OURS


@dataclass(frozen=True)
class Change:
    group: str
    measure: str
    before: Rate
    after: Rate


def compare(before: Path, after: Path) -> tuple[list[Change], list[str]]:
    """The changes on the requests that both runs asked, and the settings in which they differ."""
    runs = Run(before), Run(after)
    first, second = (run.configuration for run in runs)
    old, new = (
        {(r.group, r.case, r.kind, r.request): r for r in run.results() if r.system == OURS}
        for run in runs
    )
    if not (shared := [key for key in new if key in old]):
        raise InputError(f"{before} and {after} have no request in common.")
    total = ALL if second.get("benchmark") == "longmemeval" else None
    was, now = (outcomes((results[key] for key in shared), total) for results in (old, new))
    changes = [
        Change(key[0], key[2], rate(was[key]), rate(now[key], was[key]))
        for key in sorted(now, key=lambda key: key[0])
        if key in was
    ]
    return changes, [name for name in first | second if first.get(name) != second.get(name)]
