"""`graphmem eval longmemeval`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from graphmem.cli import output
from graphmem.cli.evaluate import figures, options
from graphmem.cli.output import JsonOption

if TYPE_CHECKING:
    from graphmem.evaluation.longmemeval.benchmark import Summary


def longmemeval(
    questions: Annotated[Path, typer.Argument(help="LongMemEval's file, as .json or .json.gz.")],
    systems: options.Systems = None,
    limit: options.Limit = None,
    budget: options.Budget = 3400,
    seed: options.Seed = 0,
    cache: options.Cache = None,
    out: options.Out = None,
    packs: options.Packs = None,
    embedder: options.Embedder = None,
    misses: options.Misses = False,
    as_json: JsonOption = False,
) -> None:
    """See whether all of each question's evidence reaches the context."""
    from graphmem.evaluation.harness.systems import OURS, choose_systems
    from graphmem.evaluation.longmemeval.benchmark import Options, run

    chosen = Options(choose_systems(systems or ()), budget, seed, limit)
    out = options.folder(out, "longmemeval")
    with options.bench(packs, embedder, cache) as bench:
        summary, results = run(bench, questions, chosen, out)
    if as_json:
        figures.print_json(summary, out)
        return
    for result in (r for r in results if misses and r.system == OURS and r.detail["missed"]):
        output.say(f"{result.group}, {result.case}: {result.request}", "bold")
        lines = (f"answer: {result.detail['reference']}", *result.detail["missed"])
        output.say("".join(f"  {line}\n" for line in lines))
    for group in summary.rates:
        _report(summary, group, budget)
    output.say(f"Not scored, since they have no evidence to find: {summary.unscored}")
    figures.footer(out, "recall_all")


def _report(summary: "Summary", group: str, budget: int) -> None:
    rows = (
        (
            system,
            figures.interval(rates["recall_all"]),
            figures.percent(rates["recall_any"]),
            f"{summary.quoted[group][system]:.0%}",
            f"{summary.tokens[group][system]:,.0f}",
            figures.p_value(rates["recall_all"]),
        )
        for system, rates in summary.rates[group].items()
    )
    count = output.count(summary.rates[group]["graphmem"]["recall_all"].cases, "question")
    title = f"{group.capitalize()}: retrieval on {count} ({budget:,} tokens)"
    headings = ("System", "recall_all", "recall_any", "Quoted", "Tokens", "p")
    output.show(output.table(headings, rows, title=title))
    output.say()
