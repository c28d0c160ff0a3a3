"""mem0's side of the speed benchmark. It runs in an environment of its own."""

import shutil
from importlib.metadata import version
from pathlib import Path
from typing import Any

from common import FIRST_REQUEST, SCRATCH, USER, WORK, each, requests, serve, since_launch, texts
from mem0 import Memory

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def _open(folder: Path) -> Any:
    vectors = {"path": str(folder / "qdrant"), "on_disk": True, "embedding_model_dims": 384}
    folder.mkdir(exist_ok=True)
    return Memory.from_config(
        {
            "embedder": {"provider": "huggingface", "config": {"model": MODEL}},
            "vector_store": {"provider": "qdrant", "config": vectors},
            "llm": {"provider": "openai", "config": {"api_key": "never-used"}},
            "history_db_path": str(folder / "history.db"),
        }
    )


def _search(memory: Any, request: str) -> None:
    memory.search(request, filters={"user_id": USER})


def fill(size: int) -> None:
    """Through mem0's own `add`, with the vectors worked out beforehand in batches."""
    memory, stored = _open(folder := SCRATCH / f"filling-{size}"), texts("stored")[:size]
    vectors = dict(zip(stored, memory.embedding_model.embed_batch(stored), strict=True))
    memory.embedding_model.embed = lambda text, *_, **__: vectors[text]
    memory.add([{"role": "user", "content": text} for text in stored], user_id=USER, infer=False)
    client = memory.vector_store.client
    if (count := client.count(memory.collection_name).count) != size:
        raise SystemExit(f"mem0 stored {count} of {size} messages.")
    client.close()
    folder.rename(WORK / f"mem0-{size}")


def warm(size: int) -> dict[str, Any]:
    memory = _open(shutil.copytree(WORK / f"mem0-{size}", SCRATCH / f"mem0-{size}"))
    found: dict[str, Any] = requests(lambda request: _search(memory, request))
    found["add"] = each(lambda text: memory.add(text, user_id=USER, infer=False), texts("added"))
    memory.vector_store.client.close()
    return {**found, "version": version("mem0ai")}


def first(size: int) -> dict[str, float]:
    _search(memory := _open(WORK / f"mem0-{size}"), FIRST_REQUEST)
    found = since_launch()
    memory.vector_store.client.close()
    return found


if __name__ == "__main__":
    serve(fill, warm, first)
