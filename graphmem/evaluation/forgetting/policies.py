"""Lives a story under graphmem's forgetting, and under the two controls."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import timedelta

from graphmem.evaluation.forgetting.story import Said, Story
from graphmem.evaluation.harness.bench import Bench
from graphmem.evaluation.harness.systems import OURS
from graphmem.memory import Memory
from graphmem.state import standing
from graphmem.state.change import changing
from graphmem.state.snapshot import Snapshot
from graphmem.state.view import View

KEEP_ALL, RECENCY = "keep-everything", "recency-x-frequency"
_HALF_LIFE = timedelta(days=30)  # The control's. It is graphmem's for a lasting fact.


@dataclass(frozen=True)
class Life:
    """A memory at the end of the story, and the ids of the facts that each turn gave."""

    policy: str
    memory: Memory
    facts: dict[Said, list[str]]


def _live(bench: Bench, story: Story, policy: str, budget: int, step: Callable[[], None]) -> Life:
    """Each turn is first a request, as in an agent, so that use reinforces facts."""
    now, facts = story.turns[0].at, {}
    memory = bench.open(":memory:", lambda: now)
    for number, said in enumerate([*story.turns, Said(story.end, "")], start=1):
        is_new_day, now = said.at.date() > now.date(), said.at
        if is_new_day and policy == OURS:
            memory.sleep()
        if said.text:
            memory.recall(said.text, budget=budget)
            facts[said] = [f.id for f in memory.add(said.text, conversation=str(number)).facts]
            step()
    return Life(policy, memory, facts)


def _keep_the_most_used(memory: Memory, count: int) -> None:
    """Retires all but `count` facts, as `sleep` would, but by recency times frequency alone."""
    view, facts = memory._view(), memory.facts()
    last = {f.id: max([f.created_at, *(source.at for source in f.sources)]) for f in facts}
    times = Counter({fact.id: max(len(fact.sources), 1) for fact in facts})
    for event in (event for event in memory.log() if event.action == "reinforced"):
        for id in last.keys() & event.targets:
            last[id], times[id] = max(last[id], event.at), times[id] + 1
    ranked = sorted(last, key=lambda id: -times[id] * 0.5 ** ((view.now - last[id]) / _HALF_LIFE))
    handle = view.handle
    with changing(handle.database, handle.home, handle.user, view.now) as change:
        for id in ranked[count:]:
            change.ledger.change(
                id, status="expired", ended_by=standing.FADED, valid_until=view.now
            )
        change.sign("sleep")


def lives(bench: Bench, story: Story, budget: int, step: Callable[[], None]) -> Iterator[Life]:
    """Each is valid until the next is asked for. The story is lived twice."""
    with (ours := _live(bench, story, OURS, budget, step)).memory:
        kept = len(ours.memory.facts())
        yield ours
    with (control := _live(bench, story, KEEP_ALL, budget, step)).memory:
        yield control
        _keep_the_most_used(control.memory, kept)
        yield replace(control, policy=RECENCY)


def without_messages(view: View) -> View:
    """As if only the active facts could be searched: no message, and no fact that has faded."""
    ledger = view.home.ledger.copy()
    for fact in view.home.ledger.facts.values():
        if fact.ended_by == standing.FADED:
            del ledger.facts[fact.id]
    alone = Snapshot(view.home.key, view.home.head, ledger, memo=dict(view.home.memo))
    return replace(view, snapshots={alone.key: alone})
