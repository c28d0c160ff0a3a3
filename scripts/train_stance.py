"""Fits the models of graphmem/writing/extraction/weights to the examples in data/stance.

Run it after changing the examples, the features or the rules: python scripts/train_stance.py
"""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from unittest.mock import patch
from zlib import crc32

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from graphmem.language.embedder import load_embedder
from graphmem.riskmap.atlas import load_atlas
from graphmem.writing.extraction import evidence
from graphmem.writing.extraction.clause import Clause
from graphmem.writing.extraction.extract import Context, extract
from graphmem.writing.extraction.revisions import Known
from graphmem.writing.extraction.statement import Stance, Statement

ROOT = Path(__file__).parents[1]
NOW = datetime(2026, 6, 16, tzinfo=UTC)
ATLAS = load_atlas([], load_embedder(None))
UNDECIDED = 0.4  # Between every pair of thresholds, so that the rules' verdict stands.
STRENGTH, LEAST_SEEN, LEAST_WEIGHT = 0.4, 2, 0.02

Example = tuple[set[str], bool, str]  # Features, label, and the text that they came from.


def rows(pattern: str) -> Iterator[list[str]]:
    for file in sorted((ROOT / "data/stance").glob(pattern)):
        yield from (line.split("\t") for line in file.read_text(encoding="utf-8").splitlines())


def read(text: str, known: list[Statement]) -> tuple[list[Statement], list[tuple]]:
    """The rules' statements, and each question that a model was asked on the way."""
    asked = []

    def note(model: str, clause: Clause, mention, notes: list[str]) -> float:
        span = clause.all[mention.start].start, clause.all[mention.end - 1].end
        asked.append((model, span, mention, evidence.features(clause, mention, notes)))
        return UNDECIDED

    with patch.object(evidence, "probability", note):
        found = extract(text, Context(NOW, known=Known(known, ATLAS.map)), ATLAS)
    return [said for said in found if said.stance is Stance.HOLDS and said.concept], asked


@cache
def stated(first: str) -> list[Statement]:
    return read(first, [])[0][:1]


def examples() -> Iterator[tuple[str, Example]]:
    for label, marked in rows("mentions-*.tsv"):
        start, end = marked.index("[["), marked.index("]]") - 2
        text = marked.replace("[[", "").replace("]]", "")
        found, asked = read(text, [])
        inside = [a for a in asked if a[0] == "holds" and a[1][0] < end and a[1][1] > start]
        if inside:
            yield "holds", (inside[0][3], label == "yes", text)
        # Most talk of a known fact ends nothing, and the model must know it.
        own = [said for said in found if inside and said.concept == inside[0][2].concept]
        if own and label == "yes":
            again = (a for a in read(text, own)[1] if a[0] == "over")
            yield from (("over", (a[3], False, text)) for a in list(again)[:1])
    for concept in ATLAS.map.concepts.values():
        for text in list(concept.entries("said"))[:1]:
            own = (a for a in read(text, [])[1] if a[0] == "holds" and a[2].concept == concept.id)
            yield from (("holds", (a[3], True, text)) for a in list(own)[:1])
    for label, marked in rows("allergens-*.tsv"):
        start, end = marked.index("[["), marked.index("]]") - 2
        text = marked.replace("[[", "").replace("]]", "")
        asked = read(text, [])[1]
        inside = [a for a in asked if a[1][0] < end and a[1][1] > start]
        # The phrase "allergic to X" is weighed as a whole, by the other model.
        inside = [a for a in inside if a[0] == "allergen" or not a[2].concept]
        yield from ((a[0], (a[3], label == "yes", text)) for a in inside[:1])
    for first in dict.fromkeys(first for _, first, _ in rows("updates-*.tsv")):
        yield from (("holds", (a[3], True, first)) for a in read(first, [])[1] if a[0] == "holds")
    for label, first, then in rows("updates-*.tsv"):
        asked = read(then, stated(first))[1]
        about = [a for a in asked if a[0] == "over"]
        # An ending is one clause's work, so of several mentions only the first is surely it.
        yield from (
            ("over", (a[3], label == "over", then)) for a in about[: 1 if label == "over" else 3]
        )
        if about and label == "over":
            same = (a for a in asked if a[0] == "holds" and a[1] == about[0][1])
            yield from (("holds", (a[3], False, then)) for a in list(same)[:1])


def fit(name: str, found: list[Example]) -> None:
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform([dict.fromkeys(features, 1) for features, _, _ in found])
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
    gathered = list(examples())
    for name in ("holds", "allergen", "over"):
        fit(name, [example for model, example in gathered if model == name])
