"""The read route: `recall`, `check` and `search`."""

from collections.abc import Iterable, Iterator, Set
from contextlib import suppress
from dataclasses import replace
from typing import cast

from graphmem.errors import AccessError, StoreError
from graphmem.language.embedder import embedding_once
from graphmem.model import Alert, Check, Item, Layer, Recall, Severity, Status
from graphmem.reading import bridging, rendering, searching
from graphmem.reading.alerts import Hit, Walk
from graphmem.reading.candidates import Candidate, fact_candidate, without_repeats
from graphmem.reading.hazards import hazard_bridges
from graphmem.reading.holdings import Held, holdings, is_warm
from graphmem.reading.packing import SKIPPED_LINES, Line, Page
from graphmem.reading.profile import claimants, profile
from graphmem.reading.query import read_query
from graphmem.reading.request import read_request
from graphmem.riskmap.types import SEVERITIES
from graphmem.state.presenting import present
from graphmem.state.standing import CRITICAL, INFO
from graphmem.state.view import View, look

LAYERS: frozenset[Layer] = frozenset({"alert", "profile", "bridge", "search"})
# Scores, on the scale of `Candidate`.
_ALERT_SCORE, _INFO_SCORE = 2.0, 0.85
_LEAST_FOUND, _LEAST_SEARCHED = 0.12, 0.25
_TOKENS_A_LINE = 20  # Few lines take less, which bounds how many are worth ranking.


class _Reading:
    """The layers' work on one request."""

    def __init__(
        self, view: View, text: str, *, is_draft: bool = False, layers: Set[Layer] = LAYERS
    ) -> None:
        self.view, self.layers, atlas = view, layers, view.handle.atlas
        self.spaces = holdings(view)
        people = {person for _, held in self.spaces for person in held.people}
        with embedding_once():
            self.request = read_request(text, atlas, people, is_draft=is_draft)
            self.query = read_query(text, atlas.embedder, view.now)
            self.walk = Walk(self.request, self.query.vector, atlas, view.now)
            facts = [held for _, held in self.spaces if "alert" in layers]
            self.hits = self.walk.hits(facts, view.access.dismissed)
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

    def _walked(self) -> Iterator[Candidate]:
        for place, hit in enumerate(self.hits):
            if hit.rank > INFO:
                score = _ALERT_SCORE + 1 / (1 + place)
                yield fact_candidate(hit.held, "alert", score, is_wanted=True)
            else:
                yield fact_candidate(hit.held, "bridge", _INFO_SCORE + hit.fit / 2, is_wanted=True)

    def _bridged(self, count: int) -> Iterator[Candidate]:
        atlas, query, concern = self.view.handle.atlas, self.query, self.walk.concern
        asked = atlas.bridges.asked(query.vector)
        for snapshot, held in self.spaces:
            yield from bridging.bridges(
                asked, held, concern, count, is_recalling=query.is_recalling
            )
            yield from hazard_bridges(snapshot, held, concern, query.vector, atlas.embedder)

    def ranked(self, count: int) -> list[Candidate]:
        """The best facts and passages, each under the layer that rates it highest."""
        found = list(self._walked())
        if "bridge" in self.layers:
            found += self._bridged(count // 2)
        for snapshot, held in self.spaces if "search" in self.layers else ():
            found += searching.search(self.query, snapshot, held, count)
        best: dict[tuple[str, str], Candidate] = {}
        for candidate in sorted(found, key=lambda candidate: -candidate.score):
            first = best.setdefault(key := (candidate.item.id, candidate.item.text), candidate)
            if candidate.is_wanted and not first.is_wanted:
                best[key] = replace(first, is_wanted=True)
        return list(best.values())


def _fill(page: Page, reading: _Reading, candidates: Iterable[Candidate]) -> list[Candidate]:
    """Offers the rest of the room to bridges and search. Returns the good ones that did not fit."""
    view, skipped = reading.view, list[Candidate]()
    least = _LEAST_FOUND if reading.query.is_recalling else _LEAST_SEARCHED
    for candidate in candidates:
        if candidate.score < least or len(skipped) >= SKIPPED_LINES:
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
    """The best facts and passages as `recall` rates them, before the budget has a say."""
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
    spaces = [held for _, held in reading.spaces if "profile" in layers]
    profile_lines, left_out = profile(spaces, view, page)
    notes = rendering.consent_notes(needs_consent, view.to_repeat())
    notes += filter(None, [rendering.STATUS_NOTES.get(reading.status)])
    for line in (
        *(line for rank, line in alert_lines if rank == CRITICAL),
        *(Line("note", note) for note in notes),
        *profile_lines,
        *(line for rank, line in alert_lines if rank < CRITICAL),
    ):
        page.offer(line)
    ranked, llm_use = reading.ranked(budget // _TOKENS_A_LINE + SKIPPED_LINES), None
    there = {candidate.item.id for candidate in ranked}
    unranked = (cast(Held, line.key) for line in profile_lines)
    ranked += (fact_candidate(held, "profile", 0) for held in unranked if held.item.id not in there)
    if view.handle.llm:  # Imported only then, since pydantic is slow to load.
        from graphmem.reading.judging import judge

        ranked, llm_use = judge(view.handle.llm, view, text, ranked, reading.walk.concern)
    placed = _placed(page)
    ranked = without_repeats([c.under(placed.get(c.item.id)) for c in ranked])
    shown = {(c.message, c.item.text) for c in ranked if c.item.id in placed}
    rest = (c for c in ranked if c.item.id not in placed and (c.message, c.item.text) not in shown)
    skipped = _fill(
        page, reading, (c.under("bridge") if c.item.via == "alert" else c for c in rest)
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
        *(cast(Held, line.key).item for line in profile_lines),
        *left_out,
        *(candidate.item for candidate in skipped if candidate.is_wanted),
    ]
    omitted: dict[tuple[str, str], Item] = {}
    for item in wanted:
        omitted.setdefault((item.id, item.text), item)
    for candidate in printed:
        omitted.pop((candidate.item.id, candidate.item.text), None)
    in_profile = [cast(Held, line.key) for line in page.lines if line.section == "profile"]
    result = Recall(
        text=text,
        alerts=[alert for alert, _ in reading.alerts],
        items=[candidate.item for candidate in printed],
        profile=[present(held.record, held.ledger, view.handle, view.now) for held in in_profile],
        omitted=list(omitted.values()),
        needs_consent=needs_consent,
        status=reading.status,
        llm=llm_use,
    )
    return result, [c.item.id for c in printed if c.held and c.held.holds and c.is_wanted]


def _placed(page: Page) -> dict[str, Layer]:
    """By id, the section of each fact that is printed under an alert or in the profile."""
    lines = sorted(page.lines, key=lambda line: line.section == "alert")
    return {
        line.key.record.id: cast(Layer, line.section)
        for line in lines
        if isinstance(line.key, Held)
    }


def check(view: View, text: str) -> Check:
    reading = _Reading(view, text, is_draft=True)
    return Check([alert for alert, _ in reading.alerts], view.needs_consent(), reading.status)


def search(view: View, text: str, count: int) -> list[Item]:
    query = read_query(text, view.handle.embedder, view.now)
    found = (c for space in holdings(view) for c in searching.plain_search(query, *space, count))
    ranked = sorted((c for c in found if c.score >= _LEAST_FOUND), key=lambda c: -c.score)
    return [candidate.item for candidate in without_repeats(ranked)[:count]]


def prepare(before: View) -> None:
    """After a write, so that the writer pays for it and the next recall does not."""
    with suppress(StoreError, AccessError):  # The write stands, whatever has happened since.
        for _, held in holdings(look(before.handle)) if is_warm(before) else ():
            held.prepare()
            claimants(held)
