"""The ways to erase: a fact, a message, a conversation, earlier versions, or everything."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from graphmem.errors import NotFoundError
from graphmem.lifecycle.eraser import Eraser, bury
from graphmem.model import Erasure, Remnant
from graphmem.state import waiting
from graphmem.state.access import DISMISSED
from graphmem.state.change import changing
from graphmem.state.handle import Handle
from graphmem.state.presenting import present
from graphmem.state.snapshot import snapshot
from graphmem.state.view import View
from graphmem.store import schema
from graphmem.store.database import Database
from graphmem.store.scope import SpaceKey
from graphmem.store.space import Space
from graphmem.writing.replay import RETRY_WINDOW
from graphmem.writing.storing import remove_messages

Plan = Callable[[Eraser, Space], None]

_ALWAYS = (
    Remnant("The log of who did what and when, and tombstones. They hold no words.", "for good"),
    Remnant(
        "Exports and backups made earlier, and what an agent was already told.",
        "until their holder deletes them",
    ),
)
_UNSCRUBBED = Remnant(
    "The erased words, in the store's files: another connection is reading an older state.",
    "until it finishes, and then the next erasure, sleep() or last close()",
)


def scrubbed(database: Database, erasure: Erasure) -> Erasure:
    complete = erasure.dry_run or database.scrub()
    stays = dict.fromkeys([*erasure.stays, *[_UNSCRUBBED] * (not complete), *_ALWAYS])
    return replace(erasure, stays=list(stays), complete=complete)


def carry_out(
    handle: Handle,
    key: SpaceKey,
    plan: Plan,
    action: str,
    *,
    dry_run: bool = False,
    strict: bool = True,
) -> Erasure:
    """A preview runs the same plan as the erasure, on a copy."""
    now = handle.now()
    if dry_run:
        with handle.database.read(key) as space:
            before = snapshot(handle.database, space)
            plan(
                eraser := Eraser(before.ledger.copy(), before.index, handle.user, handle.atlas),
                space,
            )
    else:
        with changing(handle.database, key, handle.user, now) as change:
            before = change.before
            plan(
                eraser := Eraser(change.ledger, before.index, handle.user, handle.atlas),
                change.space,
            )
            eraser.commit(change, now + RETRY_WINDOW * strict)
            targets = [*(fact.id for fact in eraser.erased), *eraser.removed]
            change.log(action, targets, trimmed=[message.id for message in eraser.trimmed])
        cut = {
            m.id for m in eraser.trimmed if (old := before.index.get(m.id)) and old.text != m.text
        }
        waiting.discard(handle.database, key, handle.user, {*eraser.removed, *cut})
    return Erasure(
        facts=[present(fact, before.ledger, handle, now) for fact in eraser.erased],
        messages=eraser.removed,
        trimmed=[message.id for message in eraser.trimmed],
        stays=[remnant for remnant in eraser.stays if remnant.id not in eraser.removed],
        dry_run=dry_run,
    )


def erase_facts(eraser: Eraser, space: Space, ids: list[str]) -> None:
    def earlier_words(id: str) -> list[str]:
        return [row["text"] for row in space.rows(schema.versions, schema.versions.c.fact == id)]

    eraser.erase_facts((id for id in ids if id in eraser.ledger.facts), earlier_words)


def delete(view: View, id: str, *, dry_run: bool) -> Erasure:
    handle = view.handle
    for key in view.snapshots:
        for entry in view.waiting(key):
            if facts := [fact for fact in entry.facts if fact.id == id]:
                # A fact that waits for consent goes with the withheld words of its message.
                done = carry_out(
                    handle,
                    view.locate(entry.id, to_change=True).key,
                    _unmark(entry.id),
                    "delete",
                    dry_run=dry_run,
                )
                shown = [
                    present(fact, waiting.as_ledger([entry]), handle, view.now) for fact in facts
                ]
                return scrubbed(handle.database, replace(done, facts=shown))

    def plan(eraser: Eraser, space: Space) -> None:
        erase_facts(
            eraser, space, [id, *(source.fact for source in eraser.sources_by_message()[id])]
        )
        eraser.drop_messages([id], keep_endings=False)

    key = view.locate(id, to_change=True).key
    return scrubbed(handle.database, carry_out(handle, key, plan, "delete", dry_run=dry_run))


def _unmark(id: str) -> Plan:
    def plan(eraser: Eraser, _: Space) -> None:
        if message := eraser.messages.get(id):
            eraser.rewrite(
                replace(message, withheld=[]), message.text.replace("[withheld]", "[removed]")
            )

    return plan


def delete_conversation(view: View, id: str, *, facts: bool, dry_run: bool) -> Erasure:
    def plan(eraser: Eraser, space: Space) -> None:
        ids = {message.id for message in eraser.messages.values() if message.conversation == id}
        if not ids:
            raise NotFoundError(f"There is no conversation {id!r:.60} in this scope.")
        drawn = {
            fact: {s.message for s in sources} for fact, sources in eraser.ledger.sources.items()
        }
        drawn = {fact: messages for fact, messages in drawn.items() if messages & ids}
        only_here = [
            f
            for f in drawn
            if facts and drawn[f] <= ids and eraser.ledger.facts[f].origin != "stated"
        ]
        eraser.drop_messages(ids, keep_endings=not facts)
        elsewhere = [f for f in eraser.own_facts() if f.id not in only_here]
        # A fact goes with its echoes, unless the user also stated the like of it elsewhere.
        alone = [
            f
            for f in only_here
            if not any(
                (o.concept
                and o.concept == eraser.ledger.facts[f].concept)
                or o.text == eraser.ledger.facts[f].text
                for o in elsewhere
            )
        ]
        eraser.drop_facts(f for f in only_here if f not in alone)
        erase_facts(eraser, space, alone)
        why = "It was also stated elsewhere." if facts else "Its facts were to be kept."
        for fact in (fact for fact in drawn if fact in eraser.ledger.facts):
            eraser.stays[
                Remnant(f"A fact from this conversation. {why}", "until you delete it", fact)
            ] = None

    done = carry_out(view.handle, view.handle.home, plan, "delete_conversation", dry_run=dry_run)
    return scrubbed(view.handle.database, done)


def redact(view: View, id: str, *, dry_run: bool) -> Erasure:
    handle, key = view.handle, view.locate(id, to_change=True).key
    if not dry_run:
        with handle.database.write(key) as space:
            count = space.delete(schema.versions, schema.versions.c.fact == id)
            space.log(view.now, handle.user, "redact", [id], versions=count)
    stays = [Remnant("The fact as it now reads.", "until you delete it", id)]
    return scrubbed(handle.database, Erasure(stays=stays, dry_run=dry_run))


def wipe(
    database: Database, key: SpaceKey, user: str, actor: str, now: datetime
) -> tuple[int, int]:
    """Takes all of one user's rows from a space, and needs no model. Returns facts and messages."""
    with changing(database, key, user, now) as change:
        ledger = change.ledger
        facts = [fact.id for fact in ledger.facts.values() if fact.author == user]
        messages = [message for message in change.before.index.messages() if message.author == user]
        for id in facts:
            ledger.remove(id)
        ledger.endings = {
            id: ending for id, ending in ledger.endings.items() if ending.author != user
        }
        remove_messages(change, ids := [message.id for message in messages])
        bury(change, {message.fingerprint: now for message in messages if message.fingerprint})
        change.space.set(DISMISSED, None, user)
        change.space.log(now, actor, "reset", facts=len(facts), messages=len(messages))
        change.rewritten = True
    waiting.discard(database, key, user, set(ids))
    return len(facts), len(messages)


def reset(view: View, *, dry_run: bool) -> Erasure:
    handle, home = view.handle, view.home
    own = (fact for fact in home.ledger.facts.values() if fact.author == handle.user)
    facts = [present(fact, home.ledger, handle, view.now) for fact in own]
    messages = [message.id for message in home.index.messages() if message.author == handle.user]
    if not dry_run:
        wipe(handle.database, handle.home, handle.user, handle.user, view.now)
    stays = [
        Remnant("The user's other spaces, and what other members wrote.", "until each is reset"),
        Remnant("Recorded consent, and a pause.", "until changed"),
    ]
    return scrubbed(handle.database, Erasure(facts, messages, stays=stays, dry_run=dry_run))
