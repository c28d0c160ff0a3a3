"""Screens the LLM's facts for consent. Their sentences are withheld as the rules' would be."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from graphmem.language.messages import Message
from graphmem.riskmap.atlas import Atlas
from graphmem.state import standing
from graphmem.state.view import View
from graphmem.store.records import FactRecord, MessageRecord
from graphmem.store.scope import SpaceKey
from graphmem.writing.advice.quotes import overlap
from graphmem.writing.drafts import Draft
from graphmem.writing.extraction.statement import Statement, Timing
from graphmem.writing.hearing import Advice, Heard
from graphmem.writing.replay import Arrival, Verdict
from graphmem.writing.screening import WITHHELD, Screen, Screened, is_needless


def after_advice(view: View, arrivals: Sequence[Arrival], heard: Sequence[Heard]) -> list[Heard]:
    home = view.handle.home
    copies = [None if a.verdict is Verdict.NEW or not a.copies else a.copies[-1] for a in arrivals]
    screen = Screen(view.access, home, view.handle.atlas)
    return [
        _as_before(one, copy, screen) if copy else one
        for one, copy in zip(screened(view, home, heard, copies), copies, strict=True)
    ]


def screened(
    view: View, key: SpaceKey, heard: Sequence[Heard], stored: Sequence[MessageRecord | None]
) -> list[Heard]:
    """A turn that is already `stored` gets back the LLM's facts that wait for consent."""
    atlas, waiting = view.handle.atlas, {entry.id: entry.facts for entry in view.waiting(key)}
    screen, found, is_echoed = Screen(view.access, key, atlas), [], False
    for one, record in zip(heard, stored, strict=True):
        one = _with_waiting(one, waiting.get(record.id, ())) if record else one
        if one.message.role == "user":
            barred = [d for d in one.screened.kept if d.categories & screen.barred]
            if is_echoed := bool(barred):
                one = replace(one, screened=_without(one.screened, barred, screen, atlas))
                screen.follow((d.statement.concept for d in barred), one.screened.barred)
            if one.advice:
                one = replace(one, screened=_needed(one.screened, atlas))
        elif is_echoed:
            echo = screen.message(Message(one.message.role, one.screened.text))
            one = replace(one, screened=replace(echo, barred=echo.barred | one.screened.barred))
        found.append(one)
    return found


def _needed(screened: Screened, atlas: Atlas) -> Screened:
    kept, held_back = (
        [draft for draft in drafts if not is_needless(draft, atlas)]
        for drafts in (screened.kept, screened.held_back)
    )
    return replace(screened, kept=kept, held_back=held_back)


def _with_waiting(heard: Heard, facts: Iterable[FactRecord]) -> Heard:
    drafts = [_as_draft(f) for f in facts if f.origin == "llm" and f.status == "current"]
    if not drafts:
        return heard
    kept = [*heard.screened.kept, *drafts]
    return replace(heard, screened=replace(heard.screened, kept=kept), advice=Advice())


def _as_draft(fact: FactRecord) -> Draft:
    said = Statement(
        subject=standing.person(fact),
        relation=fact.relation,
        concept=fact.concept,
        term=fact.term,
        text=fact.text,
        lasting=fact.lasting,
        in_passing=True,
        pinned=fact.pinned,
        origin="llm",
        timing=Timing(fact.valid_from, fact.due, fact.lapses, fact.born),
    )
    return Draft(said, frozenset({fact.category} - {""}), bridges=tuple(fact.bridges))


def _without(screened: Screened, barred: list[Draft], screen: Screen, atlas: Atlas) -> Screened:
    text, quotes = screened.text, [draft.statement.text for draft in barred]
    spans = [(at, at + len(quote)) for quote in quotes for at in _places(quote, text)]
    for sentence in reversed(atlas.lexicon.read(text)):
        start, end = sentence.words[0].start, sentence.words[-1].end
        if any(first < end and start < last for first, last in spans):
            text = text[:start] + WITHHELD + text[end:]
    categories = frozenset(c for draft in barred for c in draft.categories & screen.barred)
    # The rules' facts in the same words would put those words on the disk.
    sharing = [d for d in screened.kept if any(overlap(d.statement.text, q) for q in quotes)]
    typed = (d for d in sharing if d not in barred and d.statement.relation != "states")
    return Screened(
        text,
        [draft for draft in screened.kept if draft not in sharing],
        [*screened.held_back, *barred, *(replace(d, categories=categories) for d in typed)],
        screened.barred | categories,
    )


def _places(quote: str, text: str) -> Iterable[int]:
    at = -1
    while (at := text.find(quote, at + 1)) >= 0:
        yield at


def _as_before(heard: Heard, copy: MessageRecord, screen: Screen) -> Heard:
    """A replay does not ask the LLM, and must not store what only the LLM knew to withhold."""
    now, marked = heard.screened, frozenset(copy.withheld)
    if marked:
        is_still_barred = marked <= screen.barred or bool(marked & screen.barred - now.barred)
    else:  # Withheld for good: by policy, by a refusal, or from a shared space.
        is_still_barred = bool(screen.barred - screen.askable)
    if not is_still_barred or copy.text.count(WITHHELD) <= now.text.count(WITHHELD):
        return heard
    kept = [draft for draft in now.kept if draft.statement.text in copy.text]
    return replace(heard, screened=Screened(copy.text, kept, now.held_back, now.barred | marked))
