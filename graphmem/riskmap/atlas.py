"""Loads the built-in packs and the user's into one map, once per process."""

import hashlib
import os
import threading
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta
from functools import cache, cached_property
from pathlib import Path

import networkx as nx
import Stemmer

from graphmem.errors import InputError, PackError
from graphmem.language.cache import cached
from graphmem.language.embedder import Embedder
from graphmem.language.phrases import PhraseIndex, Trie
from graphmem.language.spelling import Speller
from graphmem.riskmap.bridges import BridgeIndex
from graphmem.riskmap.graph import RiskMap
from graphmem.riskmap.lexicon import Lexicon
from graphmem.riskmap.merge import Merged, merge
from graphmem.riskmap.names import Entry, Names, index_names
from graphmem.riskmap.tables import Row, pack_files, read_rows
from graphmem.riskmap.types import Concept, Risk

PackPath = str | os.PathLike[str]

_ERRORS_SHOWN = 10
_KEPT_ATLASES = 4
_COMPILED = (
    *(RiskMap, Concept, Risk, Row, Names, Entry, PhraseIndex, Trie, Speller),
    *(nx.DiGraph, type(Path()), timedelta, defaultdict, list, set),
)


@cache
def builtin_packs() -> tuple[Path, ...]:
    """The shipped packs. Those that name everyday things come first, and give the labels."""
    package = Path(__file__).parent.parent
    # The wheel holds the tables inside the package; a checkout holds them beside it.
    root = next(p for p in (package / "ontologies", package.parent / "ontologies") if p.is_dir())
    first = ("everyday", "food", "drug-interaction", "toxicity")
    folders = sorted(folder for folder in root.iterdir() if folder.is_dir())
    return tuple(sorted(folders, key=lambda folder: folder.name not in first))


def merge_packs(packs: Sequence[Path] = ()) -> Merged:
    """The built-in packs and then `packs`, with their faults noted rather than raised."""
    return merge(read_rows(path) for path in (*builtin_packs(), *packs))


def _compile(packs: Sequence[Path]) -> tuple[RiskMap, Names]:
    merged = merge_packs(packs)
    if errors := [finding for finding in merged.findings if finding.is_error]:
        more = len(errors) - _ERRORS_SHOWN
        lines = [*map(str, errors[:_ERRORS_SHOWN]), *[f"... and {more} more."] * (more > 0)]
        raise PackError("\n".join(lines))
    merged.drop_cells()
    riskmap = RiskMap(merged)
    return riskmap, index_names(riskmap)


def _digest(files: Iterable[Path]) -> str:
    digest = hashlib.blake2b(digest_size=12)
    for file in files:
        with file.open("rb") as stream:
            hashlib.file_digest(stream, lambda: digest)
    return digest.hexdigest()


@cache
def _compiler() -> str:
    """Stands for all but the tables that the compiled map depends on."""
    package = Path(__file__).parent.parent
    patterns = "riskmap/*.*", "language/words.py", "language/phrases.py", "language/spelling.py"
    sources = [file for pattern in patterns for file in sorted(package.glob(pattern))]
    digest = _digest([*sources, package / "language/cues/claims.toml"])
    return f"{digest} {nx.__version__} {Stemmer.version()}"


class Atlas:
    """The map, with the means to find its concepts in text and to bridge to them."""

    def __init__(self, packs: Sequence[Path], embedder: Embedder) -> None:
        files = [file for path in (*builtin_packs(), *packs) for file in pack_files(path)]
        cases = [file for file in files if "cases" in file.stem.lower()]
        self.digest = _digest(file for file in files if file not in cases)
        self._key = f"{_compiler()} {self.digest} {_digest(cases)} {files}"
        self.map, names = cached("map", self._key, lambda: _compile(packs), _COMPILED)
        self.embedder = embedder
        self.lexicon = Lexicon(self.map, names, embedder)

    @cached_property
    def bridges(self) -> BridgeIndex:
        return BridgeIndex(self.map, self.embedder, self._key)


_atlases: OrderedDict[object, Atlas] = OrderedDict()
_lock = threading.Lock()


def pack_paths(packs: PackPath | Iterable[PackPath]) -> list[Path]:
    try:
        listed = [packs] if isinstance(packs, str | os.PathLike) else list(packs)
        return [Path(pack).expanduser().resolve() for pack in listed]
    except (TypeError, ValueError) as error:
        raise InputError(f"packs must be paths of folders or workbooks, not {packs!r}.") from error


def load_atlas(packs: Sequence[Path], embedder: Embedder) -> Atlas:
    """A user's pack is read again when one of its files has changed."""
    files = [file for path in packs for file in pack_files(path)]
    key = (embedder.name, *((file, file.stat().st_mtime_ns, file.stat().st_size) for file in files))
    with _lock:
        if key not in _atlases:
            _atlases[key] = Atlas(packs, embedder)
            if len(_atlases) > _KEPT_ATLASES:
                _atlases.popitem(last=False)
        _atlases.move_to_end(key)
        return _atlases[key]
