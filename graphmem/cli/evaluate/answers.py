"""`graphmem eval answers`."""

from pathlib import Path
from typing import Annotated

import typer

from graphmem.cli import output
from graphmem.cli.evaluate import figures, options
from graphmem.cli.output import JsonOption

_TIMEOUT = 120.0  # Seconds. Nobody is waiting, and a reader writes more than a few words.


def answers(
    run: Annotated[Path, typer.Argument(help="The folder of an inmind or longmemeval run.")],
    reader: Annotated[str, typer.Option(help="The model that answers, by its litellm name.")],
    judge: Annotated[str, typer.Option(help="The model that marks the answers.")],
    reader_base: Annotated[str | None, typer.Option(help="The reader's API address.")] = None,
    judge_base: Annotated[str | None, typer.Option(help="The judge's API address.")] = None,
    systems: options.Systems = None,
    limit: options.Limit = None,
    as_json: JsonOption = False,
) -> None:
    """Have an LLM answer from each context of a run, and another judge. This may cost money."""
    from graphmem.evaluation.answers import benchmark
    from graphmem.evaluation.harness.statistics import binomial_test
    from graphmem.language.llm import LLM

    binomial_test()
    summary, folder = benchmark.run(
        run,
        LLM(reader, api_base=reader_base, timeout=_TIMEOUT),
        LLM(judge, api_base=judge_base, timeout=_TIMEOUT),
        systems or (),
        limit,
    )
    if as_json:
        figures.print_json(summary, folder)
        return
    for group, found in summary.rates.items():
        kinds = found["graphmem"]
        headings = [
            heading
            for kind, rate in kinds.items()
            for heading in (f"{kind.capitalize()}, of {rate.cases:,}", "p")
        ]
        rows = (
            (
                system,
                *(f(rates[kind]) for kind in kinds for f in (figures.interval, figures.p_value)),
            )
            for system, rates in found.items()
        )
        output.show(output.table(("System", *headings), rows, title=f"Accuracy: {group}"))
        output.say()
    output.say(f"Tokens used: {summary.input_tokens:,} in, {summary.output_tokens:,} out")
    figures.footer(folder, "the column to its left")
