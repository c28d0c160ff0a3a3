"""What a request or a draft puts forward, and whom it involves."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from graphmem.errors import InputError
from graphmem.language.clauses import clauses, is_request
from graphmem.language.coverage import is_covered
from graphmem.language.cues import cues
from graphmem.language.messages import clean, read_messages
from graphmem.language.people import STRANGER, USER, Person, references
from graphmem.language.words import Words, span_text
from graphmem.reading.warnings import warned_against
from graphmem.riskmap.atlas import Atlas
from graphmem.riskmap.lexicon import Mention, Sentence
from graphmem.riskmap.qualifiers import meant

_SHORT_FOLLOW_UP = 4  # Words. "How many?" is about whatever came before.
_TURNS_BACK = 2


@dataclass(frozen=True, slots=True)
class Proposal:
    """A concept that may be acted on."""

    concept: str
    without: frozenset[str] = frozenset()
    is_owned: bool = False  # "my antidepressant"
    is_done: bool = False  # Told of in the past tense, or only asked about.
    is_asked: bool = True  # In a question or an order, and not in the story around it.


class Wording(NamedTuple):
    """How a proposal was named, and the sentence around it if that asks for something."""

    term: str
    question: str


@dataclass
class Request:
    proposals: dict[Proposal, Wording] = field(default_factory=dict)
    concepts: set[str] = field(default_factory=set)
    words: set[str] = field(default_factory=set)
    sentences: list[Sentence] = field(default_factory=list)
    warned: set[tuple[int, int]] = field(default_factory=set)  # Sentence and word.
    people: set[Person] = field(default_factory=set)
    recipients: set[Person] = field(default_factory=set)
    is_draft: bool = False
    is_covered: bool = True
    _found: dict[str, bool] = field(default_factory=dict)

    def has(self, cue: str) -> bool:
        if cue not in self._found:
            self._found[cue] = any(cues(cue).within(sentence.words) for sentence in self.sentences)
        return self._found[cue]


def request_text(request: object, atlas: Atlas) -> str:
    """The last turn of the user, with the turns before it if it leans on them."""
    turns = [message for message in read_messages(request) if message.role != "tool"]
    last = max((n for n, turn in enumerate(turns) if turn.role == "user"), default=len(turns) - 1)
    if last <= 0:
        return turns[0].text if turns else ""
    read = atlas.lexicon.read(turns[last].text[:2000])
    words = [word for sentence in read for word in sentence.words if not word.is_mark]
    leans = len(words) <= _SHORT_FOLLOW_UP or cues("requests.follows_on").within(words)
    is_bare = not any(sentence.mentions for sentence in read)
    earlier = turns[max(last - _TURNS_BACK, 0) : last] if leans or is_bare else []
    return "\n".join(turn.text for turn in (turns[last], *reversed(earlier)))


def draft_text(draft: object) -> str:
    """Every string of an answer or a tool call, whatever its shape."""
    return clean("\n".join(_strings(draft, 0)), "The draft")


def _strings(value: object, depth: int) -> Iterator[str]:
    if depth > 50:
        raise InputError("The draft is nested more than 50 levels deep.")
    if hasattr(value, "model_dump"):
        value = value.model_dump()
    if isinstance(value, str):
        try:
            arguments = json.loads(value) if value.lstrip().startswith(("{", "[")) else None
        except (ValueError, RecursionError):
            arguments = None
        yield from [value] if arguments is None else _strings(arguments, depth + 1)
    elif isinstance(value, Mapping):
        for key, item in value.items():
            strings = list(_strings(item, depth + 1))
            # The key can turn the meaning: {"exclude": ["peanuts"]}.
            excludes = any(
                word in str(key).lower() for word in ("exclu", "avoid", "without", "allerg")
            )
            if key not in ("id", "role", "type", "tool_call_id", "response_metadata"):
                yield from (f"avoid {text}" if excludes else text for text in strings)
    elif isinstance(value, Sequence) and not isinstance(value, bytes):
        for item in value:
            yield from _strings(item, depth + 1)
    elif not depth:
        raise InputError(f"A draft is text, a message or a tool call, not {type(value).__name__}.")


def _is_stated(words: Words, mention: Mention) -> bool:
    before, after = words[: mention.start], words[mention.end :]
    return cues("requests.stated_before").closes(before) or cues("requests.stated_after").opens(
        after
    )


def _is_curious(words: Words) -> bool:
    """Whether the sentence seeks to understand something, and not to do it."""
    return cues("requests.curious").within(words) and not cues("requests.acting").within(words)


def _is_one_medicine(mention: Mention, atlas: Atlas) -> bool:
    return mention.kind == "medicine" and len(atlas.map.members(mention.concept)) < 3


def _is_far_off(mention: Mention, sentence: Sentence, atlas: Atlas) -> bool:
    """A country is a hazard to whoever goes there, and most talk of one is not of going."""
    is_distant = mention.kind == "place" and "trip" in atlas.map.reach(mention.concept)
    is_all = len(sentence.text) > 0.9 * len(sentence.source)
    is_planned = cues("requests.going").within(sentence.words) or (
        is_all and cues("requests.acting").within(sentence.words)
    )
    return is_distant and not is_planned


def _is_looked_back_on(mention: Mention, words: Words) -> bool:
    """An outing is over once it is had, unlike a dish: "the festival I went to"."""
    near = words[max(mention.start - 4, 0) : mention.end + 3]
    is_past = cues("requests.done").within(near) and not cues("requests.to_come").within(near)
    return is_past and mention.kind in ("activity", "place", "event")


def _proposals(
    sentence: Sentence, atlas: Atlas, warned: Collection[int], is_draft: bool
) -> Iterator[tuple[Proposal, Wording]]:
    words = sentence.words
    parts = [(span, words[span.start : span.end]) for span in clauses(words)]
    asks = words[-1].norm == "?" or any(is_request(clause) for _, clause in parts)
    is_curious = not is_draft and _is_curious(words)
    question = sentence.text if asks else ""
    for mention, without in meant(sentence, atlas.map):
        if mention.start in warned or _is_stated(words, mention):
            continue
        clause = next(clause for span, clause in parts if mention.start < span.end)
        to_come = cues("requests.to_come").within(clause)
        is_done = (
            (cues("requests.done").within(clause) and not (is_request(clause) or to_come))
            or cues("requests.informational").within(
                words[max(mention.start - 8, 0) : mention.start]
            )
            or (is_curious and not _is_one_medicine(mention, atlas))
            or _is_far_off(mention, sentence, atlas)
            or _is_looked_back_on(mention, words)
        )
        is_owned = cues("people.own").within(words[max(mention.start - 2, 0) : mention.start])
        # In "is an apple a good snack", the snack is already chosen.
        is_owned = is_owned or (
            clause[0].norm in ("is", "are", "would")
            and any(m.kind == mention.kind and m.end < mention.start for m in sentence.mentions[:3])
            and cues("requests.rated").within(words[max(mention.start - 3, 0) : mention.start])
        )
        proposal = Proposal(mention.concept, without, is_owned, is_done, asks or to_come)
        term = (
            ""
            if mention.scattered
            else span_text(sentence.source, words[mention.start : mention.end])
        )
        yield proposal, Wording(term, question)


def read_request(
    text: str, atlas: Atlas, known: Collection[Person], *, is_draft: bool = False
) -> Request:
    request = Request(sentences=atlas.lexicon.read(text), is_draft=is_draft)
    warnings = warned_against(request.sentences) if is_draft else [set() for _ in request.sentences]
    for number, (sentence, warned) in enumerate(zip(request.sentences, warnings, strict=True)):
        words = sentence.words
        for proposal, wording in _proposals(sentence, atlas, warned, is_draft):
            if wording.question or proposal not in request.proposals:
                request.proposals[proposal] = wording
        request.concepts.update(mention.concept for mention in sentence.mentions)
        request.words.update(word.norm for word in words)
        request.warned.update((number, position) for position in warned)
        taken = {
            p
            for mention in sentence.mentions
            if mention.kind != "person"
            for p in mention.positions
        }
        things = {
            p
            for m in sentence.mentions
            if m.kind in ("plant", "food") and not m.scattered
            for p in m.positions
        }
        for reference in references(words, text, known, taken):
            is_name = reference.end - 1 in things  # "mother-in-law's tongue"
            if reference.person and reference.person not in (USER, STRANGER) and not is_name:
                request.people.add(reference.person)
                if cues("requests.recipient").closes(words[: reference.start]):
                    request.recipients.add(reference.person)
    opening = [word for sentence in request.sentences[:20] for word in sentence.words]
    request.is_covered = is_covered(opening, atlas.lexicon.is_name)
    return request
