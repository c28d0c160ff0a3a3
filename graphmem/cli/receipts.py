"""Tells the user what a write did, and what it left out."""

from collections.abc import Sequence
from dataclasses import replace

from graphmem.cli import output, showing
from graphmem.cli.scope import Scope
from graphmem.model import LlmUse, Receipt

_WITHHELD = {
    "secret": "Not stored: a secret ({kind}). Secrets are never kept.",
    "consent": (
        "Not stored: what this says about {kind}, which needs consent. It will raise no alert. "
        "Run the command again with --consent {kind} to keep it. "
        "After a withdrawal, only `graphmem grant {kind}` allows it."
    ),
    "policy": "Not stored: what this says about {kind}, which the tenant's policy forbids.",
    "shared_space": "Not stored: what this says about {kind}, since this space is shared.",
    "erased": "Not stored: a message that was erased earlier.",
}


def _llm_total(uses: Sequence[LlmUse]) -> LlmUse | None:
    costs = [use.cost for use in uses if use.cost is not None]
    total = LlmUse(
        sum(use.calls for use in uses),
        sum(use.input_tokens for use in uses),
        sum(use.output_tokens for use in uses),
        sum(costs) if costs else None,
        next((use.error for use in uses if use.error), None),
    )
    return total if uses else None


def combined(receipts: Sequence[Receipt]) -> Receipt:
    """Several writes as one, without an id. Each fact is listed as the last write left it."""
    facts = {fact.id: fact for one in receipts for fact in (*one.facts, *one.ended)}.values()
    holding = [fact for fact in facts if fact.status in ("current", "unconfirmed")]
    return Receipt(
        facts=holding,
        ended=[fact for fact in facts if fact.status not in ("current", "unconfirmed")],
        withheld=list(dict.fromkeys(item for one in receipts for item in one.withheld)),
        needs_consent=sorted({category for one in receipts for category in one.needs_consent}),
        erasable=list(dict.fromkeys(id for one in receipts for id in one.erasable)),
        stored=sum(one.stored for one in receipts),
        status=next((one.status for one in receipts if one.status != "ok"), "ok"),
        llm=_llm_total([one.llm for one in receipts if one.llm]),
    )


def after_consent(before: Receipt, after: Receipt, granted: Sequence[str]) -> Receipt:
    """One receipt for a write and for the rest of it, which was kept once consent was given."""
    both = combined([before, after])
    return replace(
        both,
        id=before.id or after.id,
        stored=before.stored,
        withheld=[w for w in both.withheld if w.reason != "consent" or w.kind not in granted],
        needs_consent=[category for category in both.needs_consent if category not in granted],
    )


def caveats(receipt: Receipt) -> bool:
    """Printed with `--json` too. False if memory did not act at all."""
    for item in receipt.withheld:
        output.note(_WITHHELD[item.reason].format(kind=item.kind))
    showing.llm_use(receipt.llm)
    return showing.was_active(receipt.status, "nothing was changed")


def changes(receipt: Receipt, *, facts: str = "Learned", ended: str | None = None) -> None:
    for fact in receipt.facts:
        label = "Needs confirming" if fact.status == "unconfirmed" else facts
        output.say(f"{label}: {showing.fact_line(fact)}")
    for fact in receipt.ended:
        output.say(f"{ended or fact.status.capitalize()}: {showing.fact_line(fact)}")
    for id in receipt.erasable:
        output.say(f"To erase its words too: graphmem delete {id}")


def report(
    scope: Scope,
    receipt: Receipt,
    summary: str = "",
    *,
    facts: str = "Learned",
    ended: str | None = None,
) -> None:
    was_active = caveats(receipt)
    if scope.as_json:
        output.print_json(receipt)
    elif was_active and not (summary or receipt.facts or receipt.ended):
        output.say("Nothing changed.")
    elif was_active:
        if summary:
            output.say(summary)
        changes(receipt, facts=facts, ended=ended)
        if receipt.id:
            output.say(f"To take it back: graphmem undo {receipt.id}", "dim")
