"""A memory for AI agents that recalls what a request puts at stake.

The public API is the names in `__all__`, `integrations` and `testing`. All else is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from graphmem.errors import (
    AccessError,
    GraphmemError,
    InputError,
    ModelError,
    NotFoundError,
    PackError,
    StoreError,
)
from graphmem.model import (
    Alert,
    Check,
    Counts,
    Erasure,
    Event,
    Explanation,
    Fact,
    History,
    Item,
    LlmUse,
    Policy,
    Recall,
    Receipt,
    Remnant,
    Source,
    Step,
    Trace,
    Verdict,
    Version,
    Withheld,
)

if TYPE_CHECKING:
    from graphmem.admin import Admin
    from graphmem.async_memory import AsyncMemory
    from graphmem.language.embedder import Embedder
    from graphmem.language.llm import LLM
    from graphmem.memory import Memory

__all__ = [
    "LLM",
    "AccessError",
    "Admin",
    "Alert",
    "AsyncMemory",
    "Check",
    "Counts",
    "Embedder",
    "Erasure",
    "Event",
    "Explanation",
    "Fact",
    "GraphmemError",
    "History",
    "InputError",
    "Item",
    "LlmUse",
    "Memory",
    "ModelError",
    "NotFoundError",
    "PackError",
    "Policy",
    "Recall",
    "Receipt",
    "Remnant",
    "Source",
    "Step",
    "StoreError",
    "Trace",
    "Verdict",
    "Version",
    "Withheld",
]

# Loaded on first use, so that `graphmem --help` does not wait for NumPy and SQLAlchemy.
_LAZY = {
    "Admin": "admin",
    "AsyncMemory": "async_memory",
    "Embedder": "language.embedder",
    "LLM": "language.llm",
    "Memory": "memory",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module 'graphmem' has no attribute {name!r}")
        return getattr(import_module(f"graphmem.{_LAZY[name]}"), name)

    def __dir__() -> list[str]:
        return list(__all__)
