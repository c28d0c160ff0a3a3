"""One saved run of InMind's protocol."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from graphmem.evaluation.harness.bench import Bench
from graphmem.evaluation.harness.history import read_history
from graphmem.evaluation.harness.results import Result
from graphmem.evaluation.harness.runs import Run, described
from graphmem.evaluation.harness.statistics import Rates, rates
from graphmem.evaluation.harness.systems import OURS
from graphmem.evaluation.inmind.protocol import Options, Protocol
from graphmem.evaluation.inmind.stages import STAGES
from graphmem.evaluation.inmind.submission import write_submission
from graphmem.evaluation.inmind.tasks import read_tasks


@dataclass(frozen=True)
class Summary:
    """By setting. `stages` counts where graphmem lost the facts outside its top five, and
    `partial` the hits within it that quote half of the fact at most."""

    rates: Rates
    stages: dict[str, dict[str, int]]
    partial: dict[str, int]


def _stages(results: Sequence[Result], setting: str) -> dict[str, int]:
    found = Counter(result.detail.get("stage") for result in results if result.group == setting)
    return {stage: found[stage] for stage in STAGES}


def _partial(results: Sequence[Result], setting: str) -> int:
    own = (result for result in results if (result.group, result.system) == (setting, OURS))
    return sum(result.detail["partial"] for result in own if result.hits.get("top 5"))


def run(
    bench: Bench, tasks: Path, background: Path, options: Options, out: Path
) -> tuple[Summary, list[Result]]:
    protocol = Protocol(read_tasks(tasks), read_history(background), options)
    data = {"tasks": described(tasks), "background": described(background)}
    saved = Run.start(
        out, {"benchmark": "inmind", **asdict(options), **bench.configuration(), **data}
    )
    results = saved.extend(protocol.steps(bench, saved.results()))
    summary = Summary(
        rates(results),
        {name: _stages(results, name) for name in options.settings},
        {name: _partial(results, name) for name in options.settings},
    )
    saved.save("summary.json", summary)
    write_submission(saved)
    return summary, results
