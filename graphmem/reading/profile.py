"""The facts that are shown whatever the request, in the order of their stakes."""

import heapq
from collections.abc import Sequence
from typing import NamedTuple, cast

from graphmem.model import Item
from graphmem.reading import rendering
from graphmem.reading.candidates import fact_candidate
from graphmem.reading.holdings import Held, Holdings
from graphmem.reading.packing import SKIPPED_LINES, Line, Page
from graphmem.state.standing import WARNING
from graphmem.state.view import View

_SHARE = 0.4
# Facts that can raise no alert fill the profile only this far. A larger budget is for search.
_LOW_STAKES_SHARE, _LOW_STAKES_TOKENS = 0.2, 200
_TYPED = 0.5  # A typed fact, such as a home town, is at least this much of a circumstance.


class Profile(NamedTuple):
    lines: list[Line]
    left_out: list[Item]  # Of high stakes.


def _stakes(held: Held) -> tuple[bool, int, bool, float, str]:
    is_typed = held.record.relation not in ("states", "likes")
    weight = max(held.circumstance, _TYPED) if is_typed else held.circumstance
    is_own = held.subject.circle == "self"
    return not held.record.pinned, -held.rank, not is_own, -round(weight, 3), held.record.text


def claimants(space: Holdings) -> list[Held]:
    if "claimants" not in space.derived:
        space.derived["claimants"] = sorted((h for h in space.facts if h.in_profile), key=_stakes)
    return cast(list[Held], space.derived["claimants"])


def profile(spaces: Sequence[Holdings], view: View, page: Page) -> Profile:
    """Neither recency nor use counts, so it holds from one request to the next."""
    facts = heapq.merge(*map(claimants, spaces), key=_stakes)
    found, spent, printed = Profile([], []), 0, set[str]()
    low_share = min(page.budget * _LOW_STAKES_SHARE, _LOW_STAKES_TOKENS)
    for held in facts:
        is_high = held.record.pinned or held.rank >= WARNING
        if len(found.left_out) < SKIPPED_LINES:
            text = rendering.item_line(
                fact_candidate(held, "profile", 0), view.handle.user, view.now
            )
            cost = 0 if text in printed else page.cost(f"{text}\n")
            if spent + cost <= (page.budget * _SHARE if is_high else low_share):
                found.lines.append(Line("profile", text, held))
                printed.add(text)
                spent += cost
                continue
        if not is_high:
            break
        found.left_out.append(held.item)
    return found
