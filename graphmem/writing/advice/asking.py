"""Puts the user's new turns to the LLM. It holds no lock, and sees only screened words."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from graphmem.language.embedder import embed
from graphmem.language.llm import LLM, prompts
from graphmem.language.llm.client import Client
from graphmem.state import standing
from graphmem.state.index import unpack_vectors
from graphmem.state.view import View
from graphmem.store.records import FactRecord
from graphmem.writing.advice import drafting, withholding
from graphmem.writing.advice.drafting import Answer
from graphmem.writing.advice.replies import ALLOWED_RELATIONS, Reply
from graphmem.writing.extraction.statement import Stance
from graphmem.writing.hearing import Heard
from graphmem.writing.replay import Arrival, Verdict
from graphmem.writing.screening import WITHHELD

# Sizes in characters. Together they keep a question of English within about 6,000 tokens.
CHUNK = 6_000
_OVERLAP = 300  # Between the pieces of a long turn, so that no clause is only ever seen cut.
_TURN_OVERHEAD = 100  # What a turn costs beyond its text, so that short ones are bounded too.
_CONTEXT = 200  # Of a known fact, or of the assistant's question.
KNOWN_FACTS = 30
MOST_CHUNKS = 20  # Bounds what one `add` can cost.

_INSTRUCTIONS = prompts.WRITING.substitute(
    relations=", ".join(ALLOWED_RELATIONS), hazards=drafting.MOST_HAZARDS
)


class _Piece(NamedTuple):
    turn: str  # The whole screened turn.
    data: dict[str, Any]


class Adviser:
    """Serves one `add`. It keeps its answers, so a write that is done again asks nothing twice."""

    def __init__(self, llm: LLM) -> None:
        self.client = Client(llm)
        self._answers: dict[str, list[Answer]] = {}

    def advise(
        self, view: View, arrivals: Sequence[Arrival], heard: Sequence[Heard]
    ) -> list[Heard]:
        """What was heard, with the LLM's findings added. A replayed turn is not asked about."""
        is_new = [arrival.verdict is Verdict.NEW for arrival in arrivals]
        chunks = _chunks(self._pieces(view, heard, is_new))
        for chunk in list(islice(chunks, MOST_CHUNKS)):
            self._ask(view, chunk)
        if next(chunks, None):
            self.client.give_up(
                f"The LLM reads at most {MOST_CHUNKS} chunks of {CHUNK:,} characters in one add. "
                "The rest was read by the rules alone."
            )
        advised = [
            drafting.advised(view, one, self._answers.get(one.screened.text, ()))
            if new and one.message.role == "user"
            else one
            for one, new in zip(heard, is_new, strict=True)
        ]
        return withholding.after_advice(view, arrivals, advised)

    def _pieces(self, view: View, heard: Sequence[Heard], is_new: list[bool]) -> Iterator[_Piece]:
        asked, seen = "", set(self._answers)
        for one, new in zip(heard, is_new, strict=True):
            text, role = one.screened.text, one.message.role
            has_words = any(map(str.isalpha, text.replace(WITHHELD, "")))
            if new and role == "user" and has_words and text not in seen:
                seen.add(text)
                for start in range(0, max(len(text) - _OVERLAP, 1), CHUNK - _OVERLAP):
                    yield _Piece(text, _turn(view, one, text[start : start + CHUNK], asked))
            is_question = role == "assistant" and text.endswith(("?", "？"))
            asked = text[-_CONTEXT:] if is_question else ""

    def _ask(self, view: View, chunk: list[_Piece]) -> None:
        known = _known(view, [piece.data["text"] for piece in chunk])
        data = {
            "turns": [piece.data for piece in chunk],
            "known": [
                {"id": id, "about": standing.person(fact).label, "text": fact.text[:_CONTEXT]}
                for id, fact in known.items()
            ],
        }
        reply = self.client.ask(_INSTRUCTIONS, data, Reply) or Reply()
        for piece in chunk:
            answer = Answer(reply.about(piece.data["text"]), known)
            self._answers.setdefault(piece.turn, []).append(answer)


def _turn(view: View, heard: Heard, text: str, asked: str) -> dict[str, Any]:
    # A fact may be kept from a sentence that is withheld, so only what the text shows is listed.
    drafts = (d.statement for d in heard.screened.kept if d.statement.text in text)
    said = [statement for statement in drafts if statement.stance is Stance.HOLDS]
    riskmap = view.handle.atlas.map
    found = [f"{s.relation} {s.concept or s.term}" for s in said if s.relation != "states"]
    unexplained = [s.text for s in said if drafting.is_unexplained(s, riskmap)]
    data = {
        "asked": asked,
        "text": text,
        "found": list(dict.fromkeys(found)),
        "unexplained": list(dict.fromkeys(unexplained)),
    }
    return {name: value for name, value in data.items() if value}


def _chunks(pieces: Iterator[_Piece]) -> Iterator[list[_Piece]]:
    chunk, size = list[_Piece](), 0
    for piece in pieces:
        cost = len(piece.data["text"]) + len(piece.data.get("asked", "")) + _TURN_OVERHEAD
        if chunk and size + cost > CHUNK:
            yield chunk
            chunk, size = [], 0
        chunk.append(piece)
        size += cost
    if chunk:
        yield chunk


def _known(view: View, texts: list[str]) -> dict[str, FactRecord]:
    """The user's own facts that are most like the texts, under ids that mean nothing elsewhere."""
    handle, head = view.handle, view.home.head
    facts = [
        fact
        for fact in view.home.ledger.facts.values()
        if fact.author == handle.user and standing.holds(fact, view.now)
        if not fact.category or fact.category in view.access.allowed
    ]
    if len(facts) > KNOWN_FACTS and head and head.embedder == handle.embedder.name:
        stored = unpack_vectors([fact.vector for fact in facts])
        likeness = (stored @ embed(handle.embedder, texts).T).max(axis=1)
        facts = [facts[row] for row in likeness.argsort().tolist()]
    return {f"k{number}": fact for number, fact in enumerate(facts[-KNOWN_FACTS:], start=1)}
