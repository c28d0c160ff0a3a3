"""The write route: from messages to stored words, facts and a receipt."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import TYPE_CHECKING, Any

from graphmem.language.embedder import embedding_once
from graphmem.language.messages import Message
from graphmem.model import Receipt, Withheld
from graphmem.state import waiting
from graphmem.state.access import read_access
from graphmem.state.change import Change, changing
from graphmem.state.view import View, look
from graphmem.store import schema
from graphmem.store.records import MessageRecord, new_id
from graphmem.store.scope import SpaceKey
from graphmem.writing import background, hearing, linking
from graphmem.writing.advice import settling, withholding
from graphmem.writing.drafts import Occasion
from graphmem.writing.extraction.statement import Stance, Statement
from graphmem.writing.hearing import Heard
from graphmem.writing.receipts import receipt
from graphmem.writing.reconcile import Reconciler
from graphmem.writing.replay import Arrival, Verdict, sift, unbury
from graphmem.writing.screening import Screen, read_metadata
from graphmem.writing.storing import put_messages, use_embedder

if TYPE_CHECKING:
    from graphmem.writing.advice.asking import Adviser


@dataclass(frozen=True)
class Batch:
    """The arguments of one `add`, checked."""

    messages: Sequence[Message]
    conversation: str | None = None
    at: datetime | None = None
    metadata: object = None


@dataclass
class _Writer:
    """Stores what was heard within one change."""

    view: View
    change: Change
    held: list[waiting.Waiting] = field(default_factory=list)
    messages: list[tuple[MessageRecord, Any]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.screen = Screen(self.view.access, self.change.space.key, self.view.handle.atlas)
        use_embedder(self.change, self.view.handle.embedder)
        memo = self.change.before.memo
        self.reconciler = Reconciler(self.change.ledger, self.view.handle.atlas.map, memo)
        self._told: set[str] = set()
        self._position = self.change.space.next_position(schema.messages)

    def new_record(self, heard: Heard, fingerprint: str, conversation: str | None) -> MessageRecord:
        change = self.change
        self._position += 1
        self._told.add(fingerprint)
        return MessageRecord(
            id=new_id("m"),
            position=self._position - 1,
            author=change.user,
            conversation=conversation,
            role=heard.message.role,
            text="",
            at=heard.at,
            stored_at=change.now,
            fingerprint=fingerprint,
            receipt=change.id,
            withheld=[],
            metadata={},
        )

    def store(self, record: MessageRecord, heard: Heard, metadata: dict[str, Any]) -> None:
        """Also fills in a stored message, when more of it is now allowed."""
        screened, riskmap = heard.screened, self.view.handle.atlas.map
        kept, barred = self.screen.metadata(metadata)
        waits_for = (screened.barred | barred) & self.screen.askable
        stored = replace(record, text=screened.text, withheld=sorted(waits_for), metadata=kept)
        occasion = Occasion(
            record.author, record.at, self.change.now, record.id, record.conversation, kept
        )
        if stored != record:
            self.messages.append((stored, heard.passages))
            if heard.advice:
                settler = settling.Settler(self.change, riskmap, heard.advice, occasion)
                settler.apply(screened.kept, self.reconciler)
            else:
                self.reconciler.apply(screened.kept, occasion)
        if waits_for:
            protective = (
                draft.fact(occasion, riskmap)
                for draft in screened.held_back
                if draft.statement.stance is Stance.HOLDS
                and draft.categories & self.screen.barred <= waits_for
            )
            entry = waiting.Waiting(
                record.id, heard.message, waits_for, metadata, tuple(protective), self.change.now
            )
            self.held.append(entry)
        if any(draft.statement.stance is not Stance.HOLDS for draft in screened.held_back):
            self._end_waiting_facts(heard, occasion)

    def fill_in(self, record: MessageRecord, heard: Heard, entry: waiting.Waiting) -> None:
        if entry.message.text:
            self.store(record, heard, entry.metadata)
        elif entry.categories.isdisjoint(self.screen.barred):
            self.messages.append((replace(record, withheld=[]), []))
            for fact in entry.facts:
                occasion = Occasion(fact.author, fact.stated_at, self.change.now)
                self.reconciler.state(fact, Statement(relation=fact.relation), occasion)
        else:
            self.held.append(replace(entry, categories=entry.categories & self.screen.barred))

    def _end_waiting_facts(self, heard: Heard, occasion: Occasion) -> None:
        entries = [*self.view.waiting(self.change.space.key), *self.held]
        ledger = waiting.as_ledger(entries)
        endings = [d for d in heard.screened.held_back if d.statement.stance is not Stance.HOLDS]
        Reconciler(ledger, self.view.handle.atlas.map).apply(endings, occasion)
        self.held = [replace(e, facts=tuple(ledger.facts[f.id] for f in e.facts)) for e in entries]

    def would_change(self, heard: Heard) -> bool:
        before = self.change.ledger
        occasion = Occasion(self.change.user, heard.at, self.change.now)
        Reconciler(
            trial := before.copy(), self.view.handle.atlas.map, self.change.before.memo
        ).apply(settling.without_replaced(heard.screened.kept, before), occasion)
        states = [
            {f.id: (f.status, f.doubted) for f in ledger.facts.values()}
            for ledger in (before, trial)
        ]
        return states[0] != states[1]

    def finish(self, action: str) -> Receipt:
        # What the user tells again on purpose is no longer erased.
        unbury(self.change.space, self.change.user, self._told)
        if not self.messages:
            return Receipt()
        put_messages(self.change, self.messages)
        linking.note_linked(self.change, self.view.handle.atlas, self._position - 1)
        ids = [message.id for message, _ in self.messages]
        return receipt(self.view.handle, self.change, action, ids, self.reconciler)


def _unfinished(arrival: Arrival) -> MessageRecord | None:
    """A replayed message gives back the words that its stored copy had to leave out."""
    is_known = arrival.verdict in (Verdict.KNOWN, Verdict.IF_IT_CHANGES)
    # Words that were refused outright left no marker, only their gap.
    partial = (c for c in arrival.copies if c.withheld or waiting.WITHHELD in c.text)
    return next(partial, None) if is_known else None


@embedding_once()
def add(view: View, batch: Batch) -> Receipt:
    metadata, secrets = read_metadata(batch.metadata)
    adviser = None
    if view.handle.llm:  # Imported only then, since pydantic is slow to load.
        from graphmem.writing.advice import asking

        adviser = asking.Adviser(view.handle.llm)
    # The slow work holds no lock, so another writer may overtake it; then it is done again.
    while view.access.status == "ok":
        if done := _try_to_add(view, batch, metadata, adviser):
            done = replace(done, withheld=list(dict.fromkeys([*secrets, *done.withheld])))
            break
        view = look(view.handle)
    else:
        done = Receipt(status=view.access.status)
    return replace(done, llm=adviser.client.use) if adviser else done


def _try_to_add(
    view: View, batch: Batch, metadata: dict[str, Any], adviser: "Adviser | None"
) -> Receipt | None:
    handle, home, at = view.handle, view.handle.home, batch.at or view.now
    before = hearing.turns_before(view, batch.conversation, at)
    asked = before[-1].text if before and before[-1].role == "assistant" else ""
    messages, withheld = hearing.without_secrets(batch.messages, asked)
    question = handle.user, messages, batch.conversation, batch.at, view.now
    with handle.database.read(home) as space:
        arrivals = sift(space, *question)
    if any(arrival.verdict is Verdict.ERASED for arrival in arrivals):
        withheld.append(Withheld("erased", "message"))
    times = [_time_to_hear(arrival, at) for arrival in arrivals]
    wanted = [arrival for arrival, time in zip(arrivals, times, strict=True) if time]
    if not wanted:
        return Receipt(withheld=withheld)
    turns = [
        (a.message, time)
        for a, time in zip(arrivals, times, strict=True)
        if a.verdict is not Verdict.ERASED
    ]
    atlas = handle.atlas
    with atlas.lexicon.reading_once(background.last_readings(view.home, atlas)) as readings:
        heard = hearing.hear(view, home, turns, before)
    heard = hearing.embedded(view, adviser.advise(view, wanted, heard) if adviser else heard)
    with changing(handle.database, home, handle.user, view.now) as change:
        if (
            read_access(handle, change.space) != view.access
            or sift(change.space, *question) != arrivals
        ):
            return None
        writer = _Writer(view, change)
        for arrival, one in zip(wanted, heard, strict=True):
            if record := _unfinished(arrival):
                writer.store(record, one, {**metadata, **record.metadata})
            elif arrival.verdict is Verdict.NEW or writer.would_change(one):
                writer.store(
                    writer.new_record(one, arrival.fingerprint, batch.conversation), one, metadata
                )
        done = writer.finish("add")
    if own := [record.text for record, _ in writer.messages if record.role == "user"]:
        background.keep_readings(change.before, atlas, readings, own[-1])
    waiting.admit(handle.database, home, handle.user, writer.held)
    barred = {c for one in heard for c in one.screened.barred} | writer.screen.metadata(metadata)[1]
    withheld += writer.screen.reasons(barred)
    return replace(
        done,
        withheld=withheld,
        needs_consent=sorted(barred & writer.screen.askable),
        stored=len(writer.messages),
        status="ok" if all(one.is_covered for one in heard) else "unsupported_language",
    )


def _time_to_hear(arrival: Arrival, at: datetime) -> datetime | None:
    if record := _unfinished(arrival):
        return record.at
    is_wanted = arrival.verdict in (Verdict.NEW, Verdict.IF_IT_CHANGES)
    return (arrival.message.at or at) if is_wanted else None


@embedding_once()
def keep_waiting(view: View, key: SpaceKey) -> Receipt:
    """Stores what was waiting for a consent that has now been given."""
    handle, index = view.handle, view.snapshots[key].index
    entries = view.waiting(key)
    ready = {entry.id: entry for entry in entries if entry.categories & view.access.allowed}
    if not ready or view.access.status != "ok":
        return Receipt()
    whole = {entry.id: entry.message for entry in entries}
    conversations = {record.conversation for id in ready if (record := index.get(id))}
    heard: list[tuple[MessageRecord, Heard]] = []
    for conversation in conversations:
        own = [
            m
            for m in index.messages()
            if m.conversation == conversation and m.author == handle.user
        ]
        turns = [
            (whole.get(m.id, Message(m.role, m.text)), m.at if m.id in ready else None) for m in own
        ]
        records = [record for record in own if record.id in ready]
        with handle.atlas.lexicon.reading_once():
            again = withholding.screened(view, key, hearing.hear(view, key, turns), records)
        heard += zip(records, hearing.embedded(view, again), strict=True)
    with changing(handle.database, key, handle.user, view.now) as change:
        if read_access(handle, change.space) != view.access:
            return Receipt()
        writer = _Writer(view, change)
        for record, one in sorted(heard, key=lambda pair: pair[0].position):
            if change.before.index.get(record.id) == record:  # Not erased or filled in meanwhile.
                writer.fill_in(record, one, ready[record.id])
        done = writer.finish("kept")
    waiting.discard(handle.database, key, handle.user, ready)
    waiting.admit(
        handle.database,
        key,
        handle.user,
        [e for e in writer.held if e.categories.isdisjoint(view.access.allowed)],
    )
    return replace(done, stored=len(writer.messages))
