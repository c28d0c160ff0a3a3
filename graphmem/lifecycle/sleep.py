"""`sleep()`: merges duplicates, settles contradictions and retires what has faded.

It is one transaction and decides from the stored state alone, so it can be repeated or cut off.
"""

import re
from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from itertools import combinations

from graphmem.language.cues import cues
from graphmem.language.passages import keywords
from graphmem.language.words import sentences
from graphmem.model import Receipt
from graphmem.riskmap.graph import RiskMap
from graphmem.state import standing
from graphmem.state.change import Change, changing
from graphmem.state.presenting import read_uses
from graphmem.state.view import View
from graphmem.store.ledger import Ledger
from graphmem.store.records import FactRecord
from graphmem.writing import likeness
from graphmem.writing.receipts import receipt


def _current(change: Change) -> list[FactRecord]:
    own = (fact for fact in change.ledger.facts.values() if fact.author == change.user)
    return sorted((fact for fact in own if fact.status == "current"), key=lambda f: f.stated_at)


def _gist(fact: FactRecord) -> object:
    """Remarks are duplicates when only word order, fillers and endings differ."""
    if fact.relation != "states":
        return min(fact.relation, likeness.OPPOSITES.get(fact.relation, fact.relation))
    words = [word for sentence in sentences(fact.text) for word in sentence]
    fillers = {word.norm for word in words if word.norm in cues("grammar.adverbs")}
    kept = re.sub(r"\w+", lambda word: "" if word[0].lower() in fillers else word[0], fact.text)
    day = None if fact.lasting else fact.stated_at.date()
    return frozenset(keywords(kept)), cues("stance.negation").within(words), day


def _pairs(change: Change) -> list[tuple[str, str]]:
    groups: dict[object, list[str]] = defaultdict(list)
    for fact in _current(change):
        groups[_gist(fact)].append(fact.id)
    return [pair for ids in groups.values() for pair in combinations(ids, 2)]


def _merge(ledger: Ledger, fact: FactRecord, into: FactRecord, now: datetime) -> None:
    for source in ledger.sources.get(fact.id, ()):
        ledger.add_source(replace(source, fact=into.id))
    ledger.change(fact.id, status="merged", ended_by=into.id, valid_until=now)
    ledger.change(
        into.id,
        pinned=into.pinned or fact.pinned,
        names=list(dict.fromkeys([*into.names, *fact.names])),
        count=max(into.count, fact.count),
        valid_from=min(into.valid_from, fact.valid_from),
        stated_at=max(into.stated_at, fact.stated_at),
    )


def _settle(
    ledger: Ledger, old: FactRecord, new: FactRecord, riskmap: RiskMap, now: datetime
) -> None:
    if old.relation == "states":
        if likeness.same_subject(old, new):
            _merge(ledger, new, old, now)
    elif likeness.restates(old, new, riskmap, in_passing=False):
        _merge(ledger, old, new, now)
    elif likeness.restates(new, old, riskmap, in_passing=False):
        _merge(ledger, new, old, now)
    elif likeness.replaces(new, old, riskmap):
        if old.pinned or standing.stakes(old, riskmap, now) >= standing.WARNING:
            if old.stated_at < new.stated_at and not old.doubted:
                ledger.change(old.id, doubted=True)
        else:
            ledger.change(old.id, status="superseded", ended_by=new.id, valid_until=new.stated_at)


def _retire(view: View, change: Change) -> None:
    facts, now = _current(change), view.now
    uses = read_uses(change.space, (fact.id for fact in facts))
    for fact in facts:
        rank = standing.stakes(fact, view.handle.atlas.map, now)
        vivid = standing.salience(fact, rank, uses.get(fact.id), now, view.handle.half_lives)
        if not standing.holds(fact, now):
            change.ledger.change(
                fact.id,
                status="expired",
                ended_by=standing.LAPSED,
                valid_until=fact.due or fact.lapses,
            )
        elif vivid < standing.RETIRE_BELOW:
            change.ledger.change(
                fact.id, status="expired", ended_by=standing.FADED, valid_until=now
            )


def sleep(view: View) -> Receipt:
    handle = view.handle
    if view.access.status != "ok":
        return Receipt(status=view.access.status)
    with changing(handle.database, handle.home, handle.user, view.now) as change:
        ledger = change.ledger
        for pair in _pairs(change):
            old, new = (ledger.facts[id] for id in pair)
            if standing.holds(old, view.now) and standing.holds(new, view.now):
                _settle(ledger, old, new, handle.atlas.map, view.now)
        _retire(view, change)
        done = receipt(handle, change, "sleep") if change.changed() else Receipt()
    handle.database.scrub()
    return done
