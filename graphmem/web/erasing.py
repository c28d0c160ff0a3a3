"""Every way to erase, and the account of what goes and what stays."""

from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import Field, StrictBool

from graphmem.memory import Memory
from graphmem.model import Erasure, Remnant
from graphmem.state.view import View
from graphmem.web import wording
from graphmem.web.common import Body, Opened, Seen, words_by_id

router = APIRouter(tags=["erasing"])

_QUOTED = 5  # Of each kind. The rest are counted.
# By how the library's own account begins, which is written for programmers.
_PLAINER = {
    "The log of": "A note that something was deleted, and when. It holds none of the words.",
    "Exports and": "Copies that were made earlier, and what an assistant was already told.",
    "The erased words, in the store's files": (
        "The words, in the file on disk: another program is reading it, or the disk is full."
    ),
    "The erased words, where no query": (
        "Traces of the words on the database server and in its copies. No assistant can read them."
    ),
    "The user's other": "Your other spaces, and what other people wrote.",
    "Recorded consent": "Your privacy choices.",
    "The fact as": "The memory as it now reads.",
}
_PLAINER_UNTIL = {
    "until that is over": "until that is over and something is next deleted or tidied",
    "until the server": "until the server writes over them, or whoever runs it clears them",
}


class _Erase(Body):
    dry_run: StrictBool
    """Required, so that nothing is erased by omission."""


class EraseOne(_Erase):
    what: Literal["fact", "message", "versions"]
    id: str


class EraseConversation(_Erase):
    what: Literal["conversation"]
    name: str
    keep_facts: bool = False


class EraseCategory(_Erase):
    """Also withdraws the consent."""

    what: Literal["category"]
    category: str


class EraseEverything(_Erase):
    what: Literal["everything"]


Erase = EraseOne | EraseConversation | EraseCategory | EraseEverything


class Part(Body):
    what: str
    quotes: list[str]
    more: int
    """How many there are beyond those that are quoted."""
    until: str | None


class Account(Body):
    goes: list[Part]
    stays: list[Part]
    complete: bool
    dry_run: bool


def _erase(memory: Memory, order: Erase) -> Erasure:
    dry_run = order.dry_run
    match order:
        case EraseOne(what="versions"):
            return memory.redact(order.id, dry_run=dry_run)
        case EraseOne():
            return memory.delete(order.id, dry_run=dry_run)
        case EraseConversation():
            facts = not order.keep_facts
            return memory.delete_conversation(order.name, facts=facts, dry_run=dry_run)
        case EraseCategory():
            return memory.withdraw([order.category], dry_run=dry_run)
        case EraseEverything():
            return memory.reset(dry_run=dry_run)


def _part(what: str, texts: list[str | None], until: str | None = None) -> Part:
    quotes = [wording.clipped(text) for text in texts if text][:_QUOTED]
    return Part(
        what=what, quotes=quotes, more=len(texts) - len(quotes) if quotes else 0, until=until
    )


def _plainer(words: str, table: dict[str, str]) -> str:
    found = (plain for start, plain in table.items() if words.startswith(start))
    return next(found, words.replace("facts", "memories").replace("fact", "memory"))


def _stays(remnants: list[Remnant], texts: dict[str, str | None]) -> list[Part]:
    alike: dict[tuple[str, str], list[str | None]] = {}
    for remnant in remnants:
        key = _plainer(remnant.what, _PLAINER), _plainer(remnant.until, _PLAINER_UNTIL)
        alike.setdefault(key, []).append(texts.get(remnant.id or ""))
    return [_part(what, quoted, until) for (what, until), quoted in alike.items()]


def _account(erasure: Erasure, versions: list[str | None], view: View) -> Account:
    # After the real thing, only counts: the answer must not carry the words that were just erased.
    ids = [*erasure.messages, *erasure.trimmed, *(r.id for r in erasure.stays if r.id)]
    texts = {id: words_by_id(view, id) for id in ids}
    texts |= {fact.id: fact.text for fact in erasure.facts}
    if not erasure.dry_run:
        texts, versions = {}, [None for _ in versions]
    facts = [texts.get(fact.id) for fact in erasure.facts]
    whole, trimmed = ([texts.get(id) for id in ids] for ids in (erasure.messages, erasure.trimmed))
    goes = (
        (wording.count(len(facts), "memory", "memories"), facts),
        (wording.count(len(versions), "earlier wording"), versions),
        (wording.count(len(whole), "whole message"), whole),
        (f"The words about it in {wording.count(len(trimmed), 'message')}", trimmed),
    )
    return Account(
        goes=[_part(what, found) for what, found in goes if found],
        stays=_stays(erasure.stays, texts),
        complete=erasure.complete,
        dry_run=erasure.dry_run,
    )


@router.post("/erase")
def erase(
    order: Annotated[Erase, Field(discriminator="what")], memory: Opened, view: Seen
) -> Account:
    """Erases for good, or with `dry_run` says what would go and what would stay."""
    versions: list[str | None] = []
    if (
        isinstance(order, EraseOne)
        and order.id in view.locate(order.id, to_change=True).ledger.facts
    ):
        versions += (version.text for version in memory.history(order.id).versions)
    return _account(_erase(memory, order), versions, view)
