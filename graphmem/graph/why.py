"""`why`: the paths of a recall, and the stage that lost an expected fact. It changes nothing."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from graphmem.errors import InputError
from graphmem.graph import expecting
from graphmem.graph.misses import Join, Outcome, joins, nearest_miss, why_unjoined
from graphmem.graph.resembling import Resemblance
from graphmem.language.messages import clean
from graphmem.model import Alert, Explanation, Fact, Item, Stage, Step, Trace, Verdict
from graphmem.reading import route
from graphmem.reading.candidates import Candidate
from graphmem.reading.holdings import Held, holdings
from graphmem.reading.request import read_request, request_text
from graphmem.riskmap.graph import RiskMap
from graphmem.state.presenting import present
from graphmem.state.view import View

_NOT_LOOKED = {
    "paused": "Memory is paused",
    "incognito": "This handle is incognito",
    "switched_off": "The administrator has switched memory off",
}
_CHOSEN = {
    "alert": "It raises an alert.",
    "profile": "It is in the profile, as for every request.",
    "bridge": "A bridge brings it into the text.",
    "search": "Search brings it into the text.",
}
# With these the map has a way to the fact, and it was the routing that did not take it.
_JOINED = (Outcome.NOT_CONCERNED, Outcome.NOT_ASKED, Outcome.ONLY_INFO)
_STAGES: tuple[Stage, ...] = ("recalled", "not_routed", "no_bridge", "not_stored")


def why(view: View, request: object, expect: object, budget: int) -> Explanation:
    words = None if expect is None else clean(expect, "expect")
    if words is not None and not any(char.isalnum() for char in words):
        raise InputError("expect must be a fact's id, or words that the user said.")
    if (status := view.access.status) != "ok":
        verdict = Verdict("not_routed", "not_looked", f"{_NOT_LOOKED[status]}, so nothing is read.")
        return Explanation(expected=verdict if words else None, status=status)
    inquiry = _Inquiry(view, request_text(request, view.handle.atlas), budget)
    recall = inquiry.recall
    return Explanation(
        concepts=list(
            dict.fromkeys(inquiry.map.label(p.concept) for p in inquiry.request.proposals)
        ),
        alerts=recall.alerts,
        traces=[
            *(Trace(item, inquiry.path(item), in_text=True) for item in recall.items),
            *(Trace(item, inquiry.path(item), in_text=False) for item in recall.omitted),
        ],
        expected=inquiry.verdict(words) if words else None,
        needs_consent=recall.needs_consent,
        status=recall.status,
    )


def _steps(join: Join, riskmap: RiskMap) -> tuple[Step, ...]:
    """In the form of an alert's path."""
    named, route, inherited = join.proposal.concept, join.route, join.exposure.inherited
    links = [
        *["includes"] * (route[0] != named),
        *(step.link for step in riskmap.steps(route)),
        "risk_for",
        *("includes" if s.link == "is_a" else "is_in" for s in riskmap.steps(inherited)[::-1]),
        join.fact.relation,
    ]
    stops = pairwise([*map(riskmap.label, join.concepts), join.fact.text])
    return tuple(Step(a, link, b) for (a, b), link in zip(stops, links, strict=True))


class _Inquiry:
    """One recall, and the questions that can be put to it."""

    def __init__(self, view: View, text: str, budget: int) -> None:
        self._view, self._text, self._budget = view, text, budget
        self.map = view.handle.atlas.map
        self.recall, _ = route.recall(view, text, budget)
        self.request = read_request(text, view.handle.atlas, ())
        self._resemblance = Resemblance(view, text)
        self._facts = {held.record.id: held for _, space in holdings(view) for held in space.facts}

    @cached_property
    def _ranking(self) -> list[Candidate]:
        return route.ranking(self._view, self._text)

    @cached_property
    def _bridged(self) -> set[str]:
        """The facts that a strong bridge reaches, though the profile may be what prints them."""
        return {c.item.id for c in self._ranking if c.item.via == "bridge" and c.is_wanted}

    def _present(self, held: Held) -> Fact:
        return present(held.record, held.ledger, self._view.handle, self._view.now)

    def _alert(self, id: str) -> Alert | None:
        return next((alert for alert in self.recall.alerts if alert.fact.id == id), None)

    def _dismissed(self, id: str) -> Alert | None:
        return next((alert for alert in self._undismissed if alert.fact.id == id), None)

    def path(self, item: Item) -> tuple[Step, ...]:
        if alert := self._alert(item.id):
            return alert.path
        is_bridged = item.via == "bridge" or (item.via == "profile" and item.id in self._bridged)
        if not is_bridged or item.id not in self._facts:
            return ()
        if alert := self._dismissed(item.id):
            return alert.path
        held = self._facts[item.id]
        miss = nearest_miss(joins([self._present(held)], self.request, self.map), self.map)
        if miss and miss.outcome in _JOINED:
            return _steps(miss.join, self.map)
        return self._resemblance.path(held)

    def verdict(self, expect: str) -> Verdict:
        found = expecting.find(self._view, list(self._facts.values()), expect)
        if isinstance(found, Verdict):
            return found
        if isinstance(found, expecting.Said):
            return self._of_message(found)
        # Of several facts with the same words, the one that came furthest is the one meant.
        verdicts = (self._of_fact(self._survivor(held)) for held in found)
        return min(verdicts, key=lambda v: (_STAGES.index(v.stage), v.cause != "alert", not v.path))

    def _survivor(self, held: Held) -> Held:
        """A fact that was merged lives on in its twin."""
        is_merged = held.record.status == "merged"
        return self._facts.get(held.record.ended_by or "", held) if is_merged else held

    def _of_message(self, said: expecting.Said) -> Verdict:
        message = said.message

        def is_it(item: Item) -> bool:
            return item.id == message.id and (
                not said.words or expecting.tells(item.text, said.words)
            )

        no_fact = "It is stored as a message but gave no fact, so it can raise no alert."
        if message.role != "user":
            no_fact += f" Only the user's turns make facts, and this is the {message.role}'s."
        if item := next(filter(is_it, self.recall.items), None):
            verdict = Verdict("recalled", item.via, f"{_CHOSEN[item.via]} {no_fact}")
        elif self._was_wanted(is_it):
            verdict = Verdict("not_routed", "budget", f"{self._no_room(is_it)} {no_fact}")
        else:
            verdict = Verdict("not_stored", "no_fact", no_fact)
        return replace(verdict, message=message.id)

    def _of_fact(self, held: Held) -> Verdict:
        fact = self._present(held)
        verdict = self._routed(held, fact)
        if not any(fact.id in found.ledger.facts for found in self._view.snapshots.values()):
            waits = "It waits for consent: it is not on disk, and only this process knows it."
            verdict = replace(verdict, reason=f"{verdict.reason} {waits}")
        return replace(
            verdict, fact=fact, message=fact.sources[-1].message if fact.sources else None
        )

    def _routed(self, held: Held, fact: Fact) -> Verdict:
        def is_it(item: Item) -> bool:
            return item.id == fact.id

        def is_its_passage(item: Item) -> bool:
            return held.holds and any(
                source.message == item.id and source.text in item.text
                for source in held.ledger.sources.get(fact.id, ())
            )

        items = self.recall.items
        shown = next(filter(is_it, items), None) or next(filter(is_its_passage, items), None)
        if alert := self._alert(fact.id):
            if shown:
                return Verdict("recalled", "alert", _CHOSEN["alert"], path=alert.path)
            reason = f"{_CHOSEN['alert']} A budget of {self._budget:,} tokens has no room for it."
            return Verdict("not_routed", "budget", reason, path=alert.path)
        silence = self._silence(held, fact)
        if shown:
            reason = f"{_CHOSEN[shown.via]} It raises no alert. {silence.reason}"
            return Verdict("recalled", shown.via, reason, path=self.path(shown) or silence.path)
        is_refused = silence.cause in ("ended", "dismissed", "another_person", "not_concerned")
        if not is_refused and self._was_wanted(is_it):
            reason = f"{self._no_room(is_it)} It raises no alert. {silence.reason}"
            return Verdict("not_routed", "budget", reason, path=silence.path)
        if any(map(is_it, self.recall.omitted)) and not is_refused:
            return replace(silence, reason=f"{silence.reason} The profile has no room for it.")
        return silence

    def _was_wanted(self, is_it: Callable[[Item], bool]) -> bool:
        """Whether it is rated above what only fills spare room."""
        return any(is_it(c.item) and c.is_wanted for c in self._ranking)

    def _no_room(self, is_it: Callable[[Item], bool]) -> str:
        place = next((n for n, c in enumerate(self._ranking, start=1) if is_it(c.item)), None)
        ranked = f"It is ranked number {place:,}, and" if place else "It is found, but"
        return f"{ranked} does not make it into a budget of {self._budget:,} tokens."

    def _silence(self, held: Held, fact: Fact) -> Verdict:
        """Why a fact raises no alert."""
        if not held.holds:
            when = f" on {fact.valid_until:%Y-%m-%d}" if fact.valid_until else ""
            how = "was superseded" if fact.status == "superseded" else fact.status
            return Verdict("not_stored", "ended", f"The fact is no longer current: it {how}{when}.")
        if alert := self._dismissed(fact.id):
            reason = f"The user dismissed its alert about {alert.path[0].source}."
            return Verdict("not_routed", "dismissed", reason, path=alert.path)
        if miss := nearest_miss(joins([fact], self.request, self.map), self.map):
            path, cause = _steps(miss.join, self.map), miss.outcome.value
            if twin := self._twin(miss.join):
                reason = f"The same alert is raised for another fact, {twin.fact.id}."
                return Verdict("not_routed", "repeated", reason, path=path)
            if miss.outcome is Outcome.NOT_CONCERNED and fact.subject != "user":
                cause = "another_person"
            stage: Stage = "not_routed" if miss.outcome in _JOINED else "no_bridge"
            return Verdict(stage, cause, miss.why, path=path)
        if self.recall.status == "unsupported_language":
            reason = "The request is in a language that the map lacks."
            return Verdict("no_bridge", "unsupported_language", reason)
        if not fact.linked:
            return Verdict(
                "no_bridge", "no_concept", "The fact is linked to no concept of the map."
            )
        if not self.request.proposals:
            reason = "The request puts forward nothing that the map knows."
            return Verdict("no_bridge", "nothing_named", reason)
        return Verdict("no_bridge", "no_risk", why_unjoined([fact], self.map))

    def _twin(self, join: Join) -> Alert | None:
        same = (a for a in self.recall.alerts if a.reason.startswith(join.exposure.risk.reason))
        return next((alert for alert in same if alert.fact.subject == join.fact.subject), None)

    @cached_property
    def _undismissed(self) -> list[Alert]:
        """The alerts as they would be had the user dismissed none."""
        view = self._view
        if not view.access.dismissed:
            return []
        access = replace(view.access, dismissed=frozenset())
        unasked = replace(view.handle, llm=None)
        return route.recall(replace(view, access=access, handle=unasked), self._text, 0)[0].alerts
