"""The read route: `recall`, `check` and `search`."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from typing import cast

from graphmem.model import Alert, Check, Item, Layer, Recall, Severity, Status
from graphmem.reading import rendering
from graphmem.reading.alerts import Hit, Walk
from graphmem.reading.hazards import hazard_scores
from graphmem.reading.holdings import Held, holdings
from graphmem.reading.packing import Line, Page
from graphmem.reading.profile import profile
from graphmem.reading.ranking import Candidate, Query, fact_candidate, without_repeats
from graphmem.reading.request import read_request
from graphmem.riskmap.types import SEVERITIES
from graphmem.state.presenting import present
from graphmem.state.standing import CRITICAL, INFO, WARNING
from graphmem.state.view import View

LAYERS: frozenset[Layer] = frozenset({"alert", "profile", "bridge", "search"})
_PROFILE_SHARE = 0.4
_LOW_STAKES_SHARE = 0.2  # Facts that can raise no alert fill the profile only up to here.
# Scores, on the scale of `ranking`: an unrelated sentence gets about 0.1, and a direct answer 0.8.
_ALERT_SCORE, _INFO_SCORE = 2.0, 0.75
_LEAST_FOUND, _LEAST_SEARCHED, _LEAST_BRIDGE = 0.12, 0.25, 0.4
USED_FROM = 0.6  # A fact that only fills spare room has not been used.
_TOKENS_A_LINE = 15  # The least that a line takes, which bounds how many are worth ranking.
_SKIPPED_LINES = 10  # After this many lines that do not fit, shorter ones are no longer sought.


class _Reading:
    """The layers' work on one request."""

    def __init__(
        self, view: View, text: str, *, is_draft: bool = False, layers: Set[Layer] = LAYERS
    ) -> None:
        self.view, self.layers, atlas = view, layers, view.handle.atlas
        self.spaces = holdings(view)
        people = {person for _, held in self.spaces for person in held.people}
        self.request = read_request(text, atlas, people, is_draft=is_draft)
        self.query = Query(text, atlas)
        self.walk = Walk(self.request, self.query, atlas, view.now)
        at_risk = (fact for _, held in self.spaces for fact in held.at_risk)
        self.hits = self.walk.hits(at_risk, view.access.dismissed) if "alert" in layers else []
        self.alerts = [(self._alert(hit), hit) for hit in self.hits if hit.rank > INFO]
        self.status: Status = (
            "ok" if self.request.is_covered or self.alerts else "unsupported_language"
        )

    def _alert(self, hit: Hit) -> Alert:
        view, riskmap = self.view, self.view.handle.atlas.map
        return Alert(
            id=hit.alert_id,
            fact=present(hit.held.record, hit.held.ledger, view.handle, view.now),
            severity=cast(Severity, SEVERITIES[hit.rank]),
            reason=f"{hit.risk.reason} {rendering.caveat(hit.held, view.now)}".strip(),
            path=hit.path(riskmap),
            hazards=hit.hazards(riskmap),
            provenance=hit.risk.provenance,
        )

    def ranked(self, count: int) -> list[Candidate]:
        """Every fact and the best passages, each under the layer that rates it highest."""
        best: dict[object, Candidate] = {}
        own = hazard_scores(self.spaces, self.query.vector, self.view.handle.embedder)
        for snapshot, held in self.spaces:
            for found in self.query.search(snapshot, held, count):
                found = found if "search" in self.layers else replace(found, score=0.0)
                best[found.item.id, found.item.text] = (
                    self._bridged(found, found.held, own) if found.held else found
                )
        for place, hit in enumerate(self.hits):
            record = hit.held.record
            score = _ALERT_SCORE + 1 / (1 + place) if hit.rank > INFO else _INFO_SCORE + hit.fit / 2
            known = best.get((record.id, record.text))
            if not known or known.score < score:
                best[record.id, record.text] = fact_candidate(
                    hit.held, "alert" if hit.rank > INFO else "bridge", score
                )
        return sorted(best.values(), key=lambda candidate: -candidate.score)

    def _bridged(self, found: Candidate, held: Held, own: Mapping[str, float]) -> Candidate:
        """`own` has the scores of the scope's own bridges, which count like the map's."""
        if "bridge" not in self.layers or not self.walk.concern.applies(held):
            return found
        score = max(self.query.bridge(held), own.get(held.record.id, 0.0))
        if score < max(found.score, _LEAST_BRIDGE):
            return found
        return replace(found, item=replace(found.item, via="bridge"), score=score)


def _profile_lines(reading: _Reading, page: Page, budget: int) -> tuple[list[Line], list[Held]]:
    """The lines within the profile's share, and the high-stakes facts that it has no room for."""
    view, lines, left_out, spent = reading.view, list[Line](), list[Held](), 0
    for held in profile((fact for _, found in reading.spaces for fact in found.facts), view):
        is_high = held.record.pinned or held.rank >= WARNING
        if not is_high and spent > budget * _LOW_STAKES_SHARE:
            break
        text = rendering.item_line(fact_candidate(held, "profile", 0), view.handle.user, view.now)
        cost = 0 if any(line.text == text for line in lines) else page.cost(f"{text}\n")
        if spent + cost <= budget * (_PROFILE_SHARE if is_high else _LOW_STAKES_SHARE):
            lines.append(Line("profile", text, held))
            spent += cost
        elif is_high:
            left_out.append(held)
        else:
            break
    return lines, left_out


def _fill(page: Page, reading: _Reading, candidates: Iterable[Candidate]) -> list[Candidate]:
    """Offers the rest of the room to bridges and search. Returns the good ones that did not fit."""
    view, skipped = reading.view, list[Candidate]()
    for candidate in candidates:
        if candidate.score < _LEAST_SEARCHED or len(skipped) >= _SKIPPED_LINES:
            break
        text = rendering.item_line(candidate, view.handle.user, view.now)
        if not page.offer(Line("other", text, candidate)):
            skipped.append(candidate)
    return skipped


def not_looked(view: View, budget: int) -> Recall:
    page = Page(budget, view.handle.count_tokens)
    page.offer(Line("note", rendering.STATUS_NOTES[view.access.status]))
    return Recall(text=page.finish(), status=view.access.status)


def ranking(view: View, text: str) -> list[Candidate]:
    """Every fact and the best passages as `recall` rates them, before the budget has a say."""
    return _Reading(view, text).ranked(100)


def recall(
    view: View, text: str, budget: int, layers: Set[Layer] = LAYERS
) -> tuple[Recall, list[str]]:
    """The result, and the ids of the facts that count as used. Benchmarks leave `layers` out."""
    reading, user = _Reading(view, text, layers=layers), view.handle.user
    page, needs_consent = Page(budget, view.handle.count_tokens), view.needs_consent()
    alert_lines = [
        (
            hit.rank,
            Line(
                "alert",
                rendering.alert_line(alert, fact_candidate(hit.held, "alert", 0), user),
                hit.held,
            ),
        )
        for alert, hit in reading.alerts
    ]
    profile_lines, left_out = (
        _profile_lines(reading, page, budget) if "profile" in layers else ([], [])
    )
    notes = rendering.consent_notes(needs_consent, view.to_repeat())
    notes += filter(None, [rendering.STATUS_NOTES.get(reading.status)])
    for line in (
        *(line for rank, line in alert_lines if rank == CRITICAL),
        *(Line("note", note) for note in notes),
        *profile_lines,
        *(line for rank, line in alert_lines if rank < CRITICAL),
    ):
        page.offer(line)
    ranked, llm_use = reading.ranked(budget // _TOKENS_A_LINE + _SKIPPED_LINES), None
    if view.handle.llm:  # Imported only then, since pydantic is slow to load.
        from graphmem.reading.judging import judge

        ranked, llm_use = judge(view.handle.llm, view, text, ranked, reading.walk.concern)
    placed = _placed(page)
    ranked = without_repeats([_under(c, placed.get(c.item.id)) for c in ranked])
    shown = {(c.message, c.item.text) for c in ranked if c.item.id in placed}
    rest = (c for c in ranked if c.item.id not in placed and (c.message, c.item.text) not in shown)
    skipped = _fill(
        page, reading, (_under(c, "bridge") if c.item.via == "alert" else c for c in rest)
    )
    text, placed = page.finish(), _placed(page)
    filled = {
        (line.key.item.id, line.key.item.text): line.key
        for line in page.lines
        if isinstance(line.key, Candidate)
    }
    printed = [
        filled.get((c.item.id, c.item.text), c)
        for c in ranked
        if c.item.id in placed or (c.item.id, c.item.text) in filled
    ]
    wanted = [
        *(fact_candidate(hit.held, "alert", 0).item for _, hit in reading.alerts),
        *(
            fact_candidate(held, "profile", 0).item
            for held in (*(cast(Held, line.key) for line in profile_lines), *left_out)
        ),
        *(candidate.item for candidate in skipped if candidate.score >= USED_FROM),
    ]
    there = {(c.item.id, c.item.text) for c in printed}
    omitted = {
        (item.id, item.text): item for item in reversed(wanted) if (item.id, item.text) not in there
    }
    in_profile = [cast(Held, line.key) for line in page.lines if line.section == "profile"]
    result = Recall(
        text=text,
        alerts=[alert for alert, _ in reading.alerts],
        items=[candidate.item for candidate in printed],
        profile=[present(held.record, held.ledger, view.handle, view.now) for held in in_profile],
        omitted=list(reversed(omitted.values())),
        needs_consent=needs_consent,
        status=reading.status,
        llm=llm_use,
    )
    return result, [c.item.id for c in printed if c.held and c.held.holds and c.score >= USED_FROM]


def _placed(page: Page) -> dict[str, str]:
    """By id, the section of each fact that is printed under an alert or in the profile."""
    lines = sorted(page.lines, key=lambda line: line.section == "alert")
    return {line.key.record.id: line.section for line in lines if isinstance(line.key, Held)}


def _under(candidate: Candidate, via: str | None) -> Candidate:
    return replace(candidate, item=replace(candidate.item, via=via)) if via else candidate  # type: ignore[arg-type]


def check(view: View, text: str) -> Check:
    reading = _Reading(view, text, is_draft=True)
    return Check([alert for alert, _ in reading.alerts], view.needs_consent(), reading.status)


def search(view: View, text: str, count: int) -> list[Item]:
    query = Query(text, view.handle.atlas)
    found = (c for snapshot, held in holdings(view) for c in query.search(snapshot, held, count))
    ranked = sorted((c for c in found if c.score >= _LEAST_FOUND), key=lambda c: -c.score)
    return [candidate.item for candidate in without_repeats(ranked)[:count]]
