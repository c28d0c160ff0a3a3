import sys
from dataclasses import astuple

import numpy as np
import pytest

from graphmem import ModelError
from graphmem.evaluation.harness import statistics, systems
from graphmem.evaluation.harness.vectors import CachedEmbedder
from graphmem.language.embedder import load_embedder
from graphmem.language.tokens import estimate_tokens


def outcomes(marks):
    return {(str(place),): mark == "1" for place, mark in enumerate(marks)}


def test_the_interval_is_wilson_s_and_the_test_is_mcnemar_s_exact_one():
    found = statistics.rate(outcomes("1111111100"), outcomes("1000000010"))
    # By hand: seven against one is 2 * (1 + 8) / 2 ** 8.
    assert astuple(found) == pytest.approx((8, 10, 0.8, 0.4902, 0.9433, 7, 1, 18 / 256), abs=1e-4)
    assert statistics.rate(outcomes("10"), outcomes("10")).p == 1


def test_without_scipy_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "scipy.stats", None)
    with pytest.raises(ModelError, match=r"graphmem\[eval\]"):
        statistics.binomial_test()


def test_a_benchmark_s_request_gets_what_recall_gives_and_leaves_no_trace(memory):
    memory.add(["I have a cat.", "I collect stamps."])
    request, before = "Which stamps show lilies?", (memory.log(), memory.facts())
    context = systems.recall(memory, request, 1000)
    assert (memory.log(), memory.facts()) == before
    assert context.text == memory.recall(request).text
    assert memory.facts() != before[1]


@pytest.mark.parametrize("name", ["bm25", "vector"])
def test_a_baseline_pays_for_its_lines_and_skips_one_that_is_too_long(memory, clock, name):
    texts = ["Stamps, stamps and more stamps, " * 9, *(f"I have {n} stamps." for n in range(20))]
    turns = [systems.Turn("1", "user", text, clock()) for text in texts]
    context = systems.Systems(memory, turns, load_embedder(None)).context(name, "stamps", 60)
    assert len(context.items) == 4 and estimate_tokens(context.text) <= 60


def test_each_text_is_embedded_once_across_runs_and_apart_for_each_model(tmp_path):
    class Counting:
        def __init__(self, name):
            self.name, self.texts = name, []

        def embed(self, texts):
            self.texts += texts
            return load_embedder(None).embed(texts)

    def run(model, *texts):
        cached = CachedEmbedder(model, tmp_path / "vectors.db")
        vectors = cached.embed(texts)
        cached.close()
        return vectors

    first, second = Counting("first"), Counting("second")
    fresh, again = run(first, "a cat", "a dog", "a cat"), run(first, "a hen", "a dog")
    run(second, "a cat")
    assert (first.texts, second.texts) == (["a cat", "a dog", "a hen"], ["a cat"])
    assert np.array_equal(fresh[1], again[1])
