import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from huggingface_hub import hf_hub_download

from graphmem import ModelError
from graphmem.language.embedder import embed, embedding_once, load_embedder
from graphmem.language.onnx_embedder import DEFAULT_MODEL, from_hub
from graphmem.riskmap.vectors import cached_vectors

TEXTS = ["Miso, my cat, woke me at five again.", "我养了一只猫", "word " * 400, "?"]


class Counting:
    """The real model under another name, noting what it is asked."""

    name = "counting"

    def __init__(self):
        self.asked = []

    def embed(self, texts):
        self.asked += texts
        return load_embedder(None).embed(texts)


def test_onnx_and_sentence_transformers_give_the_same_vectors():
    pytest.importorskip("sentence_transformers", reason="needs the sentence-transformers extra")
    torch = embed(load_embedder("sentence-transformers/all-MiniLM-L6-v2"), TEXTS)
    np.testing.assert_allclose(embed(load_embedder(None), TEXTS), torch, atol=1e-4)


def test_a_local_folder_serves_as_the_model(tmp_path):
    for file in ("tokenizer.json", "onnx/model.onnx"):
        shutil.copy(hf_hub_download(DEFAULT_MODEL, file), tmp_path)
    np.testing.assert_allclose(
        embed(load_embedder(tmp_path), TEXTS), embed(load_embedder(None), TEXTS), atol=1e-6
    )


def test_a_folder_without_a_model_says_what_it_lacks(tmp_path):
    with pytest.raises(ModelError, match=r"tokenizer\.json"):
        load_embedder(tmp_path)


def test_without_network_or_cache_the_error_says_what_to_do(tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path), "GRAPHMEM_EMBEDDER": ""}
    command = [sys.executable, "-m", "graphmem", "add", "hello", "--store", tmp_path / "m.db"]
    done = subprocess.run(command, env=os.environ | offline, capture_output=True, text=True)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert "network access" in done.stderr and "GRAPHMEM_EMBEDDER" in done.stderr


def test_only_changed_rows_of_the_map_are_embedded_again(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHMEM_CACHE", str(tmp_path))
    first = cached_vectors(Counting(), ["lily", "tulip"])
    second = cached_vectors(embedder := Counting(), ["lily", "rose"])
    assert embedder.asked == ["rose"] and (first[0] == second[0]).all()
    next(tmp_path.glob("*.npz")).write_bytes(b"damaged")
    assert cached_vectors(Counting(), ["lily"]).shape == (1, 384)


def test_a_store_is_embedded_again_for_another_model(open_memory):
    open_memory().add(("assistant", "The boiler was serviced in May."))
    found = open_memory(embedder=(embedder := Counting())).facts()
    assert found == [] and embedder.asked == ["The boiler was serviced in May."]
    assert open_memory().search("heating maintenance")


def test_a_text_is_embedded_once_in_a_block_and_forgotten_after_it():
    embedder = Counting()
    with embedding_once():
        first = embed(embedder, ["lily", "tulip", "lily"])
        with embedding_once():
            second = embed(embedder, ["rose", "tulip"])
    embed(embedder, ["lily"])
    assert embedder.asked == ["lily", "tulip", "rose", "lily"]
    assert (first[1] == second[1]).all() and (first[0] == first[2]).all()


def test_a_damaged_or_unwritable_cache_gives_the_same_vectors(tmp_path, monkeypatch):
    def vectors(cache):
        monkeypatch.setenv("GRAPHMEM_CACHE", str(cache))
        return embed(from_hub(), TEXTS)

    expected = vectors(tmp_path)
    weights = next(tmp_path.glob("onnx-*/weights.bin"))
    size = weights.stat().st_size
    weights.write_bytes(b"damaged")
    np.testing.assert_allclose(vectors(tmp_path), expected, atol=1e-6)
    assert weights.stat().st_size == size
    np.testing.assert_allclose(vectors(weights / "no folder"), expected, atol=1e-6)
