"""The facts that are shown whatever the request, in the order of their stakes."""

from collections.abc import Iterable

from graphmem.reading.holdings import Held
from graphmem.state.presenting import profile_reason
from graphmem.state.view import View

_TYPED = (
    0.6  # A typed fact, such as a home town, counts as much as this resemblance to a condition.
)


def _stakes(held: Held) -> tuple[bool, int, bool, float]:
    resemblance = max((cosine for _, cosine in held.resembles), default=0.0)
    weight = max(resemblance, _TYPED * (held.record.relation != "states"))
    return held.record.pinned, held.rank, held.subject.circle == "self", weight


def profile(facts: Iterable[Held], view: View) -> list[Held]:
    """Neither recency nor use counts, so the order holds from one request to the next."""
    eligible = (h for h in facts if profile_reason(h.record, h.rank, view.handle.user, view.now))
    return sorted(sorted(eligible, key=lambda held: held.record.text), key=_stakes, reverse=True)
