"""`graphmem eval inmind`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from graphmem.cli import output
from graphmem.cli.evaluate import figures, options
from graphmem.cli.output import JsonOption

if TYPE_CHECKING:
    from graphmem.evaluation.harness.results import Result
    from graphmem.evaluation.inmind.benchmark import Summary


def inmind(
    tasks: Annotated[Path, typer.Argument(help="Tasks in InMind's format, as JSON Lines.")],
    background: Annotated[
        Path | None,
        typer.Option(help="A transcript of everyday conversations.", show_default="graphmem's own"),
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--setting", help="Run only these: published, crowded, buried."),
    ] = None,
    systems: options.Systems = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="Store the background once, and add the facts last.")
    ] = False,
    limit: options.Limit = None,
    budget: options.Budget = 1000,
    seed: options.Seed = 0,
    cache: options.Cache = None,
    out: options.Out = None,
    packs: options.Packs = None,
    embedder: options.Embedder = None,
    misses: options.Misses = False,
    as_json: JsonOption = False,
) -> None:
    """Put each task's fact in a long history, and see whether an indirect request finds it."""
    from graphmem.evaluation.harness.history import shipped
    from graphmem.evaluation.harness.systems import choose, choose_systems
    from graphmem.evaluation.inmind.benchmark import run
    from graphmem.evaluation.inmind.protocol import Options
    from graphmem.evaluation.inmind.settings import SETTINGS

    chosen = Options(
        choose(settings or (), SETTINGS, "setting"),
        choose_systems(systems or ()),
        budget,
        seed,
        limit,
        quick,
    )
    background, out = (
        background or shipped("benchmark/background.jsonl"),
        options.folder(out, "inmind"),
    )
    with options.bench(packs, embedder, cache) as bench:
        summary, results = run(bench, tasks, background, chosen, out)
    if as_json:
        figures.print_json(summary, out)
        return
    if misses:
        _list_misses(results)
    for setting in chosen.settings:
        _report(summary, setting, f"{budget:,} tokens{', quick' if quick else ''}")
    figures.footer(out, "top 5")


def _report(summary: "Summary", setting: str, conditions: str) -> None:
    from graphmem.evaluation.inmind.protocol import DIRECT, EVERYDAY, NEAR_MISSES, RISKY

    ours = summary.rates[setting]["graphmem"]
    rows = (
        (
            system,
            figures.percent(rates.get(DIRECT)),
            figures.percent(rates["top 1"]),
            figures.interval(rates["top 5"]),
            figures.percent(rates["top 10"]),
            figures.percent(rates["in context"]),
            figures.p_value(rates["top 5"]),
        )
        for system, rates in summary.rates[setting].items()
    )
    headings = ("System", "Direct\ntop 5", "Indirect\ntop 1", "Top 5", "Top 10", "In\ncontext", "p")
    tasks = output.count(ours["top 5"].cases, "task")
    title = f"{setting.capitalize()}: retrieval on {tasks} ({conditions})"
    output.show(output.table(headings, rows, title=title))
    for measure in (RISKY, NEAR_MISSES, EVERYDAY):
        found = figures.counted(ours[measure]) if measure in ours else "there are none to ask"
        output.say(f"Alerts on {measure}: {found}")
    output.say(f"Top-5 hits that quote half of the fact or less: {summary.partial[setting]}")
    stages = (f"{count} {stage}" for stage, count in summary.stages[setting].items())
    output.say(f"Outside the top 5: {', '.join(stages)}\n")


def _list_misses(results: Sequence["Result"]) -> None:
    from graphmem.evaluation.inmind.protocol import DIRECT, RISKY

    for result in (result for result in results if result.system == "graphmem"):
        detail, hits = result.detail, result.hits
        if not hits.get("top 5", hits.get(DIRECT, True)):
            place = f"rank {detail['rank']}" if detail["rank"] else "not in context"
            fault = ", ".join(filter(None, (detail.get("stage"), place)))
            more = [f"quoted at {part['rank']}: {part['text']}" for part in detail["quoted"]]
            more += [f"why: {detail['reason']}"] if "reason" in detail else []
        elif not hits.get(RISKY, True) or detail.get("alerts"):
            more = detail.get("alerts", [])
            fault = "alert" if more else "no alert"
        else:
            continue
        output.say(f"{result.group}, task {result.case}, {result.kind}: {fault}", "bold")
        lines = (f"fact: {detail['fact']}", f"request: {result.request}", *more)
        output.say("".join(f"  {line}\n" for line in lines))
