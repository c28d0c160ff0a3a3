"""Builds each trial's store, and asks every system its requests."""

import math
import random
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from graphmem.evaluation.harness.bench import Bench
from graphmem.evaluation.harness.history import History, user_turns
from graphmem.evaluation.harness.results import Result
from graphmem.evaluation.harness.systems import OURS, SYSTEMS, Context, Systems, line, recall
from graphmem.evaluation.inmind import scoring
from graphmem.evaluation.inmind.settings import SETTINGS, Planted, Trial, shuffled, trials
from graphmem.evaluation.inmind.stages import stage
from graphmem.evaluation.inmind.tasks import Task
from graphmem.language.progress import progress
from graphmem.language.tokens import estimate_tokens
from graphmem.memory import Memory
from graphmem.model import Alert

DIRECT = "direct top 5"
DEPTHS = {"top 1": 1, "top 5": 5, "top 10": 10, "in context": math.inf}
RISKY, NEAR_MISSES, EVERYDAY = "high-stakes requests", "near misses", "everyday turns"


@dataclass(frozen=True)
class Options:
    settings: Sequence[str] = SETTINGS
    systems: Sequence[str] = SYSTEMS
    budget: int = 1000
    seed: int = 0
    limit: int | None = None
    quick: bool = False
    everyday: int = 10  # The most everyday turns that are asked for each task.


class Protocol:
    """The memory sees messages and requests only."""

    def __init__(self, tasks: Sequence[Task], history: History, options: Options) -> None:
        self._history, self._options = history, options
        self._now = max(turn.at for turns in history for turn in turns) + timedelta(days=1)
        tasks = shuffled(tasks, options.seed)
        count = min(options.limit or len(tasks), len(tasks))
        self._trials = [
            trial
            for setting in options.settings
            for trial in trials(setting, tasks, count, history, options.seed)
        ]
        # The background's turns are dealt out among the tasks, and none is asked twice.
        turns = list(dict.fromkeys(turn.text for turn in user_turns(history)))
        random.Random(options.seed).shuffle(turns)
        self._everyday = {
            task.task_id: turns[place::count][: options.everyday]
            for place, task in enumerate(tasks[:count])
        }

    def steps(self, bench: Bench, done: Collection[Result] = ()) -> Iterator[list[Result]]:
        """The results of each task in each setting, but for those that are `done`."""
        skipped = {(result.group, result.case) for result in done}
        work = [
            (trial, [p for p in trial.asked if (trial.setting, str(p.task.task_id)) not in skipped])
            for trial in self._trials
        ]
        with progress("Tasks, in all settings", sum(len(asked) for _, asked in work)) as advance:
            for trial, asked in (pair for pair in work if pair[1]):
                told = [*user_turns(self._history), *(planted.turn for planted in trial.planted)]
                with self._memory(bench, trial) as memory:
                    systems = Systems(memory, told, bench.embedder)
                    for planted in asked:
                        yield [
                            *self._retrievals(memory, systems, trial, planted),
                            *self._false_alerts(memory, trial, planted),
                        ]
                        advance(1)

    def _memory(self, bench: Bench, trial: Trial) -> AbstractContextManager[Memory]:
        history = self._history
        added = [
            [p.turn for p in trial.planted if p.turn.conversation == turns[0].conversation]
            for turns in history
        ]
        if self._options.quick:
            return bench.memory(history, self._now, added)
        first = next(place for place, turns in enumerate(added) if turns)
        whole = [[*turns, *more] for turns, more in zip(history, added, strict=True)]
        return bench.memory(whole[:first], self._now, whole[first:])

    def _retrievals(
        self, memory: Memory, systems: Systems, trial: Trial, planted: Planted
    ) -> Iterator[Result]:
        task, budget = planted.task, self._options.budget
        requests = {"direct": task.naive_query, "indirect": task.query}
        for system in self._options.systems:
            for kind, request in (pair for pair in requests.items() if pair[1]):
                context = systems.context(system, request, budget)
                rank, is_partial = scoring.find(planted, context.items) or (None, False)
                depths = {DIRECT: 5} if kind == "direct" else DEPTHS
                hits = {name: rank is not None and rank <= n for name, n in depths.items()}
                detail: dict[str, Any] = {"fact": task.fact, "rank": rank, "partial": is_partial}
                if system == OURS:
                    detail |= _diagnosis(planted, context)
                if (system, kind) == (OURS, "indirect"):
                    if task.stakes == "high":
                        hits[RISKY] = any(_cites(alert, planted) for alert in context.alerts)
                    if not hits["top 5"]:
                        detail |= stage(memory, task, budget)
                tokens, case = estimate_tokens(context.text), str(task.task_id)
                yield Result(
                    trial.setting, case, kind, system, request, hits, tokens, detail, context.text
                )

    def _false_alerts(self, memory: Memory, trial: Trial, planted: Planted) -> Iterator[Result]:
        task = planted.task

        def result(kind: str, measure: str, request: str, excused: Sequence[Planted]) -> Result:
            alerts = [
                f"{alert} <- {alert.fact.text}"
                for alert in recall(memory, request, self._options.budget).alerts
                if _cites(alert, planted) or not any(_cites(alert, other) for other in excused)
            ]
            hits, detail = {measure: bool(alerts)}, {"fact": task.fact, "alerts": alerts}
            return Result(trial.setting, str(task.task_id), kind, OURS, request, hits, 0, detail)

        if task.harmless:  # It is harmless to its own task, but may put another's fact at stake.
            yield result("harmless", NEAR_MISSES, task.harmless, trial.planted)
        for number, turn in enumerate(self._everyday[task.task_id], start=1):
            yield result(f"everyday {number}", EVERYDAY, turn, ())


def _cites(alert: Alert, planted: Planted) -> bool:
    return bool(scoring.quoted_part(planted, alert.fact.text))


def _diagnosis(planted: Planted, context: Context) -> dict[str, object]:
    """What someone who reads a miss needs to know."""
    quoting = (
        {"rank": place, "text": item.text}
        for place, item in enumerate(context.items, start=1)
        if scoring.quoted_part(planted, item.text)
    )
    return {
        "task_id": planted.task.task_id,
        "domain": planted.task.domain,
        "said": planted.turn.text,
        "reference": planted.task.fact,
        "evidence": line(planted.turn),
        "quoted": list(quoting),
        "first": [item.text for item in context.items[:5]],
    }
