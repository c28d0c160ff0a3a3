"""Checks the store, the model and the packs. A failure of one does not hide the others."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from graphmem.errors import GraphmemError, StoreError
from graphmem.language.embedder import embed, load_embedder
from graphmem.riskmap.atlas import merge_packs, pack_paths
from graphmem.store import checks, schema
from graphmem.store.database import opened
from graphmem.store.location import Location
from graphmem.store.moving import Progress
from graphmem.store.scope import SpaceKey

_Found = tuple[str, list[str]]


class Diagnosis(NamedTuple):
    part: str
    summary: str
    problems: list[str]


def _store(store: Location | None, progress: Progress) -> _Found:
    if store is None:
        return "none yet; the first write creates it", []
    with opened(store, create=False) as database:
        summary, problems = f"{database.backend.name}, format {schema.REVISION}", []
        try:
            problems += database.backend.problems()
            problems += checks.problems(database, progress)
            summary += f", spaces: {len(database.spaces()):,}"
            with database.write(SpaceKey("", "tenant")) as nobodys:
                nobodys.delete(schema.settings)  # Changes nothing, but needs the right to.
        except StoreError as error:
            problems.append(str(error))
    return summary, problems


def _model(choice: str | None) -> _Found:
    embedder = load_embedder(choice)
    return f"{embedder.name}, {embed(embedder, ['I have a cat.']).shape[1]} dimensions", []


def _packs(packs: Sequence[Path]) -> _Found:
    merged = merge_packs(pack_paths(packs))
    summary = f"{len(merged.concepts):,} concepts, {len(merged.risks):,} risks"
    return summary, [str(finding) for finding in merged.findings if finding.is_error]


def _diagnosis(part: str, check: Callable[[], _Found]) -> Diagnosis:
    try:
        return Diagnosis(part, *check())
    except GraphmemError as error:
        return Diagnosis(part, "cannot be used", [str(error)])


def examine(
    store: Location | None, embedder: str | None, packs: Sequence[Path], progress: Progress = iter
) -> list[Diagnosis]:
    return [
        _diagnosis("store", partial(_store, store, progress)),
        _diagnosis("model", partial(_model, embedder)),
        _diagnosis("packs", partial(_packs, packs)),
    ]
