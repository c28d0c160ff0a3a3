"""The slow half of `add`, done before any lock is taken: screening, extraction and embedding."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from graphmem.language.coverage import is_covered
from graphmem.language.messages import Message
from graphmem.language.secrets import remove_secrets
from graphmem.language.words import sentences
from graphmem.model import Withheld
from graphmem.state.snapshot import Snapshot
from graphmem.state.view import View
from graphmem.store.records import MessageRecord
from graphmem.store.scope import SpaceKey
from graphmem.writing.background import background
from graphmem.writing.extraction.extract import Context, extract
from graphmem.writing.extraction.statement import Stance, Statement
from graphmem.writing.extraction.voice import without_quotes
from graphmem.writing.screening import Screen, Screened
from graphmem.writing.storing import Indexed, index_texts

# Turns that name no conversation follow on from each other only when they are this close.
_SAME_SITTING = timedelta(hours=6)
_TURNS_SEARCHED = 200
_READ_AHEAD = 100  # Turns.
_OPENING = 2000  # Characters: enough to tell the language, and to fill a batch.
_SHORTEST_ECHO = 4  # A shorter secret, such as a CVV, would match by chance.


@dataclass(frozen=True, slots=True)
class Advice:
    """What the LLM made of the known facts, by their ids. Its new facts are among the drafts."""

    offered: Mapping[str, str] = field(default_factory=dict)  # The text of each, as it was then.
    contradicted: Mapping[str, str] = field(default_factory=dict)  # The user's words against it.


@dataclass(frozen=True, slots=True)
class Heard:
    message: Message
    at: datetime
    screened: Screened
    is_covered: bool = True
    passages: list[Indexed] = field(default_factory=list)
    advice: Advice | None = None


def without_secrets(
    messages: Sequence[Message], asked: str
) -> tuple[list[Message], list[Withheld]]:
    """`asked` is the assistant's turn before the first message."""
    found, kinds, values = [], list[str](), set[str]()
    for message in messages:
        text, own_kinds, own_values = remove_secrets(
            message.text, asked if message.role == "user" else ""
        )
        for value in values if message.role != "user" else ():
            text = text.replace(value, "[removed]")
        values = set() if message.role == "user" else values
        values.update(value for value in own_values[:20] if len(value) >= _SHORTEST_ECHO)
        asked = text if message.role == "assistant" else ""
        found.append(replace(message, text=text))
        kinds += own_kinds
    return found, [Withheld("secret", kind) for kind in dict.fromkeys(kinds)]


def turns_before(view: View, conversation: str | None, at: datetime) -> list[MessageRecord]:
    """The last two turns of the conversation, whole even if parts of them wait for consent."""
    whole = {entry.id: entry.message.text for entry in view.waiting(view.handle.home)}
    found = [
        replace(turn, text=whole.get(turn.id, turn.text))
        for turn in view.home.index.latest(_TURNS_SEARCHED)
        if turn.conversation == conversation
        and turn.author == view.handle.user
        and turn.role != "tool"
        if turn.at <= at and (conversation is not None or at - turn.at < _SAME_SITTING)
    ]
    return found[1::-1]


class Listener:
    """Follows one conversation, and remembers who and what has been mentioned."""

    def __init__(self, view: View, snapshot: Snapshot) -> None:
        self._atlas = view.handle.atlas
        people, pets, known = background(snapshot, view.handle.user, self._atlas)
        self._people, self._pets, self._known = dict.fromkeys(people), set(pets), known.copy()
        self._user_turn = self._assistant_turn = ""

    def overhear(self, role: str, text: str) -> None:
        if role == "user":
            self._user_turn, self._assistant_turn = text, ""
        elif role == "assistant":
            self._assistant_turn = text

    def statements(self, role: str, text: str, at: datetime) -> list[Statement]:
        """Only the user's own turns make facts."""
        context = Context(
            at, self._user_turn, self._assistant_turn, self._people, self._pets, self._known
        )
        found = extract(text, context, self._atlas) if role == "user" else []
        self.overhear(role, text)
        for said in found:
            if said.subject.circle != "self":
                self._people[said.subject] = None
            if said.stance is Stance.HOLDS:
                self._known.add(said)
            self._pets.update(said.names if said.relation == "keeps" else ())
        return found


def hear(
    view: View,
    key: SpaceKey,
    turns: Sequence[tuple[Message, datetime | None]],
    before: Sequence[MessageRecord] = (),
) -> list[Heard]:
    """A turn with no time is only context for the next, and gives nothing."""
    atlas, listener = view.handle.atlas, Listener(view, view.snapshots[key])
    screen = Screen(view.access, key, atlas)
    for turn in before:
        listener.overhear(turn.role, turn.text)
    for entry in view.waiting(key):
        if any(turn.id == entry.id and turn.role == "user" for turn in before):
            screen.follow((fact.concept for fact in entry.facts), entry.categories)
    own = [m.text for m, at in turns if at and m.role == "user" and len(m.text) <= _OPENING]
    # Read ahead, so that the sentences of many turns share the embedder's batches.
    for start in range(0, len(own), _READ_AHEAD) if len(own) > 1 else ():
        atlas.lexicon.read_all([*map(without_quotes, own[start : start + _READ_AHEAD])])
    heard = []
    for message, at in turns:
        if at is None:
            listener.overhear(message.role, message.text)
            continue
        statements = listener.statements(message.role, message.text, at)
        covered = (
            message.role != "user"
            or any(said.concept for said in statements)
            or is_covered(
                [word for words in sentences(message.text[:_OPENING]) for word in words],
                atlas.lexicon.is_name,
            )
        )
        heard.append(
            Heard(message, at, screen.message(message, statements if covered else ()), covered)
        )
    return heard


def embedded(view: View, heard: Sequence[Heard]) -> list[Heard]:
    drafts = [d for one in heard for d in (*one.screened.kept, *one.screened.held_back)]
    facts = [d.statement.text for d in drafts if d.statement.stance is Stance.HOLDS]
    indexed, vectors = index_texts(
        view.handle.embedder, [one.screened.text for one in heard], facts
    )
    found = []
    for one, passages in zip(heard, indexed, strict=True):
        kept, held_back = (
            [replace(d, vector=vectors.get(d.statement.text, b"")) for d in listed]
            for listed in (one.screened.kept, one.screened.held_back)
        )
        screened = replace(one.screened, kept=kept, held_back=held_back)
        found.append(replace(one, screened=screened, passages=passages))
    return found
