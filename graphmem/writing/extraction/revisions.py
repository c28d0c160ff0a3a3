"""Whether a clause that names a known fact says that it is over.

People word endings in more ways than a list can hold, so a model decides. It is asked only about
a fact that the clause names: resemblance alone never ends one.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime

from graphmem.language.cues import cues
from graphmem.language.passages import keywords
from graphmem.language.people import STRANGER, USER
from graphmem.language.words import stem
from graphmem.riskmap.graph import RiskMap
from graphmem.riskmap.lexicon import Mention
from graphmem.writing.extraction import evidence
from graphmem.writing.extraction.anchors import possessive
from graphmem.writing.extraction.clause import Clause
from graphmem.writing.extraction.statement import Stance, Statement, Timing
from graphmem.writing.extraction.timing import past_moment

# A wrong ending silences an alert, so the model must be surer to end a fact than to keep one.
_ENDS_FROM, _ENDS_AN_ALLERGY_FROM, _KEEPS_BELOW = 0.55, 0.75, 0.2
_SHORTEST_NICKNAME = 4  # "doxy", "spiro"
_LEFT_TO_RULES = ("cares_for", "likes", "dislikes")


class Known:
    """The user's current facts, by the concepts and words that can name them."""

    def __init__(self, facts: Iterable[Statement], riskmap: RiskMap) -> None:
        self._map = riskmap
        self._by_class: dict[str, dict[Statement, None]] = defaultdict(dict)
        self._by_word: dict[str, dict[Statement, None]] = defaultdict(dict)
        for fact in facts:
            self.add(fact)

    def add(self, said: Statement) -> None:
        if said.concept not in self._map.concepts or said.relation in _LEFT_TO_RULES:
            return
        fact = Statement(subject=said.subject, relation=said.relation, concept=said.concept)
        for concept in self._map.classes(fact.concept):
            self._by_class[concept][fact] = None
        classes = list(self._map.classes(fact.concept))[: 2 if fact.relation == "keeps" else 1]
        names = (said.term, *map(self._map.label, classes))
        words = [word for name in names for word in keywords(name)[-1:]]
        words += ["allergi", "allerg"] * (fact.relation == "allergic_to")
        if fact.relation == "takes":
            name = said.term.lower()
            words += [stem(name[:n]) for n in range(_SHORTEST_NICKNAME, min(len(name), 7))]
        for word in words:
            self._by_word[word][fact] = None

    def named_in(self, clause: Clause) -> Iterator[tuple[Statement, Mention, str]]:
        """Each fact that the clause names, with where and how."""
        for mention in clause.mentions:
            for fact in self._by_class.get(mention.concept, ()):
                yield fact, mention, "itself" if fact.concept == mention.concept else "its class"
            for wider in list(self._map.classes(mention.concept))[1:3]:
                exact = (f for f in self._by_class.get(wider, ()) if f.concept == wider)
                yield from ((fact, mention, "a member") for fact in exact)
        for index in range(clause.start, clause.end):
            for fact in self._by_word.get(stem(clause.norm(index)), ()):
                kind = self._map.kind(fact.concept)
                # "My dog's tablets" and "the egg allergy" are about what else they name.
                if not any(m.kind == kind and not m.is_cue for m in clause.mentions):
                    yield fact, Mention(fact.concept, kind, (index,)), "a word"


def _is_anothers(clause: Clause, mention: Mention, fact: Statement) -> bool:
    if not (owned := possessive(clause, mention)) or (owner := owned.owners[0]) == STRANGER:
        return False  # "Her" may be a pet that the rules took for nobody.
    is_shared = owner.circle == "household" and fact.relation in ("keeps", "owns")
    return not (is_shared or owner.is_same(fact.subject))


def _has_grown_up(clause: Clause, mention: Mention) -> bool:
    """A pet that is "not a kitten anymore" is still there."""
    lead = clause.before(mention.start)
    return mention.kind == "animal" and cues("stance.outgrown").closes(lead)


def _notes(clause: Clause, fact: Statement, how: str, said: list[Statement]) -> list[str]:
    ruled = sorted({statement.stance.value for statement in said}) or ["nothing"]
    subject = clause.subject
    is_other = subject and subject != USER and not subject.is_same(fact.subject)
    speaker = "none" if not subject else subject.circle if is_other else "same"
    return [f"rules: {' '.join(ruled)}", f"named by {how}", fact.relation, f"subject: {speaker}"]


def revised(
    clause: Clause, found: list[Statement], known: Known, riskmap: RiskMap, now: datetime
) -> list[Statement]:
    """The clause's statements, with the endings that the rules missed and without false ones."""
    if not evidence.is_weighable(clause) or clause.is_in_document:
        return found
    for fact, mention, how in known.named_in(clause):
        # "A year seizure free" is the treatment working.
        near = map(clause.norm, range(mention.start, mention.end + 2))
        is_only_quiet = fact.relation == "has" and "free" in near
        if is_only_quiet or _is_anothers(clause, mention, fact):
            continue
        same = [
            s
            for s in found
            if s.relation == fact.relation and riskmap.are_related(s.concept, mention.concept)
        ]
        notes = _notes(clause, fact, how, same)
        notes.append(f"passes by itself: {bool(riskmap.concepts[fact.concept].lasts)}")
        over = evidence.probability("over", clause, mention, notes)
        endings = [s for s in same if s.stance is Stance.ENDS and s.subject.is_same(fact.subject)]
        least = _ENDS_AN_ALLERGY_FROM if fact.relation == "allergic_to" else _ENDS_FROM
        if over < _KEEPS_BELOW or _has_grown_up(clause, mention):
            found = [s for s in found if s not in endings]
        elif over >= least and not any(s.stance in (Stance.ENDS, Stance.DENIES) for s in same):
            last = clause.norm(mention.end - 1)
            ending = replace(
                fact,
                stance=Stance.ENDS,
                concept=mention.concept,
                names=next((s.names for s in same if s.names), ()),
                total=_is_of_all(clause, last) and fact.relation == "keeps",
                timing=Timing(past_moment(clause.words, now)),
            )
            found = [*(s for s in found if s not in same and s.relation != "states"), ending]
    return found


def _is_of_all(clause: Clause, noun: str) -> bool:
    is_plural = noun.endswith("s") and not noun.endswith(("ss", "us"))
    is_some = any(word.norm in ("one", "some", "oldest", "youngest") for word in clause.words)
    return (is_plural or cues("stance.everything").within(clause.words)) and not is_some
