"""`graphmem eval compare`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from graphmem.cli import output
from graphmem.cli.evaluate import figures
from graphmem.cli.output import JsonOption


def compare(
    before: Annotated[Path, typer.Argument(help="The folder of the earlier run.")],
    after: Annotated[Path, typer.Argument(help="The folder of the later run.")],
    as_json: JsonOption = False,
) -> None:
    """See whether a change made a difference, on the requests that two runs share."""
    from graphmem.evaluation import comparing

    changes, differences = comparing.compare(before, after)
    if as_json:
        output.print_json({"changes": list(map(asdict, changes)), "differences": differences})
        return
    rows = (
        (
            change.group,
            change.measure,
            change.after.cases,
            f"{change.before.rate:.1%}",
            f"{change.after.rate:.1%}",
            f"+{change.after.won} -{change.after.lost}",
            figures.p_value(change.after),
        )
        for change in changes
    )
    output.show(output.table(("Group", "Measure", "Cases", "Before", "After", "Moved", "p"), rows))
    output.say(f"p: exact McNemar test. The runs differ in: {', '.join(differences) or 'nothing'}.")
