"""Finds the packs that a command names, and tells the user's from the built-in ones."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from graphmem.errors import PackError
from graphmem.riskmap.atlas import builtin_packs, merge_packs, pack_paths
from graphmem.riskmap.merge import Merged
from graphmem.riskmap.tables import Row, pack_files, suggestion


@dataclass(frozen=True, slots=True)
class Pack:
    path: Path
    files: frozenset[Path]

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def is_builtin(self) -> bool:
        return any(self.path == path.resolve() for path in builtin_packs())

    def holds(self, row: Row) -> bool:
        return row.file in self.files


def find_packs(names: Sequence[str | Path] = ()) -> list[Pack]:
    """The packs with these paths or built-in names. With none, every built-in pack."""
    paths = dict.fromkeys(map(_path, names)) if names else builtin_packs()
    return [Pack(path.resolve(), frozenset(pack_files(path))) for path in paths]


def _path(name: str | Path) -> Path:
    # A path comes first, or a pack that its author called "travel" could not be named.
    [path] = pack_paths(name)
    if path.exists():
        return next((known for known in builtin_packs() if known.resolve() == path), path)
    builtin = {known.name: known for known in builtin_packs()}
    if (found := builtin.get(str(name).lower())) is None:
        hint = suggestion(str(name), builtin) or f" The built-in packs are {', '.join(builtin)}."
        raise PackError(f"There is no pack at {path}, and no built-in one of that name.{hint}")
    return found


def own_paths(packs: Iterable[Pack]) -> list[Path]:
    """What `Memory(packs=...)` needs to have these packs loaded."""
    return [pack.path for pack in packs if not pack.is_builtin]


def merge_soundly(packs: Iterable[Pack]) -> Merged:
    """The map with these packs in it. An error in one of them is raised."""
    merged = merge_packs(own_paths(packs))
    if errors := [finding for finding in merged.findings if finding.is_error]:
        raise PackError(f"{errors[0]}\n`graphmem ontology lint` lists every fault.")
    return merged
