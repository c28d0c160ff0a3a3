"""What is known of a user before a turn is read. It is kept with the snapshot between calls."""

from typing import NamedTuple

from graphmem.language.people import Person
from graphmem.riskmap.atlas import Atlas
from graphmem.riskmap.lexicon import Readings
from graphmem.state import standing
from graphmem.state.snapshot import Snapshot
from graphmem.writing.extraction.revisions import Known
from graphmem.writing.extraction.statement import Statement

_LAST_TURN = 600  # Characters: as many as extraction looks back at.


class Background(NamedTuple):
    """Threads share it, so whoever would change a part copies it first."""

    people: tuple[Person, ...]
    pets: frozenset[str]
    known: Known


def background(snapshot: Snapshot, user: str, atlas: Atlas) -> Background:
    key = "background", user, atlas.digest
    if key not in snapshot.derived:
        own = [fact for fact in snapshot.ledger.facts.values() if fact.author == user]
        current = [fact for fact in own if fact.concept and fact.status == "current"]
        claims = [(f.circle, f.role, f.name, f.relation, f.concept, f.term) for f in current]
        # From one add to the next, facts are mostly only added.
        earlier, known = snapshot.memo.get(key, ([], None))
        if known is None or claims[: len(earlier)] != earlier:
            earlier, known = [], Known((), atlas.map)
        known = known.copy()
        for fact in current[len(earlier) :]:
            known.add(
                Statement(
                    subject=standing.person(fact),
                    relation=fact.relation,
                    concept=fact.concept,
                    term=fact.term,
                )
            )
        snapshot.memo[key] = claims, known
        snapshot.derived[key] = Background(
            tuple({standing.person(fact): None for fact in own if fact.circle != "self"}),
            frozenset(name for fact in own if fact.relation == "keeps" for name in fact.names),
            known,
        )
    found: Background = snapshot.derived[key]
    return found


def last_readings(snapshot: Snapshot, atlas: Atlas) -> Readings:
    return dict(snapshot.memo.get(("readings", atlas.digest), {}))


def keep_readings(snapshot: Snapshot, atlas: Atlas, readings: Readings, stored: str) -> None:
    """The next add reads this turn again, for its pronouns. Only words that were stored stay."""
    end = stored[-_LAST_TURN:]
    snapshot.memo["readings", atlas.digest] = {k: v for k, v in readings.items() if k[0] in end}
