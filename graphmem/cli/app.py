"""The table of commands."""

import re
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from graphmem.cli import (
    admin,
    archive,
    control,
    corrections,
    demo,
    erasing,
    evaluate,
    graph,
    importing,
    inspection,
    maintenance,
    mcp,
    ontology,
    output,
    reading,
    ui,
    writing,
)
from graphmem.cli.scope import Scope, scoped

_VERBS: dict[str, list[Callable[..., None]]] = {
    "Remember": [writing.add, importing.import_, writing.remember],
    "Recall": [reading.recall, reading.check, reading.search],
    "Inspect": [
        inspection.facts,
        inspection.log,
        inspection.history,
        graph.why,
        graph.cypher,
        graph.graph,
    ],
    "Correct": [
        corrections.edit,
        corrections.pin,
        corrections.unpin,
        corrections.confirm,
        corrections.end,
        corrections.dismiss,
        corrections.undo,
    ],
    "Erase": [erasing.delete, erasing.delete_conversation, erasing.redact, erasing.reset],
    "Control": [
        control.grant,
        erasing.withdraw,
        control.pause,
        control.resume,
        archive.export,
        archive.restore,
        corrections.sleep,
    ],
    "Serve": [mcp.mcp, ui.ui],
    "Maintain": [maintenance.backup, maintenance.doctor, maintenance.move, maintenance.shard],
}


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import PackageNotFoundError, version

        try:
            output.say(f"graphmem {version('graphmem')}")
        except PackageNotFoundError:
            output.say("graphmem (run from a checkout, and not installed)")
        raise typer.Exit


def graphmem(
    scope: Scope,
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True),
    ] = False,
) -> None:
    """A memory for AI agents that recalls what a request puts at stake."""


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """A usage error quotes what it could not place, and a URL may hold a password."""
        try:
            return super().invoke(ctx)
        except Exception as error:
            if isinstance(message := getattr(error, "message", None), str):
                vars(error)["message"] = re.sub(r"://\S*[^\s')]", "://...", message)
            raise


# Pretty tracebacks could show local variables, and with them users' words.
app = typer.Typer(
    cls=_Commands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.callback()(scoped(graphmem))
app.command(rich_help_panel="Start here")(scoped(demo.demo, only=["embedder"]))
for panel, verbs in _VERBS.items():
    for verb in verbs:
        name = verb.__name__.strip("_").replace("_", "-")
        app.command(name, rich_help_panel=panel)(scoped(verb))
app.add_typer(ontology.app, name="ontology", rich_help_panel="More")
app.add_typer(evaluate.app, name="eval", rich_help_panel="More")
app.add_typer(admin.app, name="admin", rich_help_panel="More")
