"""All that one `Memory` was opened with, checked and ready for use."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path

from graphmem import clock
from graphmem.language.embedder import Embedder, load_embedder
from graphmem.language.llm import LLM
from graphmem.riskmap.atlas import Atlas, load_atlas
from graphmem.store.database import Database
from graphmem.store.scope import SpaceKey


@dataclass(frozen=True, kw_only=True)
class Handle:
    database: Database
    user: str
    home: SpaceKey
    mounts: Mapping[SpaceKey, bool]  # Every space in sight, and whether it may be changed.
    consent: frozenset[str]
    incognito: bool
    packs: list[Path]
    chosen_embedder: Embedder | None
    llm: LLM | None
    clock: clock.Clock
    count_tokens: Callable[[str], int]
    half_lives: Mapping[str, timedelta]

    @cached_property
    def embedder(self) -> Embedder:
        return load_embedder(self.chosen_embedder)

    @cached_property
    def atlas(self) -> Atlas:
        return load_atlas(self.packs, self.embedder)

    @property
    def personal(self) -> SpaceKey:
        return SpaceKey(self.home.tenant, "personal", self.user)

    def now(self) -> datetime:
        return clock.read(self.clock)
