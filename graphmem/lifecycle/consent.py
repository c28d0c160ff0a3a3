"""Recording consent, taking it back, and pausing."""

import json
from dataclasses import replace

from graphmem.errors import AccessError
from graphmem.lifecycle import erasure
from graphmem.lifecycle.eraser import Eraser
from graphmem.model import Erasure, Receipt
from graphmem.riskmap.atlas import Atlas
from graphmem.state import standing, waiting
from graphmem.state.access import CONSENT, PAUSED, read_policy
from graphmem.state.handle import Handle
from graphmem.state.view import look
from graphmem.store import schema
from graphmem.store.records import Claim
from graphmem.store.space import Space
from graphmem.writing import screening
from graphmem.writing.extraction.statement import Statement
from graphmem.writing.route import keep_waiting
from graphmem.writing.sensitivity import categories as categories_of


def _record(handle: Handle, categories: frozenset[str], *, given: bool) -> None:
    with handle.database.write(handle.personal) as space:
        refused = categories - {*read_policy(space).categories}
        if given and refused == categories:
            raise AccessError(
                f"The tenant's policy does not allow storing: {', '.join(sorted(refused))}."
            )
        recorded = space.settings(handle.user).get(CONSENT, {})
        space.set(
            CONSENT,
            recorded | dict.fromkeys(categories - (refused if given else set()), given),
            handle.user,
        )
        space.log(
            handle.now(),
            handle.user,
            "grant" if given else "withdraw",
            categories=sorted(categories),
        )


def grant(handle: Handle, categories: frozenset[str]) -> Receipt:
    _record(handle, categories, given=True)
    view = look(handle)
    kept = keep_waiting(view, handle.home)
    return replace(
        kept, id=None, needs_consent=look(handle).needs_consent(), status=view.access.status
    )


def claim_categories(claim: Claim, text: str, atlas: Atlas) -> frozenset[str]:
    concept = claim.concept if claim.concept in atlas.map.concepts else ""
    said = Statement(
        subject=standing.person(claim), relation=claim.relation, concept=concept, text=text
    )
    return screening.draft(said, atlas).categories


def withdraw(handle: Handle, categories: frozenset[str], *, dry_run: bool) -> Erasure:
    """Consent is the user's, so this reaches every space in which they have written."""
    atlas, database = handle.atlas, handle.database

    def reveals(text: str, role: str = "user") -> bool:
        return not categories.isdisjoint(screening.categories_of_text(text, atlas, role))

    def plain(metadata: dict[str, object]) -> dict[str, object]:
        record = {
            key: json.dumps({key: value}, ensure_ascii=False) for key, value in metadata.items()
        }
        return {
            k: v for k, v in metadata.items() if not (reveals(record[k], "tool") or reveals(str(v)))
        }

    def plan(eraser: Eraser, space: Space) -> None:
        ledger = eraser.ledger
        chosen = [
            f.id
            for f in eraser.own_facts()
            if categories & {f.category, *claim_categories(f, f.text, atlas)}
        ]
        erasure.erase_facts(eraser, space, chosen)
        own_endings = (ending for ending in ledger.endings.values() if ending.author == handle.user)
        endings = [e for e in own_endings if categories & claim_categories(e, "", atlas)]
        ended = {(ending.message, ending.concept) for ending in endings}
        for ending in endings:
            del ledger.endings[ending.id]
        for fact in eraser.own_facts():
            sources = ledger.sources.get(fact.id, ())
            if (left := tuple(source for source in sources if not reveals(source.text))) != sources:
                ledger.sources[fact.id] = left
            if (metadata := plain(fact.metadata)) != fact.metadata:
                ledger.change(fact.id, metadata=metadata)
        for message in list(eraser.messages.values()):
            withheld = [category for category in message.withheld if category not in categories]
            eraser.messages[message.id] = replace(
                message, withheld=withheld, metadata=plain(message.metadata)
            )
        eraser.cut_sentences(
            lambda sentence, message: (
                bool(categories & categories_of(sentence, atlas, message.role))
                or any((message.id, mention.concept) in ended for mention in sentence.mentions)
            )
        )
        own = {fact.id for fact in eraser.own_facts()}
        versions = [
            row["id"]
            for row in space.rows(schema.versions)
            if row["fact"] in own and reveals(row["text"])
        ]
        space.delete_among(schema.versions.c.id, () if dry_run else versions)

    if not dry_run:
        _record(handle, categories, given=False)
    total = Erasure(dry_run=dry_run)
    for key in (
        *database.spaces(handle.home.tenant, handle.user),
        *database.spaces(handle.home.tenant, ""),
    ):
        with database.read(key) as space:
            has_rows = any(
                space.count(table, table.c.author == handle.user)
                for table in (schema.messages, schema.facts)
            )
        if has_rows:
            done = erasure.carry_out(
                handle, key, plan, "erase_category", dry_run=dry_run, strict=False
            )
            total.facts.extend(done.facts)
            total.messages.extend(done.messages)
            total.trimmed.extend(done.trimmed)
            total.stays.extend(done.stays)
        entries = waiting.entries(database, key, handle.user, handle.now()) if not dry_run else ()
        waiting.discard(
            database,
            key,
            handle.user,
            {entry.id for entry in entries if entry.categories & categories},
        )
    return erasure.scrubbed(database, total)


def set_paused(handle: Handle, paused: bool) -> None:
    with handle.database.write(handle.home) as space:
        space.set(PAUSED, paused or None, handle.user)
        space.log(handle.now(), handle.user, "pause" if paused else "resume")
