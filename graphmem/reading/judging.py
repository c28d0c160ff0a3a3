"""The LLM's part in `recall`: one call that picks facts to rank up. It never touches an alert."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel

from graphmem.language.llm import LLM, prompts
from graphmem.language.llm.client import Client
from graphmem.language.secrets import remove_secrets
from graphmem.model import LlmUse
from graphmem.reading.candidates import Candidate
from graphmem.reading.concern import Concern
from graphmem.state.standing import WARNING
from graphmem.state.view import View

# With these sizes, in characters, a question of English stays within about 3,000 tokens.
CANDIDATES = 30
_FACT_LENGTH, _REQUEST_LENGTH = 300, 2_000
_MOST_PICKS = 10  # A model that picks everything must not crowd out search.
_PICKED = 1.85  # Above any score of search or of a bridge, and with its bonus below any alert's.


class _Reply(BaseModel):
    relevant: list[str]


def judge(
    llm: LLM, view: View, request: str, ranked: list[Candidate], concern: Concern
) -> tuple[list[Candidate], LlmUse | None]:
    """The candidates in their new order, and what the LLM was asked, if anything."""
    if llm.read == "never" or not request:
        return ranked, None
    eligible = [c for c in ranked if _may_be_sent(c, view) and c.held and concern.applies(c.held)]
    eligible.sort(key=lambda c: (not _is_in_doubt(c), c.item.via != "bridge"))
    offered = {f"f{n}": c for n, c in enumerate(eligible[:CANDIDATES], start=1)}
    if not offered or (llm.read == "auto" and not _is_worth_it(ranked, eligible)):
        return ranked, None
    facts = [
        {"id": id, "about": c.held.subject.label, "text": c.item.text[:_FACT_LENGTH]}
        for id, c in offered.items()
        if c.held
    ]
    client = Client(llm)
    reply = client.ask(prompts.READING, {"request": _sendable(request), "facts": facts}, _Reply)
    ids = dict.fromkeys(id for id in (reply.relevant if reply else ()) if id in offered)
    picks = [offered[id] for id in ids][:_MOST_PICKS]
    raised = {
        c.item.id: replace(
            c, item=replace(c.item, via="bridge"), score=_PICKED + 0.1 / place, is_wanted=True
        )
        for place, c in enumerate(picks, start=1)
    }
    return sorted((raised.get(c.item.id, c) for c in ranked), key=lambda c: -c.score), client.use


def _may_be_sent(candidate: Candidate, view: View) -> bool:
    """Neither what waits for consent, nor what is sensitive without this user's consent."""
    held = candidate.held
    if not held or not held.holds or candidate.item.via == "alert":
        return False
    fact = held.record
    is_stored = any(fact.id in found.ledger.facts for found in view.snapshots.values())
    has_consent = fact.author == view.handle.user and fact.category in view.access.allowed
    return is_stored and (has_consent or not fact.category)


def _is_in_doubt(candidate: Candidate) -> bool:
    """It would be costly to overlook, or seems at stake though no path says so."""
    held = candidate.held
    is_high = held is not None and (held.rank >= WARNING or held.record.pinned)
    return is_high or (candidate.item.via == "bridge" and candidate.is_wanted)


def _is_worth_it(ranked: Sequence[Candidate], eligible: Sequence[Candidate]) -> bool:
    """The `auto` policy: the map raised no alert, and some fact is in doubt."""
    return all(c.item.via != "alert" for c in ranked) and any(map(_is_in_doubt, eligible))


def _sendable(request: str) -> str:
    text = remove_secrets(request).text
    if len(text) > _REQUEST_LENGTH:
        text = f"{text[: _REQUEST_LENGTH // 2]} ... {text[-_REQUEST_LENGTH // 2 :]}"
    # A short turn comes with the turns before it, latest first, and may answer "What is your PIN?".
    lines = text.split("\n")
    return "\n".join(
        remove_secrets(line, asked="\n".join(lines[number:])).text
        for number, line in enumerate(lines, start=1)
    )
