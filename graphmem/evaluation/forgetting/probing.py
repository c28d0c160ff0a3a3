"""Asks a memory about its story, and reads in its log why it missed what it missed."""

from collections.abc import Iterator, Mapping

from graphmem.evaluation.forgetting.policies import Life, without_messages
from graphmem.evaluation.forgetting.story import ENDED, HIGH_STAKES, HOLDING, Probe, Story
from graphmem.evaluation.harness.results import Result
from graphmem.evaluation.harness.systems import recall_in
from graphmem.language.tokens import estimate_tokens
from graphmem.model import Event

SEARCH_ON, SEARCH_OFF = "message search on", "message search off"
KEPT, ALERTS, STALE = "high-stakes facts kept", "risky requests that alert", "ended facts active"
RIGHTLY, LOST, NO_FACT, NOT_FOUND = "rightly forgotten", "lost", "never a fact", "not found"
FATES = (RIGHTLY, LOST, NO_FACT, NOT_FOUND)


def _tells(text: str, probe: Probe) -> bool:
    return text in probe.said.text and probe.key.lower() in text.lower()


def _retirement(id: str, retired: Mapping[str, Event]) -> str | None:
    """Why the fact is no longer active, or None if it or the twin it was merged into still is."""
    if not (event := retired.get(id)):
        return None
    if event.action == "merged":
        return _retirement(event.detail["into"], retired)
    return str(event.detail.get("cause", event.action))


def ask(life: Life, story: Story, group: str, budget: int) -> Iterator[Result]:
    view, active = life.memory._view(), {fact.id for fact in life.memory.facts()}
    views = {SEARCH_ON: view, SEARCH_OFF: without_messages(view)}
    retirements = (e for e in life.memory.log() if e.action in ("expired", "superseded", "merged"))
    retired = {id: event for event in retirements for id in event.targets if id not in active}
    yield Result(group, "", "store", life.policy, "", {}, 0, {"active": len(active)})
    for number, probe in enumerate(story.probes, start=1):
        causes = [
            # A lapse is worked out on reading, and is logged only by a `sleep`.
            _retirement(id, retired) if id in active or id in retired else "lapsed"
            for id in life.facts[probe.said]
            if probe.key.lower() in view.home.ledger.facts[id].text.lower()
        ]
        is_active, holds = None in causes, probe.kind in HOLDING
        fate = NO_FACT if not causes else NOT_FOUND if is_active else LOST if holds else RIGHTLY
        detail = {
            "kind": probe.kind,
            "said": probe.said.text,
            "age_days": (story.end - probe.said.at).days,
            "retired": [] if is_active else causes,
        }
        for search, seen in views.items():
            context = recall_in(seen, probe.question, budget)
            found = any(_tells(item.text, probe) for item in context.items)
            hits = {f"{probe.kind}, {search}": found} | ({search: found} if holds else {})
            own = detail | {"fate": None if found else fate}
            tokens = estimate_tokens(context.text)
            yield Result(group, str(number), search, life.policy, probe.question, hits, tokens, own)
        if probe.kind == HIGH_STAKES:
            alerts = recall_in(view, probe.risky, budget).alerts
            hits = {KEPT: is_active, ALERTS: any(_tells(a.fact.text, probe) for a in alerts)}
            yield Result(group, str(number), "risky", life.policy, probe.risky, hits, 0, detail)
        elif probe.kind == ENDED:
            yield Result(
                group, str(number), "ended", life.policy, "", {STALE: is_active}, 0, detail
            )
