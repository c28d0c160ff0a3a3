"""Applies the LLM's advice under the store's lock, against the facts as they are by then."""

from collections.abc import Collection, Sequence

from graphmem.riskmap.graph import RiskMap
from graphmem.state import standing
from graphmem.state.change import Change
from graphmem.store.ledger import Ledger
from graphmem.store.records import FactRecord
from graphmem.writing.advice.quotes import overlap
from graphmem.writing.drafts import Draft, Occasion
from graphmem.writing.hearing import Advice
from graphmem.writing.reconcile import Reconciler


class Settler:
    """The LLM may touch only facts that it was offered, and never ends a high-stakes one."""

    def __init__(
        self, change: Change, riskmap: RiskMap, advice: Advice, occasion: Occasion
    ) -> None:
        self._ledger, self._before = change.ledger, change.before.ledger
        self._map, self._advice, self._occasion = riskmap, advice, occasion

    def apply(self, drafts: Sequence[Draft], reconciler: Reconciler) -> None:
        """A fact of the LLM's takes the place of the rules' bare remark in the same words."""
        proposed = [draft for draft in drafts if draft.statement.origin == "llm"]
        by_rules = [draft for draft in drafts if draft.statement.origin != "llm"]
        quotes = {draft.statement.text for draft in proposed}
        remarks = [draft for draft in by_rules if _is_remark(draft, quotes)]
        reconciler.apply([draft for draft in by_rules if draft not in remarks], self._occasion)
        for draft in proposed:
            if self._is_allowed(draft):
                reconciler.apply([draft], self._occasion)
                remarks = [r for r in remarks if r.statement.text != draft.statement.text]
        reconciler.apply(remarks, self._occasion)
        for id, quote in self._advice.contradicted.items():
            self._contradict(id, quote, reconciler.learned)

    def _is_allowed(self, draft: Draft) -> bool:
        trial = self._ledger.copy()
        Reconciler(trial, self._map).apply([draft], self._occasion)
        changed = trial.changed_since(self._ledger)
        for fact in (fact for fact in changed if fact.id in self._ledger.facts):
            old = self._ledger.facts[fact.id]
            is_out_of_reach = old.id in self._before.facts and not self._was_offered(old)
            if is_out_of_reach or (fact.status != old.status and self._is_protected(old)):
                return False
        return bool(changed)

    def _was_offered(self, fact: FactRecord) -> bool:
        """An edit since then makes it another fact."""
        before = self._before.facts.get(fact.id, fact)
        return self._advice.offered.get(fact.id) == before.text

    def _is_protected(self, fact: FactRecord) -> bool:
        stakes = standing.stakes(fact, self._map, self._occasion.now)
        return fact.pinned or stakes >= standing.WARNING

    def _words_here(self, id: str) -> str:
        """What this message says of the fact."""
        sources = self._ledger.sources.get(id, ())
        return next((s.text for s in sources if s.message == self._occasion.message), "")

    def _contradict(self, id: str, quote: str, learned: Collection[str]) -> None:
        fact, at = self._ledger.facts.get(id), self._occasion.at
        if not fact or fact.status != "current" or not self._was_offered(fact):
            return
        if fact.stated_at > at or self._words_here(id):  # The user has said it since, or again.
            return
        if self._is_protected(fact):
            self._ledger.change(id, doubted=True)
            return
        successors = (new for new in learned if overlap(self._words_here(new), quote))
        by = next(successors, self._occasion.message)
        until = max(at, fact.valid_from)
        self._ledger.change(id, status="superseded", ended_by=by, valid_until=until)


def _is_remark(draft: Draft, among: Collection[str]) -> bool:
    return draft.statement.relation == "states" and draft.statement.text in among


def without_replaced(drafts: Sequence[Draft], ledger: Ledger) -> Sequence[Draft]:
    """Leaves out remarks whose place a typed fact has taken, which a retry would find missing."""
    if all(draft.statement.relation != "states" for draft in drafts):
        return drafts
    typed = (f for f in ledger.facts.values() if f.relation != "states" and f.status == "current")
    taken = {source.text for fact in typed for source in ledger.sources.get(fact.id, ())}
    return [draft for draft in drafts if not _is_remark(draft, taken)]
