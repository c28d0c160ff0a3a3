"""`graphmem mcp`."""

import threading
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from graphmem.cli.scope import Scope, listed
from graphmem.errors import GraphmemError, InputError

if TYPE_CHECKING:
    from graphmem import Memory


def _warm_up(memory: "Memory") -> None:
    with suppress(GraphmemError):  # The first tool call meets it again, and tells the model.
        memory.check("graphmem")


def mcp(scope: Scope) -> None:
    """Serve this memory to an MCP client, over stdio. Needs --consent, which may be none."""
    if not (consent := listed(scope.consent or ())):
        raise InputError(
            "Say which sensitive things the server may store: --consent health (or several "
            "categories), --consent all, or --consent none. Without health it keeps no allergy."
        )
    from graphmem.integrations._mcp import create_server

    with replace(scope, consent=[] if consent == ["none"] else consent).memory() as memory:
        server = create_server(memory)
        # Clients give up on a slow handshake, so the model and the map load beside it.
        loading = threading.Thread(target=_warm_up, args=[memory])
        loading.start()
        server.run()
        loading.join()
