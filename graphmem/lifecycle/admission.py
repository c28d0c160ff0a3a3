"""Screens the entries of an export for secrets and consent, like anything else that comes in."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from graphmem.language.messages import Message
from graphmem.language.secrets import remove_secrets_from_data
from graphmem.lifecycle.withdrawal import claim_categories
from graphmem.model import Withheld
from graphmem.riskmap.atlas import Atlas
from graphmem.state.access import Access
from graphmem.store.records import EndingRecord, FactRecord, MessageRecord
from graphmem.store.scope import SpaceKey
from graphmem.writing import screening
from graphmem.writing.extraction.statement import Statement

_WORDS = ("text", "term", "name", "names", "role", "concept", "metadata", "bridges")


class Admission:
    """Notes the kinds of all that it keeps out."""

    def __init__(self, access: Access, key: SpaceKey, atlas: Atlas, *, was_shared: bool) -> None:
        self._atlas, self._was_shared = atlas, was_shared
        self._screen = screening.Screen(access, key, atlas)
        self._deliberate = screening.Screen(access, key, atlas, deliberate=True)
        self._secrets: dict[str, None] = {}
        self._barred: set[str] = set()

    def withheld(self) -> list[Withheld]:
        secrets = (Withheld("secret", kind) for kind in self._secrets)
        return [*secrets, *self._screen.reasons(self._barred)]

    def fields(self, entry: BaseModel) -> dict[str, Any]:
        """Without secrets."""
        fields = entry.model_dump()
        for name in fields.keys() & _WORDS:
            if name == "metadata":
                fields[name], found = screening.read_metadata(fields[name])
                kinds = tuple(item.kind for item in found)
            else:
                fields[name], kinds = remove_secrets_from_data(fields[name])
            self._secrets.update(dict.fromkeys(kinds))
        return fields

    def _allows(self, categories: frozenset[str], screen: screening.Screen) -> bool:
        self._barred |= categories & screen.barred
        return categories.isdisjoint(screen.barred)

    def allows_text(self, text: str) -> bool:
        return self._allows(screening.categories_of_text(text, self._atlas), self._screen)

    def allows_ending(self, ending: EndingRecord) -> bool:
        return self._allows(claim_categories(ending, "", self._atlas), self._screen)

    def fact(self, fact: FactRecord) -> FactRecord | None:
        was_deliberate = self._was_shared and fact.origin == "stated" and fact.circle == "self"
        categories = claim_categories(fact, fact.text, self._atlas) | {fact.category}
        if not self._allows(categories, self._deliberate if was_deliberate else self._screen):
            return None
        metadata, barred = self._screen.metadata(fact.metadata)
        self._barred |= barred
        return replace(fact, metadata=metadata)

    def message(self, record: MessageRecord, stated: Iterable[Statement]) -> MessageRecord:
        screened = self._screen.message(Message(record.role, record.text), stated)
        metadata, barred = self._screen.metadata(record.metadata)
        self._barred |= (barred := barred | screened.barred)
        withheld = sorted({*record.withheld, *barred & self._screen.askable})
        return replace(record, text=screened.text, withheld=withheld, metadata=metadata)
