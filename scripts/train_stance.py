"""Fits the models of graphmem/writing/extraction/weights to the examples in data/stance.

Run it after changing the examples, the features or the rules: python scripts/train_stance.py
"""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch
from zlib import crc32

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from graphmem.language.embedder import load_embedder
from graphmem.riskmap.atlas import load_atlas
from graphmem.riskmap.lexicon import Mention
from graphmem.writing.extraction import evidence
from graphmem.writing.extraction.clause import Clause
from graphmem.writing.extraction.extract import Context, extract
from graphmem.writing.extraction.revisions import Known
from graphmem.writing.extraction.statement import Stance, Statement

ROOT = Path(__file__).parents[1]
NOW = datetime(2026, 6, 16, tzinfo=UTC)
ATLAS = load_atlas([], load_embedder(None))
UNDECIDED = 0.4  # Between every pair of thresholds, so that the rules' verdict stands.
HUNCHES = "graphmem.writing.extraction.extract.with_hunches"  # Slow, and asks no model.
REMARKS = (ROOT / "graphmem/riskmap/remarks.txt").read_text("utf-8").splitlines()[1:]
FOLLOWED = 5  # One mention in this many is also read with a remark after it.
STRENGTH, LEAST_SEEN, LEAST_WEIGHT = 0.4, 2, 0.02


class Question(NamedTuple):
    """What a model was asked about the characters from `start` to `end`."""

    model: str
    start: int
    end: int
    concept: str
    features: set[str]


class Example(NamedTuple):
    question: Question
    label: bool
    text: str


def rows(pattern: str) -> Iterator[list[str]]:
    for file in sorted((ROOT / "data/stance").glob(pattern)):
        yield from (line.split("\t") for line in file.read_text(encoding="utf-8").splitlines())


def read(text: str, known: Sequence[Statement] = ()) -> tuple[list[Statement], list[Question]]:
    """The facts that the rules alone find, and each question that a model was asked on the way."""
    asked = []

    def note(model: str, clause: Clause, mention: Mention, notes: list[str]) -> float:
        start, end = clause.all[mention.start].start, clause.all[mention.end - 1].end
        features = evidence.features(clause, mention, notes)
        asked.append(Question(model, start, end, mention.concept, features))
        return UNDECIDED

    with patch.object(evidence, "probability", note), patch(HUNCHES, lambda found, *_: found):
        found = extract(text, Context(NOW, known=Known(known, ATLAS.map)), ATLAS)
    return [said for said in found if said.stance is Stance.HOLDS and said.concept], asked


def read_marked(marked: str) -> tuple[str, list[Statement], list[Question]]:
    """The plain text, its facts, and the questions about the words in double brackets."""
    start, end = marked.index("[["), marked.index("]]") - 2
    text = marked.replace("[[", "").replace("]]", "")
    found, asked = read(text)
    return text, found, [q for q in asked if q.start < end and q.end > start]


def first_of(model: str, asked: Iterable[Question], label: bool, text: str) -> list[Example]:
    return [Example(question, label, text) for question in asked if question.model == model][:1]


def followed(text: str) -> str:
    """With small talk after it, which must change nothing."""
    stop = "" if text[-1] in ".?!" else "."
    return f"{text}{stop} {REMARKS[crc32(text.encode()) // FOLLOWED % len(REMARKS)]}"


def mentions() -> Iterator[Example]:
    for label, marked in rows("mentions-*.tsv"):
        text, found, asked = read_marked(marked)
        yield from (examples := first_of("holds", asked, label == "yes", text))
        if crc32(text.encode()) % FOLLOWED == 0:
            yield from first_of("holds", read_marked(followed(marked))[2], label == "yes", text)
        if "llerg" not in text:  # A side effect or a sick pet is no allergy.
            yield from first_of("allergen", asked, False, text)
        # Most talk of a known fact ends nothing, and the model must know it.
        own = [s for s in found for e in examples if e.label and s.concept == e.question.concept]
        if own:
            yield from first_of("over", read(text, own)[1], False, text)
    for concept in ATLAS.map.concepts.values():
        for text in concept.entries("said"):
            own_questions = (q for q in read(text)[1] if q.concept == concept.id)
            yield from first_of("holds", own_questions, True, text)


def allergens() -> Iterator[Example]:
    for label, marked in rows("allergens-*.tsv"):
        text, _, asked = read_marked(marked)
        # The phrase "allergic to X" is weighed as a whole, by the other model.
        fitting = [q for q in asked if q.model == "allergen" or not q.concept]
        yield from (Example(question, label == "yes", text) for question in fitting[:1])


def updates() -> Iterator[Example]:
    stated: dict[str, list[Statement]] = {}
    for label, first, then in rows("updates-*.tsv"):
        if first not in stated:
            stated[first], asked = read(first)
            yield from (Example(q, True, first) for q in asked if q.model == "holds")
        asked = read(then, stated[first][:1])[1]
        about = [question for question in asked if question.model == "over"]
        if label == "holds":
            yield from (Example(question, False, then) for question in about[:3])
        elif about:  # An ending is one clause's work, so only the first mention is surely it.
            yield Example(about[0], True, then)
            yield from first_of(
                "holds", (q for q in asked if q.start == about[0].start), False, then
            )


def fit(name: str, found: list[Example]) -> None:
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform([dict.fromkeys(e.question.features, 1) for e in found])
    common = np.asarray(matrix.sum(axis=0)).ravel() >= LEAST_SEEN
    matrix, labels = matrix[:, common], np.array([label for _, label, _ in found])
    model = LogisticRegression(C=STRENGTH, fit_intercept=False, max_iter=1000)
    texts = [crc32(text.encode()) for _, _, text in found]
    held_out = cross_val_predict(
        model, matrix, labels, groups=texts, cv=GroupKFold(5), method="predict_proba"
    )[:, 1]
    print(f"{name}: {len(found)} examples. Cross-validated share of the true and of the false:")
    for least in (0.3, 0.55, 0.65, 0.8):
        passed = held_out >= least
        print(f"  from {least}: {passed[labels].mean():.1%}, {passed[~labels].mean():.1%}")
    names = vectorizer.get_feature_names_out()[common]
    weights = zip(model.fit(matrix, labels).coef_[0], names, strict=True)
    lines = (f"{weight:.2f}\t{name}\n" for weight, name in weights if abs(weight) >= LEAST_WEIGHT)
    file = ROOT / f"graphmem/writing/extraction/weights/{name}.tsv"
    file.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    gathered = [*mentions(), *allergens(), *updates()]
    for name in ("holds", "allergen", "over"):
        fit(name, [example for example in gathered if example.question.model == name])
