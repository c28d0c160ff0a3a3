"""Commands that act on a whole store."""

from collections.abc import Callable

VERBS: list[Callable[..., None]] = []
