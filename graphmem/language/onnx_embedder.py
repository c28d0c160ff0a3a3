"""The default embedder: a mean-pooled transformer on ONNX Runtime, with no PyTorch."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from graphmem.errors import ModelError
from graphmem.language.cache import cached

if TYPE_CHECKING:
    from tokenizers import Encoding, Tokenizer

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_MAX_TOKENS = 256  # The length at which sentence-transformers cuts this model's input.
_BATCH_TOKENS = 1024  # Larger batches were no faster on two cores, and take more memory.
_TOKENS_A_RUN = 12  # Starting the model takes as long as this many tokens do.
_HUB_FOLDERS = ("HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "XDG_CACHE_HOME")


class OnnxEmbedder:
    def __init__(self, name: str, model: Path, tokenizer: Path) -> None:
        self.name = name
        self._files = model, tokenizer

    @cached_property
    def _parts(self) -> tuple[Any, "Tokenizer"]:
        from tokenizers import Tokenizer

        from graphmem.language.onnx_session import open_session

        try:
            tokenizer = Tokenizer.from_file(str(self._files[1]))
            session = open_session(self._files[0])
        except Exception as error:  # Neither library has a narrower base class.
            folder = self._files[1].parent
            raise ModelError(f"The model in {folder} cannot be loaded: {error}") from error
        tokenizer.no_padding()
        tokenizer.enable_truncation(_MAX_TOKENS)
        return session, tokenizer

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        session, tokenizer = self._parts
        encodings = [tokenizer.encode(text) for text in texts]
        wanted = {port.name for port in session.get_inputs()}
        vectors: dict[int, NDArray[np.float32]] = {}
        for batch in _batches(encodings):
            ids = np.zeros((len(batch), len(encodings[batch[-1]])), dtype=np.int64)
            mask = np.zeros_like(ids)
            for row, index in enumerate(batch):
                ids[row, : len(encodings[index])] = encodings[index].ids
                mask[row, : len(encodings[index])] = 1
            feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
            states = session.run(None, {port: feed[port] for port in wanted})[0]
            weights = (mask / mask.sum(axis=1, keepdims=True)).astype(np.float32)
            vectors.update(zip(batch, np.einsum("bt,btd->bd", weights, states), strict=True))
        return np.stack([vectors[index] for index in range(len(texts))])


def _batches(encodings: list["Encoding"]) -> Iterator[list[int]]:
    """Texts of like length go together, so that little of a batch is padding."""
    batch: list[int] = []
    for index in sorted(range(len(encodings)), key=lambda index: len(encodings[index])):
        length = len(encodings[index])
        padding = len(batch) * (length - len(encodings[batch[-1]])) if batch else 0
        if padding > _TOKENS_A_RUN or (len(batch) + 1) * length > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(index)
    yield batch


def from_folder(folder: Path) -> OnnxEmbedder:
    models = [file for file in (folder / "model.onnx", folder / "onnx/model.onnx") if file.exists()]
    if not models or not (folder / "tokenizer.json").exists():
        raise ModelError(f"{folder} must hold tokenizer.json, and model.onnx or onnx/model.onnx.")
    with models[0].open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return OnnxEmbedder(f"onnx:{digest[:16]}", models[0], folder / "tokenizer.json")


def from_hub() -> OnnxEmbedder:
    def fetch() -> list[str]:
        return [str(_fetch(file).absolute()) for file in ("onnx/model.onnx", "tokenizer.json")]

    # Importing the hub's client, only to ask where the files are, would slow every start.
    folders = [Path("~").expanduser(), *map(os.environ.get, _HUB_FOLDERS)]
    files = cached("hub", f"{DEFAULT_MODEL} {folders}", fetch)
    model, tokenizer = files if all(map(os.path.exists, files)) else fetch()
    return OnnxEmbedder(DEFAULT_MODEL, Path(model), Path(tokenizer))


def _fetch(file: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    # Looking in the cache first keeps every run after the first off the network.
    if isinstance(found := try_to_load_from_cache(DEFAULT_MODEL, file), str):
        return Path(found)
    try:
        return Path(hf_hub_download(DEFAULT_MODEL, file))
    except Exception as error:  # The hub's client passes on its HTTP library's own errors.
        raise ModelError(
            f"The embedding model {DEFAULT_MODEL} (90 MB) is not cached and could not be "
            f"downloaded ({type(error).__name__}). Run once with network access. Or copy its "
            "tokenizer.json and onnx/model.onnx into a folder, and name that folder in "
            "GRAPHMEM_EMBEDDER or embedder=."
        ) from error
