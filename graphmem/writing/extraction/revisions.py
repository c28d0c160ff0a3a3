"""Whether a clause that names a known fact says that it is over.

People word endings in more ways than a list can hold, so a model decides. It is asked only about
a fact that the clause names: resemblance alone never ends one.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime

from graphmem.language.clauses import is_question
from graphmem.language.cues import cues
from graphmem.language.passages import keywords
from graphmem.language.people import STRANGER, USER
from graphmem.language.spelling import is_english
from graphmem.language.words import stem
from graphmem.riskmap.graph import RiskMap
from graphmem.riskmap.lexicon import Mention
from graphmem.writing.extraction import evidence
from graphmem.writing.extraction.anchors import possessive
from graphmem.writing.extraction.ceasing import ends_nothing, is_resumed
from graphmem.writing.extraction.clause import Clause, is_function_word
from graphmem.writing.extraction.statement import Stance, Statement, Timing
from graphmem.writing.extraction.timing import past_moment

# A wrong ending silences an alert, so the model must be surer to end a fact than to keep one.
_ENDS_FROM, _ENDS_AN_ALLERGY_FROM, _KEEPS_BELOW = 0.55, 0.75, 0.2
_NICKNAME = range(4, 7)  # Letters: "doxy", "spiro".
_NARROW = 40  # Members. "Injury" has fewer, and "illness" more.
_AVERSE = ("allergic_to", "avoids")
_LEFT_TO_RULES = ("cares_for", "likes", "dislikes")


class Known:
    """The user's current facts, by the concepts and words that can name them."""

    def __init__(self, facts: Iterable[Statement], riskmap: RiskMap) -> None:
        self._map = riskmap
        # The inner dictionaries are replaced and never changed, so that copies can share them.
        self._by_class: dict[str, dict[Statement, None]] = {}
        self._by_word: dict[str, dict[Statement, None]] = {}
        for fact in facts:
            self.add(fact)

    def copy(self) -> "Known":
        other = Known((), self._map)
        other._by_class, other._by_word = dict(self._by_class), dict(self._by_word)
        return other

    def add(self, said: Statement) -> None:
        if said.concept not in self._map.concepts or said.relation in _LEFT_TO_RULES:
            return
        fact = Statement(subject=said.subject, relation=said.relation, concept=said.concept)
        classes = list(self._map.classes(fact.concept))
        for concept in classes:
            # "No more pets" ends the cat, but to throw out the food ends no allergy.
            is_narrow = len(self._map.members(concept)) <= _NARROW and fact.relation not in _AVERSE
            if concept == fact.concept or is_narrow or fact.relation in ("takes", "keeps"):
                self._by_class[concept] = self._by_class.get(concept, {}) | {fact: None}
        names = (said.term, *map(self._map.label, classes[: 2 if fact.relation == "keeps" else 1]))
        words = [word for name in names for word in keywords(name)[-1:]]
        if fact.relation in _AVERSE:
            words = [stem("allergy"), stem("allergic")] if fact.relation == "allergic_to" else []
        elif fact.relation == "takes":
            short = (said.term.lower()[:length] for length in _NICKNAME)
            words += [f"{word}-" for word in short if not is_english(word)]
        for word in words:
            self._by_word[word] = self._by_word.get(word, {}) | {fact: None}

    def named_in(self, clause: Clause) -> Iterator[tuple[Statement, Mention, str]]:
        """Each fact that the clause names, with where and how."""
        for mention in clause.mentions:
            for fact in self._by_class.get(mention.concept, ()):
                yield fact, mention, "itself" if fact.concept == mention.concept else "its class"
            for wider in list(self._map.classes(mention.concept))[1:3]:
                exact = (f for f in self._by_class.get(wider, ()) if f.concept == wider)
                yield from ((fact, mention, "a member") for fact in exact)
        for index in range(clause.start, clause.end):
            keys = stem(clause.norm(index)), f"{clause.norm(index)}-"
            facts = list({fact: None for key in keys for fact in self._by_word.get(key, ())})
            if len(facts) == 1 and _stands_alone(clause, index):
                kind = self._map.kind(facts[0].concept)
                if not any(m.kind == kind and not m.is_cue for m in clause.mentions):
                    yield facts[0], Mention(facts[0].concept, kind, (index,)), "a word"


def _stands_alone(clause: Clause, index: int) -> bool:
    """ "The allergy" is the known one; "my latex allergy" and "allergic to cats" may not be."""
    lead = clause.before(index)
    is_bare = (
        not lead
        or is_function_word(lead[-1])
        or any(
            cues(name).closes(lead) for name in ("people.own", "stance.ceasing", "stance.negation")
        )
    )
    return is_bare and clause.norm(index + 1) != "to"


def _is_head(clause: Clause, mention: Mention) -> bool:
    """ "The cat", and not "the cat tree"."""
    following = clause.after(mention.end)
    lists = (
        "stance.units",
        "stance.ceasing",
        "claims.aversions.allergic_after",
        "claims.plain_verbs",
    )
    return (
        clause.ends_phrase(mention.end)
        or following[0].norm.endswith(("ed", "'s", "came", "went"))
        or any(cues(name).opens(following) for name in lists)
    )


def _can_end(clause: Clause, mention: Mention) -> bool:
    """Whatever the model thinks, an ending is asserted, and is of the thing, not a sign of it."""
    is_sign = mention.is_cue and mention.kind in ("condition", "situation")
    if ends_nothing(clause, mention) or is_resumed(clause, mention.end):
        return False
    if not _is_head(clause, mention):
        return False
    is_denied = any(
        cues("stance.negation").closes(clause.words[: span.start])
        for span in cues("stance.ceasing").find(clause.words)
    )
    is_asked = clause.asks or (clause.all[-1].norm == "?" and is_question(clause.all))
    lists = ("stance.ceasing", "stance.negation", "claims.strong_change", "claims.correction")
    around = [*clause.earlier(clause.start), *clause.later(clause.start)]
    return not (is_sign or is_denied or is_asked) and any(cues(n).within(around) for n in lists)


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
        is_ruled = any(s.stance in (Stance.ENDS, Stance.DENIES) for s in same)
        least = _ENDS_AN_ALLERGY_FROM if fact.relation == "allergic_to" else _ENDS_FROM
        is_taken_back = over < _KEEPS_BELOW and (
            clause.subject != USER or evidence.may_go_on(clause)
        )
        if is_taken_back or _has_grown_up(clause, mention):
            found = [s for s in found if s not in endings]
        elif over >= least and not is_ruled and _can_end(clause, mention):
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
