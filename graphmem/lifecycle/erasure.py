"""The ways to erase: a fact, a message, a conversation, earlier versions, or everything."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from graphmem.errors import AccessError, NotFoundError, StoreError
from graphmem.language.secrets import REMOVED
from graphmem.lifecycle import cutting
from graphmem.lifecycle.eraser import Eraser
from graphmem.lifecycle.traces import Traces
from graphmem.model import Erasure, Remnant
from graphmem.state import waiting
from graphmem.state.access import DISMISSED
from graphmem.state.change import changing
from graphmem.state.handle import Handle
from graphmem.state.presenting import present
from graphmem.state.snapshot import snapshot
from graphmem.state.view import View, look
from graphmem.store import schema
from graphmem.store.database import Database
from graphmem.store.records import FactRecord
from graphmem.store.scope import SpaceKey
from graphmem.writing.replay import RETRY_WINDOW, bury
from graphmem.writing.storing import remove_messages

Plan = Callable[[Eraser], None]

_ALWAYS = (
    Remnant("The log of who did what and when, and tombstones. They hold no words.", "for good"),
    Remnant(
        "Exports and backups made earlier, and what an agent was already told.",
        "until their holder deletes them",
    ),
)
_UNSCRUBBED = Remnant(
    "The erased words, in the store's files: another connection is reading an older state or "
    "keeps them locked, or the disk has no room to rebuild them.",
    "until that is over, and then the next erasure or sleep()",
)


def scrubbed(database: Database, erasure: Erasure) -> Erasure:
    complete = erasure.dry_run or database.scrub()
    always = *database.backend.remnants, *_ALWAYS
    stays = dict.fromkeys([*erasure.stays, *[_UNSCRUBBED] * (not complete), *always])
    return replace(erasure, stays=list(stays), complete=complete)


def carry_out(
    handle: Handle, key: SpaceKey, plan: Plan, action: str, *, dry_run: bool, strict: bool = True
) -> Erasure:
    """A preview runs the same plan as the erasure, on a copy."""
    now, user, atlas = handle.now(), handle.user, handle.atlas
    if dry_run:
        with handle.database.read(key) as space:
            before = snapshot(handle.database, space)
            plan(eraser := Eraser(space, before.ledger.copy(), before.index, user, atlas))
    else:
        with changing(handle.database, key, user, now) as change:
            before = change.before
            plan(eraser := Eraser(change.space, change.ledger, before.index, user, atlas))
            eraser.commit(change, now + RETRY_WINDOW * strict)
            targets = [*(fact.id for fact in eraser.erased), *eraser.removed]
            change.log(action, targets, trimmed=[message.id for message in eraser.trimmed])
    removed = set(eraser.removed)
    return Erasure(
        facts=[
            present(before.ledger.facts[f.id], before.ledger, handle, now) for f in eraser.erased
        ],
        messages=eraser.removed,
        trimmed=[message.id for message in eraser.trimmed],
        stays=[remnant for remnant in eraser.stays if remnant.id not in removed],
        dry_run=dry_run,
    )


def _finished(handle: Handle, done: Erasure) -> Erasure:
    with suppress(StoreError, AccessError):  # The erasure stands, whatever has happened since.
        look(handle)  # Lets go of the erased words that were waiting for consent in this process.
    return scrubbed(handle.database, done)


def delete(view: View, id: str, *, dry_run: bool) -> Erasure:
    for entry in (entry for key in view.snapshots for entry in view.waiting(key)):
        for fact in (fact for fact in entry.facts if fact.id == id):
            return _delete_waiting(view, entry, fact, dry_run=dry_run)

    def plan(eraser: Eraser) -> None:
        drawn = (source.fact for source in eraser.sources_by_message()[id])
        cutting.erase_facts(eraser, [id, *drawn])
        eraser.drop_messages([id], keep_endings=False)
        for reply in sorted(cutting.replies(eraser.before.values(), [id])):
            eraser.leave("A reply to the message.", reply)

    key = view.locate(id, to_change=True).key
    return _finished(view.handle, carry_out(view.handle, key, plan, "delete", dry_run=dry_run))


def _delete_waiting(
    view: View, entry: waiting.Waiting, fact: FactRecord, *, dry_run: bool
) -> Erasure:
    """The other facts of its message go on waiting, without its words."""
    handle, key = view.handle, view.locate(entry.id, to_change=True).key
    left: dict[str, waiting.Waiting] = {}

    def plan(eraser: Eraser) -> None:
        for other in view.waiting(key):
            gone = {f.id for f in other.facts if f is fact or cutting.repeats(f, fact)}
            if not gone or not (message := eraser.messages.get(other.id)):
                continue
            rest = [f for f in other.facts if f.id not in gone]
            traces = Traces(fact, [fact.text], [*eraser.own_facts(), *rest], eraser.atlas)
            cutting.cut_traces(eraser, traces, [other.id])
            marked = replace(eraser.messages[message.id], withheld=message.withheld if rest else [])
            eraser.rewrite(marked, marked.text.replace(waiting.WITHHELD, REMOVED))
            trimmed = tuple(replace(f, text=cutting.trim(f.text, traces)) for f in rest)
            left[other.id] = replace(other, facts=trimmed)

    done = carry_out(handle, key, plan, "delete", dry_run=dry_run)
    if not dry_run:
        waiting.admit(handle.database, key, handle.user, left.values())
    shown = present(fact, waiting.as_ledger([entry]), handle, view.now)
    return _finished(handle, replace(done, facts=[shown]))


def _are_alike(one: FactRecord, other: FactRecord) -> bool:
    return one.text == other.text or (bool(one.concept) and one.concept == other.concept)


def delete_conversation(view: View, id: str, *, facts: bool, dry_run: bool) -> Erasure:
    def plan(eraser: Eraser) -> None:
        ledger = eraser.ledger
        ids = {message.id for message in eraser.messages.values() if message.conversation == id}
        if not ids:
            raise NotFoundError(f"There is no conversation {id!r:.60} in this scope.")
        said_in = {
            f.id: {s.message for s in ledger.sources.get(f.id, ())} for f in eraser.own_facts()
        }
        drawn = [fact for fact in eraser.own_facts() if said_in[fact.id] & ids]
        only_here = {
            f.id: f for f in drawn if facts and said_in[f.id] <= ids and f.origin != "stated"
        }
        eraser.drop_messages(ids, keep_endings=not facts)
        # A fact goes with its echoes, unless the user also stated the like of it elsewhere.
        elsewhere = [fact for fact in eraser.own_facts() if fact.id not in only_here]
        eraser.drop_facts(
            fact.id for fact in only_here.values() if any(_are_alike(fact, o) for o in elsewhere)
        )
        cutting.erase_facts(eraser, only_here)
        why = "It was also stated elsewhere." if facts else "Its facts were to be kept."
        for fact in (fact for fact in drawn if fact.id in ledger.facts):
            eraser.leave(f"A fact from this conversation. {why}", fact.id)

    handle = view.handle
    done = carry_out(handle, handle.home, plan, "delete_conversation", dry_run=dry_run)
    return _finished(handle, done)


def redact(view: View, id: str, *, dry_run: bool) -> Erasure:
    handle, found = view.handle, view.locate(id, to_change=True)
    if id not in found.ledger.facts:
        raise NotFoundError(f"{id} is a message, and only facts have earlier versions.")
    if not dry_run:
        with changing(handle.database, found.key, handle.user, view.now) as change:
            count = change.space.delete(schema.versions, schema.versions.c.fact == id)
            change.log("redact", [id], versions=count)
            change.note_erasure()
    stays = [Remnant("The fact as it now reads.", "until you delete it", id)]
    return scrubbed(handle.database, Erasure(stays=stays, dry_run=dry_run))


def wipe(database: Database, key: SpaceKey, user: str, now: datetime, by: str = "") -> None:
    """Takes all of one user's rows from a space, and needs no model. `by` is an administrator."""
    with changing(database, key, user, now) as change:
        ledger = change.ledger
        facts = [fact.id for fact in ledger.facts.values() if fact.author == user]
        messages = {m.id: m for m in change.before.index.messages() if m.author == user}
        for id in facts:
            ledger.remove(id)
        ledger.endings = {id: e for id, e in ledger.endings.items() if e.author != user}
        remove_messages(change, list(messages))
        bury(change.space, user, {message.fingerprint: now for message in messages.values()})
        change.space.set(DISMISSED, None, user)
        action = "erase_user" if by else "reset"
        change.space.log(now, by or user, action, facts=len(facts), messages=len(messages))
        change.note_erasure()
    waiting.discard(database, key, user, messages)


def reset(view: View, *, dry_run: bool) -> Erasure:
    handle, home = view.handle, view.home
    own = (fact for fact in home.ledger.facts.values() if fact.author == handle.user)
    facts = [present(fact, home.ledger, handle, view.now) for fact in own]
    messages = [message.id for message in home.index.messages() if message.author == handle.user]
    if not dry_run:
        wipe(handle.database, handle.home, handle.user, view.now)
    stays = [
        Remnant("The user's other spaces, and what other members wrote.", "until each is reset"),
        Remnant("Recorded consent, and a pause.", "until changed"),
    ]
    return scrubbed(handle.database, Erasure(facts, messages, stays=stays, dry_run=dry_run))
