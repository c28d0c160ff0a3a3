"""`graphmem ontology`: the commands for whoever writes a pack."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from graphmem.cli import output
from graphmem.cli.output import JsonOption
from graphmem.errors import InputError, PackError

app = typer.Typer(help="Write, check and inspect packs of the risk map.", no_args_is_help=True)

_WORTH_A_BAR = 50  # Cases: a few seconds.

Packs = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[PACK]...",
        help="A folder, a workbook or the name of a built-in pack. Default: all built-in packs.",
        show_default=False,
    ),
]


@app.command()
def new(
    path: Annotated[Path, typer.Argument(help="A new folder, or a workbook ending in .xlsx.")],
    as_json: JsonOption = False,
) -> None:
    """Start a pack from a small working example. Nothing is overwritten."""
    from graphmem.authoring.starting import start_pack

    files = start_pack(path.expanduser())
    if as_json:
        return output.print_json({"pack": path, "files": files})
    for file in files:
        output.say(f"Wrote {file}")
    return output.say(
        "Edit it in a spreadsheet, then run `graphmem ontology lint` and `test` on it."
    )


@app.command()
def lint(packs: Packs = None, as_json: JsonOption = False) -> None:
    """Find faults in packs' tables. Exits with 1 if there is any."""
    from graphmem.authoring.linting import lint_packs
    from graphmem.authoring.packs import find_packs

    chosen = find_packs(packs or ())
    findings = lint_packs(chosen)
    if as_json:
        listed = [
            {**f.row.location(), "column": f.column, "message": f.message, "error": f.is_error}
            for f in findings
        ]
        output.print_json({"packs": [pack.name for pack in chosen], "findings": listed})
    else:
        for finding in findings:
            output.say(finding, "red" if finding.is_error else "yellow")
        output.say(
            f"{output.count(len(findings), 'fault')} in {output.count(len(chosen), 'pack')}."
        )
    if findings:
        raise typer.Exit(1)


@app.command("test")
def run_test(packs: Packs = None, as_json: JsonOption = False) -> None:
    """Run packs' cases, each in an empty memory. Exits with 1 if any fails."""
    from rich.progress import track

    from graphmem.authoring.cases import cases_of, run_cases
    from graphmem.authoring.packs import find_packs

    chosen = find_packs(packs or ())
    if not (cases := cases_of(chosen)):
        raise PackError(
            "There is nothing to test. Add rows to the cases table: said, asked, expect."
        )
    results, console = run_cases(cases, chosen), output.console(stderr=True)
    shown = console.is_terminal and len(cases) >= _WORTH_A_BAR
    tracked = track(results, "Testing", len(cases), console=console) if shown else results
    failures = [failure for failure in tracked if failure]
    passed = len(cases) - len(failures)
    if as_json:
        output.print_json({"cases": len(cases), "passed": passed, "failures": failures})
    else:
        for failure in failures:
            output.say(f"{failure}\n")
        output.say(f"{passed:,} of {output.count(len(cases), 'case')} passed.")
    if failures:
        raise typer.Exit(1)


@app.command()
def explain(
    fact: Annotated[str, typer.Argument(help="What the user said.")],
    request: Annotated[str, typer.Argument(help="What they ask later.")],
    pack: Annotated[
        list[str] | None, typer.Option(help="A pack of your own to load. Can be repeated.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show the path from a request to a fact, or the end at which it broke."""
    from graphmem.authoring import explaining
    from graphmem.authoring.packs import find_packs, own_paths

    if not fact.strip() or not request.strip():
        raise InputError("Give both a fact and a request, each in quotes.")
    explanation = explaining.explain(fact, request, own_paths(find_packs(pack or ())))
    if as_json:
        output.print_json(explanation)
    else:
        output.say("\n".join(explanation.lines()))


@app.command()
def stats(packs: Packs = None, as_json: JsonOption = False) -> None:
    """Count concepts, conditions, risks, medicines and Chinese names."""
    from graphmem.authoring.packs import find_packs
    from graphmem.authoring.stats import count

    each, total = count(find_packs(packs or ()))
    if as_json:
        return output.print_json({"packs": list(map(asdict, each)), "total": asdict(total)})
    # Two tables, so that each fits 80 columns.
    rows = [*each, total]
    concepts = [
        (s.pack, s.concepts, s.conditions, s.conditions_with_risk, s.medicines, s.chinese_names)
        for s in rows
    ]
    headings = ("pack", "concepts", "conditions", "with a risk", "medicines", "Chinese")
    output.show(output.table(headings, concepts, title="Concepts"))
    output.say()
    risks = [(s.pack, *s.risks.values(), s.cases) for s in rows]
    return output.show(output.table(("pack", *total.risks, "cases"), risks, title="Risks"))


@app.command()
def export(
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="[PACK] OUT.xlsx", help="Without a pack, all built-in packs in one workbook."
        ),
    ],
    force: Annotated[bool, typer.Option("--force", help="Replace an existing workbook.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Write a pack as an Excel workbook, which loads as the same pack."""
    from graphmem.authoring import exporting
    from graphmem.authoring.packs import find_packs

    *names, out = paths
    if len(names) > 1:
        raise InputError("Name one pack at most, and then the workbook to write.")
    pack = find_packs(names)[0] if names else None
    rows = exporting.export(pack, Path(out).expanduser(), replace=force)
    if as_json:
        output.print_json({"file": out, "rows": rows})
    else:
        output.say(f"Wrote {out}: {output.count(sum(rows.values()), 'row')} in {len(rows)} sheets.")
