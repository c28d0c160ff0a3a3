"""The handle on one scope. It only wires the stages together."""

import os
import weakref
from collections.abc import Callable, Iterable, Mapping
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any, Literal, Self, overload

from graphmem.clock import Clock, wall_clock
from graphmem.errors import InputError, StoreError
from graphmem.language.embedder import Embedder, load_embedder
from graphmem.language.llm import LLM
from graphmem.language.messages import clean, read_messages, read_time
from graphmem.language.tokens import estimate_tokens
from graphmem.lifecycle import consent as consents
from graphmem.lifecycle import corrections, editing, erasure, exporting, inspection, sleep, undo
from graphmem.lifecycle.upkeep import current_view
from graphmem.model import Check, Erasure, Event, Explanation, Fact, History, Item, Recall, Receipt
from graphmem.reading import request as requests
from graphmem.reading import route as reading
from graphmem.riskmap.atlas import load_atlas, pack_paths
from graphmem.state import arguments
from graphmem.state.handle import Handle
from graphmem.state.view import View
from graphmem.store.database import Database
from graphmem.writing import route as writing
from graphmem.writing import stating

if TYPE_CHECKING:
    from networkx import MultiDiGraph

_Path = str | os.PathLike[str]


class Memory:
    """A cheap, thread-safe handle on one user's memory. See docs/api.md for every argument."""

    def __init__(
        self,
        store: _Path,
        *,
        user: str,
        tenant: str = "default",
        project: str | None = None,
        shared: str | None = None,
        mounts: Mapping[str, Literal["ro", "rw"]] | None = None,
        consent: Iterable[str] | str = (),
        incognito: bool = False,
        packs: Iterable[_Path] | _Path = (),
        embedder: Embedder | _Path | None = None,
        llm: LLM | str | None = None,
        clock: Clock | None = None,
        count_tokens: Callable[[str], int] | None = None,
        half_lives: Mapping[Literal["episode", "lasting"], timedelta] | None = None,
    ) -> None:
        home = arguments.home(
            arguments.name(tenant, "tenant"), arguments.name(user, "user"), project, shared
        )
        model, paths = None if embedder is None else load_embedder(embedder), pack_paths(packs)
        if paths:  # A faulty pack is reported now, and not in the middle of a conversation.
            load_atlas(paths, load_embedder(model))
        self._opened = Handle(
            user=user,
            home=home,
            mounts=arguments.mounts(mounts, user, home),
            consent=arguments.categories(consent),
            incognito=bool(incognito),
            packs=paths,
            chosen_embedder=model,
            llm=LLM(llm) if isinstance(llm, str) else llm,
            clock=arguments.function(clock or wall_clock, "clock"),
            count_tokens=arguments.function(count_tokens or estimate_tokens, "count_tokens"),
            half_lives=arguments.half_lives(half_lives),
            database=Database.acquire(store),
        )
        self._release = weakref.finalize(self, self._opened.database.release)

    @property
    def _handle(self) -> Handle:
        if not self._release.alive:
            raise StoreError("This Memory is closed. Open a new one.")
        return self._opened

    def _view(self) -> View:
        return current_view(self._handle)

    def add(
        self,
        messages: object,
        *,
        conversation: str | None = None,
        at: date | str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Receipt:
        """Stores text, a message or a list of messages, and learns from the user's turns."""
        name = None if conversation is None else arguments.name(conversation, "conversation")
        time = None if at is None else read_time(at, "at")
        batch = writing.Batch(read_messages(messages), name, time, metadata)
        receipt = writing.add(view := self._view(), batch)
        if receipt.stored:
            reading.prepare(view)
        return receipt

    def remember(
        self,
        relation: str,
        concept: str,
        *,
        subject: str | None = None,
        until: date | str | None = None,
    ) -> Receipt:
        """States a fact outright: `remember("allergic_to", "peanut", subject="my son")`."""
        view, end = self._view(), None if until is None else read_time(until, "until")
        return stating.remember(view, stating.statement(view, relation, concept, subject, end))

    def recall(self, request: object, *, budget: int = 1000) -> Recall:
        """What the agent should know before it answers a request, or the latest messages."""
        view, budget = self._view(), arguments.whole_number(budget, "budget")
        if view.access.status != "ok":
            return reading.not_looked(view, budget)
        text = requests.request_text(request, view.handle.atlas)
        return inspection.traced(view, *reading.recall(view, text, budget))

    def check(self, draft: object) -> Check:
        """The alerts that an answer or a tool call would raise."""
        view, text = self._view(), requests.draft_text(draft)
        return (
            reading.check(view, text)
            if view.access.status == "ok"
            else Check(status=view.access.status)
        )

    def search(self, query: str, *, k: int = 10) -> list[Item]:
        """Ordinary keyword and vector search over messages and facts."""
        view, text, k = self._view(), clean(query, "The query"), arguments.whole_number(k, "k")
        return reading.search(view, text, k) if view.access.status == "ok" and text else []

    def facts(self) -> list[Fact]:
        """Every current fact."""
        return inspection.facts(self._view())

    def edit(self, id: str, text: str) -> Receipt:
        """Gives a fact new words, and links it afresh."""
        return editing.edit(self._view(), id, text)

    def pin(self, id: str) -> Receipt:
        """Keeps a fact in the profile, and from fading."""
        return corrections.correct(self._view(), "pin", id)

    def unpin(self, id: str) -> Receipt:
        return corrections.correct(self._view(), "unpin", id)

    def confirm(self, id: str) -> Receipt:
        """Says that a fact holds today, even one that had ended."""
        return corrections.correct(self._view(), "confirm", id)

    def end(self, id: str) -> Receipt:
        """Says that a fact no longer holds. It stays in the history."""
        return corrections.correct(self._view(), "end", id)

    def dismiss(self, alert_id: str) -> Receipt:
        """Silences one fact's alert about one named thing."""
        return corrections.dismiss(self._view(), alert_id)

    def undo(self, receipt_id: str) -> Receipt:
        """Takes back a write."""
        return undo.undo(self._view(), receipt_id)

    def delete(self, id: str, *, dry_run: bool = False) -> Erasure:
        """Erases a fact with its repeats and echoes, or a message with its facts."""
        return erasure.delete(self._view(), id, dry_run=dry_run)

    def delete_conversation(self, id: str, *, facts: bool = True, dry_run: bool = False) -> Erasure:
        """Erases a conversation's messages, and the facts that were stated only there."""
        return erasure.delete_conversation(
            self._view(), arguments.name(id, "id"), facts=facts, dry_run=dry_run
        )

    def redact(self, id: str, *, dry_run: bool = False) -> Erasure:
        """Erases the earlier versions of an edited fact."""
        return erasure.redact(self._view(), id, dry_run=dry_run)

    def reset(self, *, dry_run: bool = False) -> Erasure:
        """Erases all that the user has in this space."""
        return erasure.reset(self._view(), dry_run=dry_run)

    def grant(self, categories: Iterable[str] | str) -> Receipt:
        """Records consent, and keeps what was waiting for it."""
        return consents.grant(self._handle, arguments.categories(categories))

    def withdraw(self, categories: Iterable[str] | str, *, dry_run: bool = False) -> Erasure:
        """Records a refusal, and erases the categories from all the user's spaces."""
        return consents.withdraw(self._handle, arguments.categories(categories), dry_run=dry_run)

    def pause(self) -> None:
        """Keeps everything, but neither recalls nor stores, in any process."""
        consents.set_paused(self._handle, True)

    def resume(self) -> None:
        consents.set_paused(self._handle, False)

    @overload
    def export(self, format: Literal["json"] = "json") -> dict[str, Any]: ...
    @overload
    def export(self, format: Literal["markdown"]) -> str: ...
    def export(self, format: str = "json") -> dict[str, Any] | str:
        """All that the user has in this space: JSON-ready data, or a Markdown page."""
        if format not in ("json", "markdown"):
            raise InputError(f"format must be 'json' or 'markdown', not {format!r:.40}.")
        return (exporting.as_data if format == "json" else exporting.as_markdown)(self._view())

    def restore(self, data: Mapping[str, Any]) -> Receipt:
        """Brings an export back. Twice is the same as once."""
        from graphmem.lifecycle.restoring import restore

        return restore(self._view(), data)

    def sleep(self) -> Receipt:
        """Merges duplicates, settles contradictions and retires what has faded."""
        return sleep.sleep(self._view())

    def log(self) -> list[Event]:
        """Who did what and when in this space, oldest first. It holds no content."""
        return inspection.log(self._view())

    def history(self, id: str) -> History:
        """All that happened to one fact, current or not."""
        return inspection.history(self._view(), id)

    def why(self, request: object, *, expect: str | None = None, budget: int = 1000) -> Explanation:
        """The paths of a recall, and what became of a fact, given by its id or the user's words."""
        from graphmem.graph.why import why

        return why(self._view(), request, expect, arguments.whole_number(budget, "budget"))

    def cypher(
        self, query: str, parameters: Mapping[str, Any] | None = None
    ) -> list[dict[str, Any]]:
        """The rows of one query that reads the graph. Cypher reaches files: trust its author."""
        from graphmem.graph.querying import cypher

        return cypher(self._view(), query, parameters)

    def graph(
        self, request: object = None, *, extent: Literal["facts", "hazards", "all"] | None = None
    ) -> "MultiDiGraph[str]":
        """The facts and their hazards as a NetworkX graph, or the paths of a request's alerts."""
        from graphmem.graph.building import graph

        return graph(self._view(), request, extent)

    def close(self) -> None:
        """After the last handle on a store is closed, its file can be copied."""
        self._release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
