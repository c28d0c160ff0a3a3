"""The model, the map and the scratch stores of one run."""

import hashlib
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from functools import cached_property
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from graphmem.clock import Clock
from graphmem.evaluation.harness.history import History
from graphmem.evaluation.harness.systems import recall
from graphmem.evaluation.harness.vectors import CachedEmbedder
from graphmem.language.embedder import load_embedder
from graphmem.memory import Memory
from graphmem.riskmap.atlas import load_atlas, pack_paths

_PACKAGE = Path(__file__).parents[2]
# Nothing in these packages can change what `add` writes, so a stored history outlives their edits.
_ONLY_READ = {"reading", "graph", "evaluation", "testing.py", "cli", "web", "integrations"}
_KEPT_VERSIONS = 3  # Of the code, whose stores stay in the cache.


def _digest(parts: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(hashlib.sha256(part).digest())
    return digest.hexdigest()[:16]


def _source(without: Iterable[str] = ()) -> Iterator[bytes]:
    left_out = {"__pycache__", "ontologies", "data", *without}
    for file in sorted(_PACKAGE.rglob("*")):
        if file.is_file() and left_out.isdisjoint(file.relative_to(_PACKAGE).parts):
            yield file.read_bytes()


def tell(memory: Memory, history: History) -> None:
    """One call for each conversation."""
    for turns in filter(None, history):
        messages = [{"role": turn.role, "content": turn.text, "at": turn.at} for turn in turns]
        memory.add(messages, conversation=turns[0].conversation)


class Bench:
    """`cache` keeps vectors and stored histories for later runs. Without it, nothing is kept."""

    def __init__(
        self, *, packs: Sequence[Path] = (), embedder: str | None = None, cache: Path | None = None
    ) -> None:
        self._packs, model = pack_paths(packs), load_embedder(embedder)
        # The map outlives the run, so it must not be the cache that it keeps as its embedder.
        self._map = load_atlas(self._packs, model).digest
        self._code, self._writing_code = _digest(_source()), _digest(_source(_ONLY_READ))
        with ExitStack() as stack:
            self._scratch = Path(stack.enter_context(TemporaryDirectory(prefix="graphmem-eval-")))
            self._cache = cache or self._scratch
            self._cache.mkdir(parents=True, exist_ok=True, mode=0o700)
            self.embedder = CachedEmbedder(model, self._cache / "vectors.db")
            stack.callback(self.embedder.close)
            self._exit = stack.pop_all()
        self._numbers = count()
        self._memos: dict[Path, dict[Any, Any]] = {}
        self.has_cache = cache is not None

    def configuration(self) -> dict[str, object]:
        return {
            "code": self._code,
            "map": self._map,
            "packs": list(map(str, self._packs)),
            "embedder": self.embedder.name,
            "consent": "all",
            "llm": None,
        }

    def open(self, store: Path | str, clock: Clock, **options: Any) -> Memory:
        """The one configuration that is measured: the defaults, with every consent."""
        return Memory(
            store,
            user="user",
            consent="all",
            packs=self._packs,
            embedder=self.embedder,
            clock=clock,
            **options,
        )

    @cached_property
    def _stores(self) -> Path:
        version = _digest(part.encode() for part in (self._writing_code, self._map))
        folder = self._cache / "stores" / f"code-{version}"
        folder.mkdir(parents=True, exist_ok=True)
        folder.touch()
        versions = sorted(folder.parent.glob("code-*"), key=lambda path: -path.stat().st_mtime)
        for stale in versions[_KEPT_VERSIONS:]:
            shutil.rmtree(stale, ignore_errors=True)
        return folder

    def _new_store(self) -> Path:
        return self._scratch / f"{next(self._numbers)}.db"

    def _stored(self, history: History, now: datetime) -> Path:
        key = _digest([repr((self.embedder.name, now, list(map(list, history)))).encode()])
        if not (kept := self._stores / f"{key}.db").exists():
            with self.open(store := self._new_store(), lambda: now) as memory:
                tell(memory, history)
            # The rename keeps another run from finding half a file.
            Path(shutil.move(store, kept.with_suffix(f".{self._scratch.name}"))).replace(kept)
        return kept

    def _warm(self, memory: Memory, original: Path) -> None:
        """Copies of a store share what readers worked out about it before anything was added."""
        memo = memory._view().home.memo
        if original not in self._memos:
            recall(memory, "Hello", 1)
            self._memos[original] = dict(memo)
        memo.update(self._memos[original])

    @contextmanager
    def memory(self, shared: History, now: datetime, then: History = ()) -> Iterator[Memory]:
        """A store of its own that was told `shared` and `then`. `shared` is only stored once."""
        kept, store = self._stored(shared, now), self._new_store()
        shutil.copyfile(kept, store)
        with self.open(store, lambda: now) as memory:
            if then:
                self._warm(memory, kept)
                tell(memory, then)
            yield memory
        with suppress(OSError):  # The scratch folder goes at the end in any case.
            store.unlink()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._exit.close()
