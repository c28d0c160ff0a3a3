"""How a fact stands at a given time: whether it holds, what is at stake, how vivid it is.

All of this is worked out when it is needed, so nothing depends on `sleep()` having run.
"""

import math
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import NamedTuple, cast

from graphmem.language.people import Circle, Person
from graphmem.model import FactStatus
from graphmem.riskmap.graph import RiskMap, implied_risk
from graphmem.store.records import Claim, FactRecord

NO_RISK, INFO, WARNING, CRITICAL = range(4)
FADED, LAPSED = "faded", "lapsed"  # The two ways in which a fact expires.
# Unused, an episode falls below this in about 8 days, and a lasting fact in about 100.
RETIRE_BELOW = 0.1
_IMPORTANCE = {"episode": 0.6, "lasting": 1.0}


class Use(NamedTuple):
    times: int
    last: datetime


def person(claim: Claim) -> Person:
    return Person(cast(Circle, claim.circle), claim.role, claim.name)


def status(fact: FactRecord, now: datetime) -> FactStatus:
    if fact.status != "current":
        return cast(FactStatus, fact.status)
    if fact.lapses and fact.lapses <= now:
        return "expired"
    is_overdue = fact.due is not None and fact.due < now and fact.lasting
    return "unconfirmed" if fact.doubted or is_overdue else "current"


def holds(fact: FactRecord, now: datetime) -> bool:
    return fact.status == "current" and not (fact.lapses and fact.lapses <= now)


def concept(fact: FactRecord, riskmap: RiskMap, now: datetime) -> str:
    """The concept today: children grow. Empty if this map does not have it."""
    stated = riskmap.concepts.get(fact.concept)
    if fact.born and stated and stated.ages and now - fact.born >= stated.ages[1]:
        return riskmap.stage_of_life(now - fact.born) or ""
    return fact.concept if stated else ""


def stakes(fact: FactRecord, riskmap: RiskMap, now: datetime) -> int:
    """The severity of the worst risk that the fact carries."""
    linked = concept(fact, riskmap, now)
    if linked:
        rank = riskmap.worst(fact.relation, linked)
    else:
        implied = implied_risk(fact.relation, fact.term, fact.term)
        rank = implied.rank if implied else NO_RISK
    # An illness that the map lacks, or whose pack is not loaded, must not fade for that reason.
    beyond_the_map = (
        not linked and fact.lasting and (fact.category or fact.concept) and not fact.born
    )
    return max(rank, WARNING) if beyond_the_map or fact.bridges else rank


def last_active(fact: FactRecord, use: Use | None) -> datetime:
    return max(filter(None, (fact.stated_at, fact.due, use and use.last)))


def salience(
    fact: FactRecord, rank: int, use: Use | None, now: datetime, half_lives: Mapping[str, timedelta]
) -> float:
    """Importance, times reinforcement by use, times decay."""
    kind = "lasting" if fact.lasting else "episode"
    reinforcement = 1 + math.log1p(use.times if use else 0)
    idle = max(now - last_active(fact, use), timedelta(0))
    decay = 1.0 if fact.pinned or rank >= WARNING else 0.5 ** (idle / half_lives[kind])
    return float(_IMPORTANCE[kind] * reinforcement * decay)
