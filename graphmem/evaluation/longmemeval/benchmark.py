"""One saved run of LongMemEval."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from graphmem.evaluation.harness.bench import Bench
from graphmem.evaluation.harness.results import ALL, Result
from graphmem.evaluation.harness.runs import Run, described
from graphmem.evaluation.harness.statistics import Rates, rates
from graphmem.evaluation.harness.systems import OURS, SYSTEMS, Context, Systems, line
from graphmem.evaluation.longmemeval import scoring
from graphmem.evaluation.longmemeval.questions import Question, read_questions
from graphmem.language.progress import progress
from graphmem.language.tokens import estimate_tokens


@dataclass(frozen=True)
class Options:
    systems: Sequence[str] = SYSTEMS
    budget: int = 3400
    seed: int = 0
    limit: int | None = None


@dataclass(frozen=True)
class Summary:
    """By type of question and by system. `quoted` is the mean share of an evidence turn's text."""

    rates: Rates
    tokens: dict[str, dict[str, float]]
    quoted: dict[str, dict[str, float]]
    unscored: int


def _result(question: Question, system: str, context: Context) -> Result:
    evidence = question.evidence if question.is_answerable else []
    found = [scoring.is_found(turn, question.answer, context.items) for turn in evidence]
    hits = {"recall_all": all(found), "recall_any": any(found)} if found else {}
    detail: dict[str, Any] = {
        "found": found,
        "quoted": [scoring.quoted_share(turn, context.items) for turn in evidence],
    }
    if system == OURS:
        detail |= {
            "reference": question.answer,
            "evidence": "\n".join(map(line, question.evidence)),
            "today": f"{question.at:%Y-%m-%d}",
            "missed": [line(turn) for turn, hit in zip(evidence, found, strict=True) if not hit],
        }
    kind, tokens = (
        "question" if question.is_answerable else "abstain",
        estimate_tokens(context.text),
    )
    return Result(
        question.type, question.id, kind, system, question.text, hits, tokens, detail, context.text
    )


def _steps(bench: Bench, questions: Sequence[Question], options: Options) -> Iterator[list[Result]]:
    with progress("Questions", len(questions)) as advance:
        for question in questions:
            # No two questions share a history, so its store is worth keeping only in a cache.
            kept, then = (question.history, []) if bench.has_cache else ([], question.history)
            with bench.memory(kept, question.at, then) as memory:
                turns = [turn for conversation in question.history for turn in conversation]
                systems = Systems(memory, turns, bench.embedder)
                yield [
                    _result(question, name, systems.context(name, question.text, options.budget))
                    for name in options.systems
                ]
            advance(1)


def _summary(results: Sequence[Result]) -> Summary:
    groups: dict[str, dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for result in (scored := sorted((r for r in results if r.hits), key=lambda r: r.group)):
        for group in (ALL, result.group):
            groups[group][result.system].append(result)
    tokens = {
        group: {system: fmean(r.tokens for r in own) for system, own in systems.items()}
        for group, systems in groups.items()
    }
    quoted = {
        group: {name: fmean(fmean(r.detail["quoted"]) for r in own) for name, own in found.items()}
        for group, found in groups.items()
    }
    unscored = sum(not result.hits for result in results if result.system == OURS)
    return Summary(rates(scored, ALL), tokens, quoted, unscored)


def run(bench: Bench, path: Path, options: Options, out: Path) -> tuple[Summary, list[Result]]:
    questions = read_questions(path)
    random.Random(options.seed).shuffle(questions)
    configuration = {"benchmark": "longmemeval", **asdict(options), **bench.configuration()}
    saved = Run.start(out, {**configuration, "questions": described(path)})
    done = {result.case for result in saved.results()}
    left = [question for question in questions[: options.limit] if question.id not in done]
    results = saved.extend(_steps(bench, left, options))
    saved.save("summary.json", summary := _summary(results))
    return summary, results
