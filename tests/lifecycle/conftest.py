import json

import pytest


@pytest.fixture
def exchange():
    """Turns that alternate between the user and the assistant."""

    def turns(*texts):
        roles = ("user", "assistant")
        return [{"role": roles[n % 2], "content": text} for n, text in enumerate(texts)]

    return turns


@pytest.fixture
def said():
    """The text of every stored message."""
    return lambda memory: [message["text"] for message in memory.export()["messages"]]


@pytest.fixture
def concepts():
    return lambda memory: sorted(fact.concept for fact in memory.facts() if fact.concept)


@pytest.fixture
def is_gone(on_disk):
    """Whether a word is in nothing that the memory returns, and in none of its files."""

    def check(memory, word):
        shown = [
            memory.export(),
            memory.export("markdown"),
            [item.text for item in memory.search(word)],
            memory.recall(f"What about {word}?").text,
        ]
        return word.lower() not in json.dumps(shown, ensure_ascii=False).lower() and not on_disk(
            word
        )

    return check
