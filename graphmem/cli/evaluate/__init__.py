"""`graphmem eval`: the benchmarks."""

import typer

from graphmem.cli.evaluate import inmind, understanding

app = typer.Typer(help="Run a benchmark.", no_args_is_help=True)
for command in (
    inmind.inmind,
    understanding.cases,
    understanding.keys,
    understanding.everyday,
):
    app.command()(command)
