"""The shape of the LLM's reply. Every entry hangs on a quote of the user's words."""

import re
from typing import Self

from pydantic import BaseModel, ConfigDict, field_validator

from graphmem.language.secrets import REMOVED
from graphmem.riskmap.types import RELATIONS
from graphmem.writing.screening import WITHHELD

ALLOWED_RELATIONS = (*RELATIONS, "states")
_LONGEST_QUOTE = 500  # Characters. A fact is a clause or a sentence, not a page.
_MOST_ENTRIES = 30  # Of each kind, for one turn.


class _Quoting(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True)

    quote: str

    def found_in(self, text: str) -> Self | None:
        """With the quote in the user's own letter case, if it is whole words of the text."""
        words = re.findall(r"[\u4e00-\u9fff]|\w+", self.quote.replace(REMOVED, ""))
        if len(words) < 2 or len(self.quote) > _LONGEST_QUOTE or WITHHELD in self.quote:
            return None
        pattern = rf"(?<![A-Za-z0-9]){re.escape(self.quote)}(?![A-Za-z0-9])"
        found = re.search(pattern, text, re.IGNORECASE)
        return self.model_copy(update={"quote": found[0]}) if found else None


class NewFact(_Quoting):
    subject: str = "user"
    relation: str
    thing: str = ""
    lasting: bool = True

    @field_validator("relation")
    @classmethod
    def _is_known(cls, relation: str) -> str:
        if relation not in ALLOWED_RELATIONS:
            raise ValueError(f"must be one of {', '.join(ALLOWED_RELATIONS)}")
        return relation


class Contradiction(_Quoting):
    id: str


class Hazard(_Quoting):
    hazard: str
    reason: str


class Reply(BaseModel):
    model_config = ConfigDict(extra="forbid")  # So that an echo of the question is malformed.

    facts: list[NewFact] = []
    contradictions: list[Contradiction] = []
    hazards: list[Hazard] = []

    def about(self, text: str) -> "Reply":
        """The entries that quote this text."""
        quoting = {
            kind: [found for entry in entries if (found := entry.found_in(text))][:_MOST_ENTRIES]
            for kind, entries in self
        }
        return Reply(**quoting)
