"""Has each context of a saved run read and judged. What was paid for is never asked again."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from graphmem.errors import InputError, ModelError
from graphmem.evaluation.answers import prompts
from graphmem.evaluation.harness.results import ALL, Result
from graphmem.evaluation.harness.runs import Run
from graphmem.evaluation.harness.statistics import Rates, rates
from graphmem.evaluation.harness.systems import OURS, choose
from graphmem.evaluation.inmind.submission import write_submission
from graphmem.language.llm import LLM
from graphmem.language.llm.client import Client, Shape
from graphmem.language.progress import progress

NO_MEMORY, HANDED_OVER = "no-memory", "handed-over"


class _Answer(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    answer: str


class _Mark(BaseModel):
    reason: str = ""
    correct: bool


@dataclass(frozen=True)
class Summary:
    """The tokens are those of all the calls whose results are saved in the folder."""

    rates: Rates
    input_tokens: int
    output_tokens: int


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def _key(result: Result) -> tuple[str, ...]:
    return result.group, result.case, result.kind, result.system


def _wanted(results: Sequence[Result], systems: Sequence[str], limit: int | None) -> list[Result]:
    """Each context to read and the two controls, all with the details of graphmem's result."""
    asked = [result for result in results if result.kind in prompts.JUDGES]
    present = list(dict.fromkeys(result.system for result in asked))
    chosen = dict.fromkeys([OURS, *choose(systems, present, "system in this run called")])
    cases = set(list(dict.fromkeys(result.case for result in asked))[:limit])
    by_key, wanted = {_key(result): result for result in asked}, list[Result]()
    for ours in (result for result in asked if result.system == OURS and result.case in cases):
        contexts = {name: by_key[*_key(ours)[:3], name].context for name in chosen}
        contexts |= {NO_MEMORY: "", HANDED_OVER: ours.detail["evidence"]}
        wanted += (replace(ours, system=name, context=text) for name, text in contexts.items())
    return wanted


class _Examiner:
    """Neither model learns which system made a context, and the judge never sees the context."""

    def __init__(self, reader: LLM, judge: LLM, done: Sequence[Result]) -> None:
        self._reader, self._judge = reader, judge
        self._marked = {result.detail["question"]: result for result in done}

    def mark(self, result: Result) -> Result:
        today = {"today": result.detail["today"]} if "today" in result.detail else {}
        question = {"request": result.request, "memory": result.context, **today}
        reference = result.detail["reference"]
        # Systems that give the same context get the same mark, and not the models' noise.
        key, used = _digest(question, reference, result.kind), {"input": 0, "output": 0}
        if known := self._marked.get(key):
            return replace(result, hits=known.hits, detail=known.detail | used, context="")
        answer = _ask(self._reader, prompts.READER, question, _Answer, used).answer
        shown = {"request": result.request, "answer": answer, "reference": reference}
        mark = _ask(self._judge, prompts.JUDGES[result.kind], shown, _Mark, used)
        detail = {"question": key, "answer": answer, "reason": mark.reason, **used}
        hits = {result.kind: mark.correct}
        self._marked[key] = replace(result, hits=hits, detail=detail, context="")
        return self._marked[key]


def _ask(
    llm: LLM, instructions: str, data: Mapping[str, Any], shape: type[Shape], used: dict[str, int]
) -> Shape:
    client = Client(llm)
    reply, use = client.ask(instructions, data, shape), client.use
    assert use
    if reply is None:  # A failure must not be scored as a wrong answer.
        raise ModelError(f"{use.error} Run the same command again to go on from here.")
    used["input"] += use.input_tokens
    used["output"] += use.output_tokens
    return reply


def _steps(examiner: _Examiner, left: Sequence[Result]) -> Iterator[list[Result]]:
    with progress("Answers", len(left)) as advance:
        for result in left:
            yield [examiner.mark(result)]
            advance(1)


def run(
    folder: Path, reader: LLM, judge: LLM, systems: Sequence[str] = (), limit: int | None = None
) -> tuple[Summary, Path]:
    """Saves its work inside the run's folder, apart for each pair of models."""
    retrieval = Run(folder)
    benchmark = retrieval.configuration.get("benchmark")
    if benchmark not in ("inmind", "longmemeval") or not (results := retrieval.results()):
        raise InputError(f"{folder} holds no results of `eval inmind` or `eval longmemeval`.")
    wanted = _wanted(results, systems, limit)
    configuration = {
        "benchmark": "answers",
        "reader": [reader.model, reader.api_base],
        "judge": [judge.model, judge.api_base],
        "prompts": _digest(prompts.READER, prompts.JUDGES),
        "retrieval": retrieval.configuration,
    }
    saved = Run.start(folder / f"answers-{_digest(configuration)[:8]}", configuration)
    finished = set(map(_key, done := saved.results()))
    left = [result for result in wanted if _key(result) not in finished]
    done = saved.extend(_steps(_Examiner(reader, judge, done), left))
    marked = {_key(result): result for result in done}
    summary = Summary(
        rates((marked[_key(r)] for r in wanted), ALL if benchmark == "longmemeval" else None),
        sum(result.detail["input"] for result in done),
        sum(result.detail["output"] for result in done),
    )
    saved.save("summary.json", summary)
    write_submission(retrieval, saved)
    return summary, saved.folder
