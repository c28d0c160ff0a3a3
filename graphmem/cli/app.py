"""The table of commands."""

import typer

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def graphmem() -> None:
    """A memory for AI agents that recalls what a request puts at stake."""
