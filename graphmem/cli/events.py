"""The log's entries in plain words."""

from collections.abc import Callable, Iterable

from graphmem.cli import output, showing
from graphmem.model import Event, Fact

FindFact = Callable[[str], Fact | None]

_SENTENCES = {
    "add": "Stored {messages}.",
    "kept": "Stored what was waiting for consent.",
    "remember": "A fact was stated outright.",
    "restore": "Restored {facts} and {messages} from an export.",
    "recall": "A recall returned {facts} and {messages}, and raised {alerts}.",
    "reinforced": "Reinforced, because {cause}.",
    "edit": "Edited.",
    "pin": "Pinned.",
    "unpin": "Unpinned.",
    "confirm": "Confirmed as still true.",
    "end": "Marked as over.",
    "dismiss": "An alert was dismissed.",
    "undo": "Undid {first}.",
    "sleep": "Slept.",
    "ended": "Retired: the user ended it.",
    "superseded": "Retired: superseded by {by}.",
    "merged": "Retired: merged into {into}.",
    "expired": "Retired: expired at the age of {age}, because {cause}.",
    "unconfirmed": "Marked for confirmation: it may be over, and its alerts go on.",
    "relinked": "Linked afresh, after a change of the map.",
    "delete": "Erased {facts} and {messages}.",
    "delete_conversation": "Erased a conversation: {facts} and {messages}.",
    "erase_category": "Erased {facts} and {messages}, as consent was withdrawn.",
    "retention": "Erased {facts} and {messages}, under the tenant's retention policy.",
    "redact": "Erased {versions}.",
    "reset": "Reset: erased {facts} and {messages}.",
    "grant": "Consent was given: {categories}.",
    "withdraw": "Consent was withdrawn: {categories}.",
    "pause": "Paused.",
    "resume": "Resumed.",
}
_CAUSES = {
    "recalled": "a recall used it",
    "restated": "it was said again",
    "faded": "it had faded from lack of use",
    "lapsed": "it was certainly over",
}
# A recall names the whole profile each time, and `end` and `sleep` are followed by their reasons.
_WITHOUT_FACTS = ("recall", "end", "sleep")


def _is_fact(id: str) -> bool:
    return id.startswith("f_")


def _named(id: object, find: FindFact) -> str:
    if not _is_fact(str(id)):
        return f"what message {id} said" if str(id).startswith("m_") else "a later statement"
    fact = find(str(id))
    return f"{showing.quoted(fact.text)} ({id})" if fact else f"a fact that is now erased ({id})"


def sentence(event: Event, find: FindFact) -> str:
    detail, targets = event.detail, event.targets
    messages = sum(id.startswith("m_") for id in targets)
    parts = {
        "facts": output.count(detail.get("facts", sum(map(_is_fact, targets))), "fact"),
        "messages": output.count(detail.get("messages", messages), "message"),
        "alerts": output.count(len(detail.get("alerts", ())), "alert"),
        "versions": output.count(detail.get("versions", 0), "earlier version"),
        "age": output.count(detail.get("age_days", 0), "day"),
        "cause": _CAUSES.get(detail.get("cause", ""), detail.get("cause", "")),
        "categories": ", ".join(detail.get("categories", ())),
        "first": next(iter(targets), ""),
        "by": _named(detail.get("by"), find),
        "into": _named(detail.get("into"), find),
    }
    template = _SENTENCES.get(event.action)
    said = template.format_map(parts) if template else f"{event.action.capitalize()}."
    return f"{said} This was undone." if detail.get("undone") else said


def show(events: Iterable[Event], find: FindFact, *, with_facts: bool = True) -> None:
    for event in events:
        receipt = f" ({event.id})" if event.id.startswith("r_") else ""
        output.say(f"{event.at:%Y-%m-%d %H:%M} {event.actor}: {sentence(event, find)}{receipt}")
        if with_facts and event.action not in _WITHOUT_FACTS:
            for id in filter(_is_fact, event.targets):
                output.say(f"    {_named(id, find)}", "dim")
