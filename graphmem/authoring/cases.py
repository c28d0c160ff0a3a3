"""Runs the cases that packs carry."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from graphmem.authoring.explaining import Explanation, diagnose
from graphmem.authoring.packs import Pack, merge_soundly, own_paths
from graphmem.authoring.trial import try_out
from graphmem.errors import InputError, PackError
from graphmem.riskmap.types import Case


@dataclass(frozen=True, slots=True)
class Failure:
    case: Case
    explanation: Explanation

    def __str__(self) -> str:
        case = self.case
        wrong = "an alert, but none came" if case.alerts else "quiet, but an alert came"
        lines = [f"Said:    {case.said}", f"Asked:   {case.asked}", *self.explanation.lines()]
        return "\n  ".join([f"{case.row.place()}: expected {wrong}.", *lines])

    def to_dict(self) -> dict[str, Any]:
        case = self.case
        return {
            **case.row.location(),
            "said": case.said,
            "asked": case.asked,
            "expect": "alert" if case.alerts else "quiet",
            "explanation": self.explanation.to_dict(),
        }


def cases_of(packs: Sequence[Pack]) -> list[Case]:
    cases = merge_soundly(packs).cases
    return [case for case in cases if any(pack.holds(case.row) for pack in packs)]


def run_cases(cases: Sequence[Case], packs: Sequence[Pack]) -> Iterator[Failure | None]:
    """For each case in turn, why it failed, or None. Each has a memory to itself."""
    paths = own_paths(packs)
    for case in cases:
        try:
            trial = try_out(case.said, case.asked, paths)
        except InputError as error:
            raise PackError(f"{case.row.place()}: {error}") from error
        passed = bool(trial.recall.alerts) == case.alerts
        yield None if passed else Failure(case, diagnose(trial, paths))
