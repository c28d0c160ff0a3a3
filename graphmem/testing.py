"""Holds a memory to floors on your own cases, from pytest or any other test runner."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal

from graphmem.errors import InputError
from graphmem.evaluation.harness.bench import Bench
from graphmem.evaluation.harness.history import read_history, shipped
from graphmem.evaluation.harness.results import Result
from graphmem.evaluation.harness.systems import OURS, choose
from graphmem.evaluation.inmind.protocol import NEAR_MISSES, Options, Protocol
from graphmem.evaluation.inmind.settings import SETTINGS
from graphmem.evaluation.inmind.tasks import as_tasks, read_tasks
from graphmem.riskmap.atlas import pack_paths
from graphmem.state import arguments

__all__ = ["assert_recall"]

_Path = str | os.PathLike[str]


def assert_recall(
    cases: _Path | Iterable[Mapping[str, object]],
    *,
    min_recall: float,
    max_false_alerts: float,
    setting: Literal["published", "crowded", "buried"] = "published",
    background: _Path | None = None,
    packs: Iterable[_Path] | _Path = (),
    limit: int | None = None,
    cache: _Path | None = None,
) -> None:
    """Raises an `AssertionError` that lists the misses, unless both shares are within bounds.

    Recall is the share of cases whose `query` brings `user_message` into the top five. False
    alerts are the share of `harmless` requests that alert. See docs/evaluation.md.
    """
    __tracebackhide__ = True  # pytest then points at the caller's line.
    for name, share in (("min_recall", min_recall), ("max_false_alerts", max_false_alerts)):
        if not isinstance(share, int | float) or not 0 <= share <= 1:
            raise InputError(f"{name} must be a share from 0 to 1, not {share!r:.40}.")
    if limit is not None and not arguments.whole_number(limit, "limit"):
        raise InputError("limit must be 1 or more.")
    is_file = isinstance(cases, str | os.PathLike)
    tasks = read_tasks(Path(cases)) if is_file else as_tasks(cases, "The list")  # type: ignore[arg-type]
    settings = choose([setting], SETTINGS, "setting")
    history = read_history(Path(background or shipped("benchmark/background.jsonl")))
    protocol = Protocol(
        tasks, history, Options(settings, [OURS], limit=limit, quick=True, everyday=0)
    )
    with Bench(packs=pack_paths(packs), cache=Path(cache) if cache else None) as bench:
        results = [result for step in protocol.steps(bench) for result in step]
    asked = [result for result in results if "top 5" in result.hits]
    harmless = [result for result in results if NEAR_MISSES in result.hits]
    if not harmless and max_false_alerts < 1:
        raise InputError("No case has a 'harmless' request. Add some, or pass max_false_alerts=1.")
    missed = [result for result in asked if not result.hits["top 5"]]
    alerting = [result for result in harmless if result.hits[NEAR_MISSES]]
    faults = []
    if (found := (len(asked) - len(missed)) / len(asked)) < min_recall:
        faults.append(f"Recall is {found:.1%} of {len(asked)}, below {min_recall:.1%}.")
        faults += (_line(r, [r.detail["stage"], r.detail["reason"]]) for r in missed)
    if (found := len(alerting) / max(len(harmless), 1)) > max_false_alerts:
        faults.append(
            f"False alerts are {found:.1%} of {len(harmless)}, above {max_false_alerts:.1%}."
        )
        faults += (_line(result, result.detail["alerts"]) for result in alerting)
    if faults:
        raise AssertionError("\n".join(faults))


def _line(result: Result, causes: Sequence[str]) -> str:
    return f"  {result.case}: {result.detail['fact']!r}, {result.request!r}: {'; '.join(causes)}"
