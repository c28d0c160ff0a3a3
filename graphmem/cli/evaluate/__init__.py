"""`graphmem eval`: the benchmarks."""

import typer

from graphmem.cli.evaluate import answers, comparing, forgetting, inmind, longmemeval, understanding

app = typer.Typer(help="Run a benchmark.", no_args_is_help=True)
for command in (
    inmind.inmind,
    longmemeval.longmemeval,
    forgetting.forgetting,
    answers.answers,
    comparing.compare,
    understanding.cases,
    understanding.keys,
    understanding.everyday,
):
    app.command()(command)
