"""`graphmem eval forgetting`."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphmem.cli import output
from graphmem.cli.evaluate import figures, options
from graphmem.cli.output import JsonOption

if TYPE_CHECKING:
    from graphmem.evaluation.forgetting.benchmark import Summary
    from graphmem.evaluation.harness.results import Result


def forgetting(
    days: Annotated[
        list[int] | None,
        typer.Option(min=10, max=3660, help="The length of a story.", show_default="40 and 365"),
    ] = None,
    budget: options.Budget = 1000,
    seed: options.Seed = 0,
    cache: options.Cache = None,
    out: options.Out = None,
    packs: options.Packs = None,
    embedder: options.Embedder = None,
    misses: options.Misses = False,
    as_json: JsonOption = False,
) -> None:
    """Simulate weeks and months of use, and compare what is forgotten with two controls."""
    from graphmem.evaluation.forgetting.benchmark import Options, run

    chosen = Options(sorted(set(days or Options.days)), budget, seed)
    out = options.folder(out, "forgetting")
    with options.bench(packs, embedder, cache) as bench:
        summary, results = run(bench, chosen, out)
    if as_json:
        figures.print_json(summary, out)
        return
    if misses:
        _list_misses(results)
    for group, stores in summary.stores.items():
        headings = ("", *(name.replace("-", " ") for name in stores))
        output.show(output.table(headings, _rows(summary, group), title=f"After {group}"))
        output.say()
    figures.footer(out, "what still holds")


def _rows(summary: "Summary", group: str) -> Iterator[Sequence[object]]:
    from graphmem.evaluation.forgetting import probing, story

    stores, rates = summary.stores[group].values(), summary.rates[group].values()

    def counts(label: str, measure: str) -> Iterator[Sequence[object]]:
        if found := [own[measure] for own in rates if measure in own]:
            yield label, *(f"{rate.hits} of {rate.cases}" for rate in found)

    yield "Active facts", *(store.active_facts for store in stores)
    for measure in (probing.KEPT, probing.ALERTS, probing.STALE):
        yield from counts(measure.capitalize(), measure)
    for search in (probing.SEARCH_ON, probing.SEARCH_OFF):
        yield (output.text(search.capitalize(), "bold"),)
        yield "  Tokens a request", *(f"{store.tokens[search]:,.0f}" for store in stores)
        yield "  Recall of what holds", *(figures.interval(own[search]) for own in rates)
        yield "    p", *(figures.p_value(own[search]) for own in rates)
        for kind in story.HOLDING:
            yield from counts(f"    {kind}", f"{kind}, {search}")
        yield from counts("  Old episodes found", f"{story.OLD}, {search}")
        for fate in probing.FATES:
            yield f"  Missed: {fate}", *(store.misses[search][fate] for store in stores)


def _list_misses(results: Sequence["Result"]) -> None:
    from graphmem.evaluation.forgetting import probing, story

    for result in (result for result in results if result.system == "graphmem" and result.hits):
        detail = result.detail
        faults: list[Any] = [
            detail["kind"] in story.HOLDING and detail.get("fate"),
            result.hits.get(probing.KEPT) is False and "not kept",
            result.hits.get(probing.ALERTS) is False and "no alert",
            result.hits.get(probing.STALE) and "still active",
        ]
        if any(faults):
            causes = ", ".join(filter(None, [*faults, *detail["retired"]]))
            output.say(f"{result.group}, {result.kind}: {causes}", "bold")
            output.say(f"  {detail['kind']}, {detail['age_days']} days old: {detail['said']}")
            output.say(f"  request: {result.request}\n" if result.request else "")
