"""The words around a mention, as named features that a linear model can weigh."""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib import resources
from itertools import combinations, pairwise
from math import exp

from graphmem.language.cues import cues, phrases
from graphmem.language.words import UNSPACED, Words, stem
from graphmem.riskmap.lexicon import Mention
from graphmem.writing.extraction.clause import Clause, is_function_word

_REACH = 25  # Words on each side.
_LONG = 32  # Words and marks, with the sentences on both sides.
# The rules' lists let the model generalise from one word to its like.
_LISTS = phrases("""
stance.negation | stance.supposing | stance.unreal | stance.long_ago | stance.still
stance.past_verbs | stance.recovered | stance.not_ended | stance.resumed | stance.anymore
stance.ceasing | stance.going_on | stance.only_asking | people.hearsay | people.first | people.own
claims.topical | claims.creative | claims.here_and_now | claims.at_home | claims.elsewhere
claims.correction | claims.strong_change | claims.unlinked.habit
claims.aversions.symptoms | claims.aversions.signs
""")


def is_weighable(clause: Clause) -> bool:
    """The models have seen English only."""
    return not any(UNSPACED.match(word.norm) for word in clause.words)


def is_long(clause: Clause) -> bool:
    """The examples are short, so in a longer text the models are trusted less."""
    return len(clause.last_sentence) + len(clause.all) + len(clause.next_sentence) > _LONG


def may_go_on(clause: Clause) -> bool:
    """Whether anything near could take an ending back. If not, the rules' ending stands."""
    own = {mention.kind: mention.concept for mention in clause.mentions}
    later = (m for m in clause.sentence.mentions if m.start >= clause.end and not m.scattered)
    if any(m.kind == "medicine" and own.get(m.kind, m.concept) != m.concept for m in later):
        return False  # What goes on is another medicine.
    around = clause.surroundings
    return cues("stance.going_on").within(around) or cues("stance.resumed").within(around)


def _tokens(clause: Clause, start: int, end: int) -> list[str]:
    """Other concepts and people stand as their kind, since which they are says little."""
    named = {p: f"<{m.kind}>" for m in clause.mentions if not m.scattered for p in m.positions}
    for reference in clause.people:
        person, last = reference.person, reference.end - 1
        if reference.is_carer or (person and person.role):
            named.setdefault(last, "<carer>" if reference.is_carer or not person else person.circle)
    words = ((i, clause.all[i].norm) for i in range(max(start, 0), min(end, len(clause.all))))
    return [named.get(i) or ("0" * min(len(w), 4) if w.isdigit() else w) for i, w in words]


def _bag(place: str, tokens: Sequence[str]) -> Iterator[str]:
    yield from (f"{place} {stem(token)}" for token in tokens)
    yield from (f"any {token}" for token in tokens)
    yield from (f"pair {one} {other}" for one, other in pairwise(tokens))


def _signs(place: str, words: Words) -> list[str]:
    return [f"{place} [{name}]" for name in _LISTS if cues(name).within(words)]


def _neighbours(before: list[str], after: list[str], kind: str) -> Iterator[str]:
    left, right = ["^", "^", "^", *before][-3:], [*after, "$", "$", "$"][:3]
    yield from (" ".join((*left[3 - n :], "_")) for n in (1, 2, 3))
    yield from (" ".join(("_", *right[:n])) for n in (1, 2, 3))
    yield from (f"{left[2]} _ {right[0]}", f"{left[2]} {kind}", f"{kind} {right[0]}")
    yield from (f"{left[1]} * _", f"_ * {right[1]}", f"_ -{right[0][-2:]}")
    yield f"opens {before[0] if before else '_'}"
    yield from (f"near {stem(token)}" for token in (*before[-4:], *after[:4]))
    yield from (f"{kind}: {stem(token)}" for token in (*before, *after))


def features(clause: Clause, mention: Mention, notes: Sequence[str]) -> set[str]:
    """`notes` are what the rules made of it."""
    start, end, kind = mention.start, min(mention.end, clause.end), mention.kind
    first, last = max(clause.start, start - _REACH), min(clause.end, end + _REACH)
    before, after = _tokens(clause, first, start), _tokens(clause, end, last)
    earlier = [*clause.last_sentence, *clause.earlier(first)][-_REACH:]
    later = clause.later(last)[:_REACH]
    mood = "question" if clause.asks else "order" if clause.is_request else "statement"
    signs = [
        *_signs("before", clause.all[first:start]),
        *_signs("after", clause.all[end:last]),
        *_signs("later", later),
    ]
    return {
        *("always", kind, mood, f"{kind} {mood}", f"cue {mention.is_cue} {mention.scattered}"),
        f"ends phrase {clause.ends_phrase(end)} {kind}",
        *(f"{note}{more}" for note in notes for more in ("", f" {kind}", f" {mood}")),
        *_neighbours(before, after, kind),
        *_bag("before", before),
        *_bag("after", after),
        *_bag("earlier", [word.norm for word in earlier]),
        *_bag("later", [word.norm for word in later]),
        *_distances(clause, mention),
        *signs,
        *_signs("earlier", earlier),
        *(f"{one} & {other}" for one, other in combinations(sorted({*signs, *notes, kind}), 2)),
    }


def _distances(clause: Clause, mention: Mention) -> Iterator[str]:
    for span in cues("stance.ceasing").find(clause.words):
        start, end = clause.start + span.start, clause.start + span.end
        is_before = end <= mention.start
        between = clause.all[end : mention.start] if is_before else clause.all[mention.end : start]
        gap = sum(not is_function_word(w) and w.norm not in ("my", "our") for w in between)
        place = f"ceasing {'before' if is_before else 'after'} by {min(gap, 3)}"
        yield place
        yield f"{place} {clause.ends_phrase(mention.end)}"
        yield f"{place} {clause.norm(start)}"
        yield f"{place} from {clause.norm(start - 1)}"
        yield f"{place} to {clause.norm(end)}"


@cache
def _weights(model: str) -> dict[str, float]:
    file = resources.files(__package__) / "weights" / f"{model}.tsv"
    rows = (line.split("\t") for line in file.read_text(encoding="utf-8").splitlines())
    return {feature: float(weight) for weight, feature in rows}


def probability(model: str, clause: Clause, mention: Mention, notes: Sequence[str]) -> float:
    """Logistic regression, with the weights that scripts/train_stance.py wrote."""
    weights = _weights(model)
    total = sum(weights.get(feature, 0.0) for feature in sorted(features(clause, mention, notes)))
    return 1 / (1 + exp(-total))
