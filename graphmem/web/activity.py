"""The log in plain words: what was forgotten, changed and used, and why."""

from datetime import datetime
from typing import Literal

from fastapi import APIRouter

from graphmem.model import Event
from graphmem.state.standing import FADED
from graphmem.state.view import View
from graphmem.web import wording
from graphmem.web.common import PAGE, Body, Offset, Opened, Seen, words_by_id

router = APIRouter(tags=["log"])

Kind = Literal["forgotten", "changed", "used"]

_QUOTED = 3
_FORGOTTEN = {
    "expired": "Forgotten, because its time had passed",
    "superseded": "Set aside, because you said that it had changed",
    "merged": "Merged with another memory that says the same",
    "ended": "Set aside, because you asked to forget it",
    "end": "You marked it as no longer true",
    "unconfirmed": "Marked as doubtful, until you confirm it",
    "retention": "Erased, because it was older than your administrator allows",
    "delete": "You deleted something",
    "delete_conversation": "You deleted a conversation",
    "erase_category": "Erased what you no longer allow to be kept",
    "redact": "You erased a memory's earlier wording",
    "reset": "You erased everything",
    "erase_user": "Your administrator erased everything",
}
_CHANGED = {
    "add": "Saved what was said",
    "remember": "Saved something that was stated outright",
    "edit": "You edited a memory",
    "pin": "You pinned a memory",
    "unpin": "You unpinned a memory",
    "confirm": "You confirmed that it is still true",
    "dismiss": "You turned off a warning",
    "undo": "You undid a change",
    "restore": "Restored from an export",
    "sleep": "Tidied up old and repeated memories",
    "relinked": "Read again, with newer knowledge of risks",
    "grant": "You allowed memories about {}",
    "withdraw": "You stopped memories about {}",
    "pause": "You paused memory",
    "resume": "You turned memory back on",
}
_USED = {
    "recall": "An assistant looked in your memory",
    "reinforced": "Kept fresh, because it was useful",
}
# To undo an `add` erases words, and the page erases nothing without listing it first.
_UNDOABLE = ("edit", "pin", "unpin", "confirm", "end", "dismiss", "sleep")


class Entry(Body):
    id: str
    at: datetime
    kind: Kind
    action: str
    summary: str
    quotes: list[str]
    """Its facts as they read today. The log itself holds no words."""
    more: int
    undoable: bool
    undone: bool


class Log(Body):
    total: int
    entries: list[Entry]


def _kind(event: Event) -> Kind:
    if event.action in _FORGOTTEN:
        return "forgotten"
    return "used" if event.action in _USED else "changed"


def _summary(event: Event) -> str:
    action, detail = event.action, event.detail
    if action == "expired" and detail.get("cause") == FADED:
        age = wording.count(detail.get("age_days", 0), "day")
        return f"Faded from lack of use, {age} after you said it"
    if action == "reinforced" and detail.get("cause") == "restated":
        return "Kept fresh, because you said it again"
    if action == "recall" and (alerts := detail.get("alerts")):
        return f"{_USED[action]}, and got {wording.count(len(alerts), 'warning')}"
    if action == "delete" and (facts := sum(id.startswith("f_") for id in event.targets)):
        return f"You deleted {wording.count(facts, 'memory', 'memories')}"
    if known := (_FORGOTTEN | _CHANGED | _USED).get(action):
        return known.format(wording.topics(detail.get("categories", [])))
    return action.replace("_", " ").capitalize()


def _entry(event: Event, view: View) -> Entry:
    facts = (words_by_id(view, id) for id in event.targets if id.startswith("f_"))
    texts, undone = list(dict.fromkeys(filter(None, facts))), bool(event.detail.get("undone"))
    return Entry(
        id=event.id,
        at=event.at,
        kind=_kind(event),
        action=event.action,
        summary=_summary(event),
        quotes=[wording.clipped(text) for text in texts[:_QUOTED]],
        more=len(texts[_QUOTED:]),
        undoable=event.action in _UNDOABLE and bool(texts) and not undone,
        undone=undone,
    )


def _is_news(event: Event) -> bool:
    """`end` is logged twice, and a withdrawal once for each space, even where it took nothing."""
    if event.action == "erase_category":
        return bool(event.targets or event.detail.get("trimmed"))
    return not (event.action == "ended" and event.detail.get("by") == "user")


@router.get("/log")
def log(memory: Opened, view: Seen, kind: Kind | None = None, offset: Offset = 0) -> Log:
    """What happened in this space, the latest first."""
    events = [e for e in reversed(memory.log()) if _is_news(e) and kind in (None, _kind(e))]
    return Log(total=len(events), entries=[_entry(event, view) for event in events[offset:][:PAGE]])
