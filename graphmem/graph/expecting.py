"""Finds the fact or message that somebody expected, or says why there is none."""

import re
from typing import NamedTuple

from graphmem.language.passages import keywords
from graphmem.language.secrets import remove_secrets
from graphmem.language.words import fold
from graphmem.model import Verdict
from graphmem.reading import route
from graphmem.reading.holdings import Held
from graphmem.state.view import View
from graphmem.store.records import MessageRecord
from graphmem.writing.screening import Screen, categories_of_text

_ID = re.compile(r"[fm]_[0-9a-f]+")
_WORD = re.compile(r"[^\W_]+")
_SEARCHED = 20
_BARRED = {
    "consent": "The words are about {}, which is not stored without the user's consent.",
    "policy": "The words are about {}, which the tenant's policy does not allow to be stored.",
    "shared_space": "The words are about {}, and nothing sensitive enters a shared space.",
}


class Said(NamedTuple):
    """Words in a message that gave no fact. Empty `words` stand for the whole message."""

    message: MessageRecord
    words: str


def _plain(text: str) -> str:
    return f" {' '.join(_WORD.findall(fold(text)))} "


def _has(text: str, words: str) -> bool:
    """Whether the words are in the text, in their order, whatever the case and punctuation."""
    return _plain(words) in _plain(text)


def tells(text: str, words: str) -> bool:
    wanted = {*keywords(words)}
    return _has(text, words) or (bool(wanted) and wanted <= {*keywords(text)})


def find(view: View, facts: list[Held], expect: str) -> list[Held] | Said | Verdict:
    """The facts that match equally well, or else a message, or else the cause of the absence."""
    messages = [m for snapshot in view.snapshots.values() for m in snapshot.index.messages()]
    if _ID.fullmatch(expect):
        return _by_id(facts, messages, expect)
    if found := _by_words(facts, expect):
        return found
    within = [held for held in facts if _has(expect, held.record.text)]
    if message := _message(view, messages, expect):
        return _stated_in(within, message) or Said(message, expect)
    return _withheld(view, expect) or within or _unknown(view)


def _stated_in(facts: list[Held], message: MessageRecord) -> list[Held]:
    return [
        held
        for held in facts
        if any(s.message == message.id for s in held.ledger.sources.get(held.record.id, ()))
    ]


def _by_id(
    facts: list[Held], messages: list[MessageRecord], id: str
) -> list[Held] | Said | Verdict:
    if found := [held for held in facts if held.record.id == id]:
        return found
    if message := next((message for message in messages if message.id == id), None):
        return _stated_in(facts, message) or Said(message, "")
    reason = (
        "This scope has no fact or message with that id. It was erased, or is in another scope."
    )
    return Verdict("not_stored", "unknown", reason)


def _by_words(facts: list[Held], words: str) -> list[Held]:
    def wordings(held: Held) -> list[str]:
        return [held.record.text, *(s.text for s in held.ledger.sources.get(held.record.id, ()))]

    if quoted := [held for held in facts if any(_has(text, words) for text in wordings(held))]:
        return quoted
    wanted = {*keywords(words)}
    return [held for held in facts if wanted and wanted <= {*keywords(held.record.text)}]


def _message(view: View, messages: list[MessageRecord], words: str) -> MessageRecord | None:
    found = [message for message in messages if _has(message.text, words)]
    if not found:
        ids = {i.id for i in route.search(view, words, _SEARCHED) if tells(i.text, words)}
        found = [message for message in messages if message.id in ids]
    return max(found, key=lambda message: (message.role == "user", message.at), default=None)


def _withheld(view: View, words: str) -> Verdict | None:
    if kinds := remove_secrets(words).kinds:
        reason = f"The words hold a secret ({', '.join(kinds)}), and secrets are never stored."
        return Verdict("not_stored", "secret", reason)
    atlas = view.handle.atlas
    screen, about = Screen(view.access, view.handle.home, atlas), categories_of_text(words, atlas)
    for barred in screen.reasons(about & screen.barred):
        return Verdict("not_stored", barred.reason, _BARRED[barred.reason].format(barred.kind))
    for lost in sorted(about.intersection(view.to_repeat())):
        reason = f"Something about {lost} was said before consent was given. It must be said again."
        return Verdict("not_stored", "consent", reason)
    return None


def _unknown(view: View) -> Verdict:
    reason = (
        "No fact or message in this scope has these words. They were not added, were erased, "
        "or were said in another scope, incognito or during a pause."
    )
    if waiting := view.needs_consent():
        reason += f" Something about {', '.join(waiting)} was withheld for lack of consent."
    return Verdict("not_stored", "unknown", reason)
