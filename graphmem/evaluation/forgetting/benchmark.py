"""One saved run of the forgetting simulation."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean

from graphmem.evaluation.forgetting.policies import lives
from graphmem.evaluation.forgetting.probing import FATES, SEARCH_OFF, SEARCH_ON, ask
from graphmem.evaluation.forgetting.story import templates, write_story
from graphmem.evaluation.harness.bench import Bench
from graphmem.evaluation.harness.results import Result
from graphmem.evaluation.harness.runs import Run, described
from graphmem.evaluation.harness.statistics import Rates, rates
from graphmem.language.progress import progress


@dataclass(frozen=True)
class Options:
    days: Sequence[int] = (40, 365)
    budget: int = 1000
    seed: int = 0


@dataclass(frozen=True)
class Store:
    """A policy's memory at the end. `tokens` and `misses` are by whether messages are searched."""

    active_facts: int
    tokens: dict[str, float]
    misses: dict[str, dict[str, int]]


@dataclass(frozen=True)
class Summary:
    """By the story's length, and by policy."""

    rates: Rates
    stores: dict[str, dict[str, Store]]


def _name(days: int) -> str:
    return f"{days} days"


def _steps(bench: Bench, lengths: Sequence[int], options: Options) -> Iterator[list[Result]]:
    for days in lengths:
        story = write_story(days, options.seed)
        with progress(f"Turns of {_name(days)}, lived twice", 2 * len(story.turns)) as advance:
            yield [
                result
                for life in lives(bench, story, options.budget, lambda: advance(1))
                for result in ask(life, story, _name(days), options.budget)
            ]


def _store(results: Sequence[Result]) -> Store:
    asked = {kind: [r for r in results if r.kind == kind] for kind in (SEARCH_ON, SEARCH_OFF)}
    fates = {kind: Counter(result.detail["fate"] for result in own) for kind, own in asked.items()}
    return Store(
        next(result.detail["active"] for result in results if result.kind == "store"),
        {kind: fmean(result.tokens for result in own) for kind, own in asked.items()},
        {kind: {fate: counts[fate] for fate in FATES} for kind, counts in fates.items()},
    )


def run(bench: Bench, options: Options, out: Path) -> tuple[Summary, list[Result]]:
    configuration = {"benchmark": "forgetting", **asdict(options), **bench.configuration()}
    saved = Run.start(out, {**configuration, "templates": described(templates())})
    done = {result.group for result in saved.results()}
    left = [days for days in options.days if _name(days) not in done]
    results = saved.extend(_steps(bench, left, options))
    groups: dict[str, dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        groups[result.group][result.system].append(result)
    stores = {g: {name: _store(own) for name, own in found.items()} for g, found in groups.items()}
    saved.save("summary.json", summary := Summary(rates(results), stores))
    return summary, results
