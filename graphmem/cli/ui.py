"""`graphmem ui`."""

import threading
import webbrowser
from contextlib import suppress
from typing import Annotated

import typer

from graphmem.cli import output
from graphmem.cli.scope import Scope
from graphmem.errors import ModelError


def ui(
    scope: Scope,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="By default, a free one.", show_default=False)
    ] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
) -> None:
    """See, change and erase your memories on a page that only this machine can open."""
    try:
        from graphmem.web.server import Server
    except ModuleNotFoundError as error:
        raise ModelError("The page needs an extra: pip install 'graphmem[ui]'.") from error

    with scope.memory() as memory:
        memory.search("ready")  # Loads the map here, where its progress and errors can be seen.
        server = Server(memory, port)
        launch = server.launch
        scope.answer(
            {"link": launch.link, "origin": launch.origin, "token": launch.token},
            lambda _: output.say(launch.link),
        )
        output.note("The link is the key to this memory until you press Ctrl+C.", "dim")
        if browser:  # In a thread, because the call may not return until the browser is closed.
            threading.Thread(target=webbrowser.open, args=[launch.ticket_link], daemon=True).start()
        with suppress(KeyboardInterrupt):
            server.run()
