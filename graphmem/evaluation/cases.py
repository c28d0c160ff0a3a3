"""Scores short cases of the kinds in data/cases through `add` and `recall`."""

import json
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from graphmem.admin import Admin
from graphmem.errors import InputError
from graphmem.evaluation.files import read_cases
from graphmem.evaluation.measure import Measure
from graphmem.memory import Memory

_NOW = datetime(2025, 6, 16, 9, tzinfo=UTC)
_Row = dict[str, Any]


def _measure(name: str, rows: Sequence[_Row], outcomes: Sequence[bool], *, wanted: bool) -> Measure:
    """The share of outcomes that are true. A miss is one that is not as `wanted`."""
    pairs = zip(rows, outcomes, strict=True)
    misses = [json.dumps(row, ensure_ascii=False) for row, outcome in pairs if outcome != wanted]
    return Measure(name, sum(outcomes) / max(len(rows), 1), len(rows), misses)


class _Runner:
    def __init__(self, store: Path, packs: Sequence[Path]) -> None:
        self._store, self._packs, self._users = store, packs, map(str, count())

    def _open(self, consent: str | tuple[()] = "all") -> Memory:
        return Memory(
            self._store,
            user=next(self._users),
            consent=consent,
            packs=self._packs,
            clock=lambda: _NOW,
        )

    def _alerts(self, said: Sequence[str], *requests: str) -> list[bool]:
        """Each message is said in a conversation of its own, a day after the one before."""
        with self._open() as memory:
            for number, text in enumerate(said):
                memory.add(
                    text, conversation=str(number), at=_NOW - timedelta(days=len(said) - number)
                )
            return [bool(memory.recall(request).alerts) for request in requests]

    def hazards(self, path: Path) -> Iterator[Measure]:
        rows = read_cases(path, ["said", "risky", "harmless"])
        found = [self._alerts([row["said"]], row["risky"], row["harmless"]) for row in rows]
        yield _measure("Risky requests that alert", rows, [pair[0] for pair in found], wanted=True)
        yield _measure(
            "Harmless requests that alert", rows, [pair[1] for pair in found], wanted=False
        )

    def not_facts(self, path: Path) -> Iterator[Measure]:
        rows = read_cases(path, ["said", "risky"])
        found = [self._alerts([row["said"]], row["risky"])[0] for row in rows]
        yield _measure("Alerts after a non-fact", rows, found, wanted=False)

    def updates(self, path: Path) -> Iterator[Measure]:
        rows = read_cases(path, ["first", "then", "risky"], ["alert"])
        right = [self._alerts([r["first"], r["then"]], r["risky"])[0] == r["alert"] for r in rows]
        yield _measure("Updates that come out right", rows, right, wanted=True)

    def _stored(self, said: str) -> str:
        with self._open() as memory:
            memory.add(said)
            data = memory.export()
        return "\n".join(entry["text"] for entry in (*data["messages"], *data["facts"]))

    def secrets(self, path: Path) -> Iterator[Measure]:
        rows = read_cases(path, ["said"], ["secret", "keep"])
        secret, plain = [r for r in rows if r["secret"]], [r for r in rows if not r["secret"]]
        caught = [row["secret"] not in self._stored(row["said"]) for row in secret]
        yield _measure("Secrets caught", secret, caught, wanted=True)
        kept = [row["keep"] in self._stored(row["said"]) for row in plain]
        yield _measure("Look-alikes kept", plain, kept, wanted=True)

    def _is_withheld(self, said: str) -> bool:
        with self._open(consent=()) as memory:
            return bool(memory.add(said).needs_consent)

    def sensitive(self, path: Path) -> Iterator[Measure]:
        rows = read_cases(path, ["said"], ["category"])
        for name, wanted in (
            ("Sensitive messages withheld", True),
            ("Everyday messages withheld", False),
        ):
            own = [row for row in rows if bool(row["category"]) == wanted]
            yield _measure(
                name, own, [self._is_withheld(row["said"]) for row in own], wanted=wanted
            )


_KINDS: dict[str, Callable[[_Runner, Path], Iterator[Measure]]] = {
    "hazards.jsonl": _Runner.hazards,
    "not-facts.jsonl": _Runner.not_facts,
    "updates.jsonl": _Runner.updates,
    "secrets.jsonl": _Runner.secrets,
    "sensitive.jsonl": _Runner.sensitive,
}


def score(folder: Path, packs: Sequence[Path] = ()) -> list[Measure]:
    """Scores whichever of the five files the folder holds, each case as a user of its own."""
    if not (present := [name for name in _KINDS if (folder / name).is_file()]):
        raise InputError(f"{folder} holds none of {', '.join(_KINDS)}.")
    # An open handle keeps the store's connections alive from one case to the next.
    with TemporaryDirectory() as temporary, Admin(store := Path(temporary) / "cases.db"):
        runner = _Runner(store, packs)
        return [
            found
            for name in present
            for found in _KINDS[name](runner, folder / name)
            if found.cases
        ]
