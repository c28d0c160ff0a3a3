"""Chooses the speed benchmark's texts, and fills graphmem's stores with them."""

import json
import os
import random
import shutil
import sqlite3
import sys
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from common import USER, WORK, serve, texts

from graphmem import InputError, Memory
from graphmem.language.embedder import Vectors, load_embedder

_SHORT = range(20, 81)  # Characters.
_HELD_OUT = {"warm-up": 40, "typical": 100, "added": 100, "after-add": 100, "imported": 800}
_SHORT_QUESTIONS = 100
_CONVERSATION = 250
_OTHERS_MESSAGES = 3


class Remembering:
    """The default model, with its vectors kept on disk, so that a store is quick to fill again."""

    def __init__(self) -> None:
        self._model = load_embedder(None)
        self.name = self._model.name
        self._file = sqlite3.connect(WORK / "vectors.db", timeout=60)
        self._file.execute("PRAGMA journal_mode = WAL")
        self._file.execute("PRAGMA synchronous = NORMAL")
        self._file.execute("CREATE TABLE IF NOT EXISTS vectors (text PRIMARY KEY, vector)")

    def embed(self, asked: Sequence[str]) -> Vectors:
        query = "SELECT text, vector FROM vectors WHERE text = ?"
        found = dict(row for text in asked for row in self._file.execute(query, (text,)))
        if new := [text for text in asked if text not in found]:
            vectors = np.asarray(self._model.embed(new), np.float32)
            rows = [(text, vector.tobytes()) for text, vector in zip(new, vectors, strict=True)]
            with self._file:
                self._file.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
            found.update(rows)
        return np.array([np.frombuffer(found[text], np.float32) for text in asked])


def _user_turns(path: Path) -> list[str]:
    from graphmem.evaluation.harness.history import read_history, user_turns
    from graphmem.evaluation.longmemeval.questions import read_questions

    try:
        histories = [question.history for question in read_questions(path)]
    except InputError as error:
        try:
            histories = [read_history(path)]
        except InputError as other:
            raise SystemExit(f"As LongMemEval: {error}\nAs a transcript: {other}") from other
    return list(dict.fromkeys(turn.text for history in histories for turn in user_turns(history)))


def choose_texts(path: str, size: int) -> dict[str, int]:
    """No request is among the stored turns. Those repeat if the file has too few."""
    turns = _user_turns(Path(path))
    shuffled = random.Random(0).sample(turns, len(turns))
    short = [text for text in shuffled if len(text) in _SHORT and text.endswith("?")]
    lists = {"short": short[:_SHORT_QUESTIONS]}
    rest = (text for text in shuffled if text not in lists["short"])
    lists |= {name: list(islice(rest, count)) for name, count in _HELD_OUT.items()}
    unused = set(rest)
    if len(short) < _SHORT_QUESTIONS or len(unused) < _CONVERSATION:
        least = sum(_HELD_OUT.values()) + _SHORT_QUESTIONS + _CONVERSATION
        raise SystemExit(
            f"{path} has {len(turns):,} different user turns, {len(short)} of them short "
            f"questions. The benchmark needs {least:,} and {_SHORT_QUESTIONS}."
        )
    lists["stored"] = list(islice(cycle(text for text in turns if text in unused), size))
    (WORK / "texts").mkdir(exist_ok=True)
    for name, listed in lists.items():
        (WORK / "texts" / f"{name}.json").write_text(json.dumps(listed), encoding="utf-8")
    medians = {name: int(np.median([*map(len, lists[name])])) for name in ("short", "typical")}
    return {"different": min(len(unused), size), **medians}


def add_stored(memory: Memory, start: int, end: int) -> None:
    stored = texts("stored")
    for at in range(start, end, _CONVERSATION):
        memory.add(stored[at : min(at + _CONVERSATION, end)], conversation=str(at))
        print(f"  {min(at + _CONVERSATION, end):,} of {end:,} messages", end="\r", file=sys.stderr)


def _continued(name: str, smaller: int) -> Path:
    """An interrupted filling goes on, since messages that are replayed are not stored twice."""
    partial = WORK / f"graphmem-{name}.partial"
    if smaller and not partial.exists():
        shutil.copy(WORK / f"graphmem-{smaller}.db", partial)
    return partial


def fill(size: int, smaller: int) -> None:
    partial = _continued(str(size), smaller)
    with Memory(partial, user=USER, consent="all", embedder=Remembering()) as memory:
        add_stored(memory, smaller, size)
    partial.rename(partial.with_suffix(".db"))


def crowd(size: int, others: int) -> None:
    partial, stored, embedder = _continued("crowd", size), texts("stored"), Remembering()
    with Memory(partial, user=USER):  # Keeps the file open between the others' handles.
        for number in range(others):
            with Memory(partial, user=str(number), consent="all", embedder=embedder) as memory:
                memory.add(stored[number : number + _OTHERS_MESSAGES])
    partial.rename(partial.with_suffix(".db"))


def refresh(others: int) -> None:
    """After a change to the map, a space's first call reads all its messages again."""
    embedder = Remembering()
    for file in WORK.glob("graphmem-*.db"):
        with Memory(file, user=USER, consent="all", embedder=embedder) as memory:
            memory.check("")
            for number in range(others if "crowd" in file.name else 0):
                with Memory(file, user=str(number), consent="all", embedder=embedder) as other:
                    other.check("")


def fill_postgres(user: str, size: int) -> None:
    with Memory(
        os.environ["SPEED_POSTGRES"], user=user, consent="all", embedder=Remembering()
    ) as memory:
        add_stored(memory, 0, size)


if __name__ == "__main__":
    serve(choose_texts, fill, crowd, refresh, fill_postgres)
