"""`graphmem mcp`."""

from collections.abc import Callable

VERBS: list[Callable[..., None]] = []
