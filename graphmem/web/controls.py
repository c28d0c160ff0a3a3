"""Consent, the pause, and the export."""

from typing import Any, Literal

from fastapi import APIRouter
from fastapi.responses import Response

from graphmem.model import Status
from graphmem.riskmap.types import CATEGORIES
from graphmem.state.access import CONSENT, PAUSED
from graphmem.state.view import View
from graphmem.web import wording
from graphmem.web.common import Body, Opened, Seen
from graphmem.web.facts import Outcome, outcome

router = APIRouter(tags=["controls"])

Choice = Literal["allowed", "allowed_here", "undecided", "refused", "forbidden"]


class Consent(Body):
    category: str
    label: str
    examples: str
    choice: Choice
    """`allowed_here` comes from `--consent`, and `forbidden` from the tenant's policy."""
    asked: bool
    """Something was left out for want of this decision."""
    to_repeat: bool
    """Something was left out before it was allowed, and has to be said again."""


class State(Body):
    user: str
    space: str
    """`personal`, `project` or `shared`."""
    space_name: str
    status: Status
    paused: bool
    retention_days: int | None
    consent: list[Consent]


class Pause(Body):
    paused: bool


def _choice(category: str, view: View, recorded: dict[str, bool]) -> Choice:
    if category not in view.access.policy.categories:
        return "forbidden"
    if category in recorded:
        return "allowed" if recorded[category] else "refused"
    return "allowed_here" if category in view.access.allowed else "undecided"


@router.get("/state")
def state(view: Seen) -> State:
    """Whose memory this is, whether it is on, and what it may keep."""
    handle = view.handle
    paused = bool(handle.database.glance(handle.home, handle.user).settings.get(PAUSED))
    recorded = handle.database.glance(handle.personal, handle.user).settings.get(CONSENT, {})
    asked, to_repeat = view.needs_consent(), view.to_repeat()
    return State(
        user=handle.user,
        space=handle.home.kind,
        space_name=handle.home.name,
        status=view.access.status,
        paused=paused,
        retention_days=view.access.policy.retention_days,
        consent=[
            Consent(
                category=category,
                label=wording.CATEGORIES[category][0],
                examples=wording.CATEGORIES[category][1],
                choice=_choice(category, view, recorded),
                asked=category in asked,
                to_repeat=category in to_repeat,
            )
            for category in CATEGORIES
        ],
    )


@router.post("/consent/{category}")
def grant(category: str, memory: Opened, view: Seen) -> Outcome:
    """Records consent, and keeps what was waiting for it. To withdraw it is an erasure."""
    return outcome(memory.grant([category]), view)


@router.put("/pause")
def pause(body: Pause, memory: Opened) -> Pause:
    """Pauses or resumes."""
    (memory.pause if body.paused else memory.resume)()
    return body


@router.get("/export.json")
def export_json(memory: Opened) -> dict[str, Any]:
    """All that the user has in this space, as `graphmem restore` reads it."""
    return memory.export()


class _Markdown(Response):
    media_type = "text/markdown"


@router.get("/export.md", response_class=_Markdown)
def export_markdown(memory: Opened) -> str:
    """The same as a page to read."""
    return memory.export("markdown")
