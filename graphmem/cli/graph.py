"""Commands that inspect the graph."""

from collections.abc import Callable

VERBS: list[Callable[..., None]] = []
