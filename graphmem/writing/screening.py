"""Decides which words of a message may be stored, given what the user has consented to."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from graphmem.errors import InputError
from graphmem.language.messages import Message, clean
from graphmem.language.passages import keywords, terms
from graphmem.language.secrets import remove_secrets_from_data
from graphmem.model import Withheld
from graphmem.riskmap.atlas import Atlas
from graphmem.riskmap.lexicon import Sentence
from graphmem.riskmap.types import CATEGORIES
from graphmem.state import waiting
from graphmem.state.access import Access
from graphmem.store.scope import SpaceKey
from graphmem.writing.drafts import Draft
from graphmem.writing.extraction.statement import Stance, Statement
from graphmem.writing.sensitivity import categories

WITHHELD = waiting.WITHHELD
MAX_METADATA_CHARACTERS = 65_536
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')


@dataclass(frozen=True, slots=True)
class Screened:
    text: str
    kept: list[Draft] = field(default_factory=list)
    held_back: list[Draft] = field(default_factory=list)
    barred: frozenset[str] = frozenset()


def categories_of_text(text: str, atlas: Atlas, role: str = "user") -> frozenset[str]:
    return frozenset(c for s in atlas.lexicon.read(text) for c in categories(s, atlas, role))


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(item)


def categories_of_entry(key: str, value: object, atlas: Atlas) -> frozenset[str]:
    """An entry of metadata is read as a record, and each text in it as the user's own words."""
    record = categories_of_text(json.dumps({key: value}, ensure_ascii=False), atlas, "tool")
    return record.union(*(categories_of_text(text, atlas) for text in _texts_in(value)))


def draft(statement: Statement, atlas: Atlas) -> Draft:
    """A fact is sensitive by what it is, or by the words in which it was said."""
    found = set(categories_of_text(statement.text, atlas))
    concepts = atlas.map.concepts
    of_a_pet = (
        statement.subject.role in concepts and atlas.map.kind(statement.subject.role) == "animal"
    )
    if statement.relation == "allergic_to" and not of_a_pet:
        found.add("health")
    elif statement.concept and statement.relation not in ("likes", "dislikes") and not of_a_pet:
        found.add(concepts[statement.concept].category)
    return Draft(statement, frozenset(found - {""}))


def is_needless(draft: Draft, atlas: Atlas) -> bool:
    """Someone outside the household gets no sensitive fact that could not protect them.

    Health always could, even where the map does not know the illness.
    """
    said = draft.statement
    if said.subject.circle != "other" or not draft.categories or "health" in draft.categories:
        return False
    if said.relation == "avoids" or said.stance is not Stance.HOLDS:
        return False
    return not (said.concept and atlas.map.worst(said.relation, said.concept))


class Screen:
    """Screens the turns of one conversation, in order."""

    def __init__(
        self, access: Access, key: SpaceKey, atlas: Atlas, *, deliberate: bool = False
    ) -> None:
        """Nothing sensitive enters a shared space, whatever the consent, unless `deliberate`."""
        self._access, self._atlas = access, atlas
        self._is_shared = key.kind == "shared" and not deliberate
        self.barred = frozenset(CATEGORIES) - (frozenset() if self._is_shared else access.allowed)
        self.askable = frozenset() if self._is_shared else access.askable
        self._topics: dict[str, frozenset[str]] = {}
        self._keywords: dict[str, frozenset[str]] = {}  # Of the user's withheld sentences.

    def reasons(self, barred: Iterable[str]) -> list[Withheld]:
        permitted = self._access.policy.categories
        return [
            Withheld(
                "shared_space" if self._is_shared else "consent" if c in permitted else "policy", c
            )
            for c in sorted(barred)
        ]

    def follow(self, concepts: Iterable[str], barred: frozenset[str]) -> None:
        """Notes what the user was withheld saying, since the assistant's reply will repeat it."""
        self._topics.update(dict.fromkeys([*filter(None, concepts), *barred], barred & self.barred))

    def message(self, message: Message, statements: Iterable[Statement] = ()) -> Screened:
        drafts = [draft(statement, self._atlas) for statement in statements]
        needed = [d for d in drafts if not is_needless(d, self._atlas)]
        if not self.barred:
            return Screened(message.text, needed)
        held_back = [d for d in drafts if d.categories & self.barred]
        text = message.text
        # In the order of the text from the last, so that each sentence looks only at its own.
        ahead = sorted(
            {(*_span(d.statement.text, text), c) for d in held_back for c in d.categories},
            reverse=True,
        )
        spans: list[tuple[int, int, str]] = []
        pieces, position, barred = [], 0, set[str]()
        withheld_words: dict[str, frozenset[str]] = {}
        for sentence in self._atlas.lexicon.read(text):
            start, end = sentence.words[0].start, sentence.words[-1].end
            while ahead and ahead[-1][0] < end:
                spans.append(ahead.pop())
            spans = [span for span in spans if start < span[1]]
            found = {category for _, _, category in spans}
            if found := (found | self._revealed(sentence, message.role)) & self.barred:
                pieces += [text[position:start], WITHHELD]
                position = end
                barred |= found
                withheld_words |= dict.fromkeys(terms(sentence.words), frozenset(found))
        barred.update(c for d in held_back for c in d.categories & self.barred)
        text = "".join([*pieces, text[position:]])
        if message.role == "user":
            stored = {*keywords(text)} if withheld_words else ()
            self._keywords = {w: found for w, found in withheld_words.items() if w not in stored}
            self._topics.clear()
            self.follow((d.statement.concept for d in held_back), frozenset(barred))
        kept = [d for d in needed if not d.categories & self.barred]
        held_back = [d for d in needed if d.categories & self.barred]
        return Screened(text, kept, held_back, frozenset(barred))

    def _revealed(self, sentence: Sentence, role: str) -> set[str]:
        found = set(categories(sentence, self._atlas, role))
        if role == "user" or not (self._topics or self._is_shared):
            return found
        # "I hope all goes well at the hospital" is about nobody, unless one knows what it answers.
        found.update(categories(sentence, self._atlas))
        found.update(*(self._keywords.get(word, ()) for word in terms(sentence.words)))
        for mention in sentence.mentions:
            concept = self._atlas.map.concepts[mention.concept]
            found.update(*(self._topics.get(key, ()) for key in (concept.id, concept.category)))
        return found

    def metadata(self, data: Mapping[str, Any]) -> tuple[dict[str, Any], set[str]]:
        """The entries that may be stored, and the categories of those that may not."""
        barred = {
            key: categories_of_entry(key, value, self._atlas) & self.barred
            for key, value in (data.items() if self.barred else ())
        }
        kept = {key: value for key, value in data.items() if not barred.get(key)}
        return kept, {category for found in barred.values() for category in found}


def _span(words: str, text: str) -> tuple[int, int]:
    """Words that are not in the text were put together from its opening answer: "Yes"."""
    start = text.find(words)
    return (start, start + len(words)) if start >= 0 else (0, 1)


def read_metadata(metadata: object) -> tuple[dict[str, Any], list[Withheld]]:
    """A plain copy without secrets."""
    if not isinstance(metadata, Mapping | None):
        raise InputError(f"metadata must be a mapping, not {type(metadata).__name__}.")
    try:
        encoded = json.dumps(dict(metadata or {}), ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"metadata must be plain JSON data: {error}.") from error
    if len(encoded) > MAX_METADATA_CHARACTERS:
        raise InputError(
            f"metadata takes {len(encoded):,} characters; the limit is {MAX_METADATA_CHARACTERS:,}."
        )
    # String by string, or a recalled block that seemed to span two would take the JSON between.
    encoded = _JSON_STRING.sub(lambda string: clean(string[0], "metadata"), encoded)
    screened: Any
    screened, kinds = remove_secrets_from_data(json.loads(encoded))
    return screened, [Withheld("secret", kind) for kind in kinds]
