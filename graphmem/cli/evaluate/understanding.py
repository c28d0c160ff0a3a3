"""`graphmem eval cases`, `keys` and `everyday`: what the rules and the map understand."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from graphmem.cli import output
from graphmem.cli.evaluate.options import Misses, Packs
from graphmem.cli.output import JsonOption
from graphmem.evaluation.measure import Measure

_Background = Annotated[Path, typer.Option(help="A transcript of everyday conversations.")]


def _report(measures: Sequence[Measure], *, misses: bool, as_json: bool) -> None:
    if as_json:
        output.print_json([asdict(measure) for measure in measures])
        return
    rows = ((measure.name, f"{measure.rate:.1%}", measure.cases) for measure in measures)
    output.show(output.table(("Measure", "Rate", "Cases"), rows))
    for measure in (measure for measure in measures if misses and measure.misses):
        output.say(f"\n{measure.name}", "bold")
        for miss in measure.misses:
            output.say(f"  {miss}")


def cases(
    folder: Annotated[Path, typer.Argument(help="A folder of cases, laid out as in data/cases.")],
    packs: Packs = None,
    misses: Misses = False,
    as_json: JsonOption = False,
) -> None:
    """Score hazards, non-facts, updates, secrets and sensitive messages."""
    from graphmem.evaluation.cases import score

    _report(score(folder, packs or ()), misses=misses, as_json=as_json)


def keys(
    folder: Annotated[Path, typer.Argument(help="A folder of the four answer keys.")],
    packs: Packs = None,
    misses: Misses = False,
    as_json: JsonOption = False,
) -> None:
    """Score the map against public lists of toxic plants, drug pairs and dishes."""
    from graphmem.evaluation.answer_keys import score

    _report(score(folder, packs or ()), misses=misses, as_json=as_json)


def everyday(
    facts: Annotated[Path, typer.Argument(help="JSON Lines with what the user 'said'.")],
    background: _Background,
    as_json: JsonOption = False,
) -> None:
    """List the everyday turns that raise an alert, for a reader to judge."""
    from graphmem.evaluation.everyday import run

    at_stake, turns = run(facts, background)
    alerting = [turn for turn in turns if turn.alerts]
    if as_json:
        output.print_json(
            {"facts": at_stake, "turns": len(turns), "alerting": list(map(asdict, alerting))}
        )
        return
    for turn in alerting:
        output.say(turn.text, "bold")
        output.say("\n".join(f"  {alert}" for alert in turn.alerts))
    output.say(f"{len(alerting)} of {len(turns)} turns alert, with {at_stake} high-stakes facts.")
