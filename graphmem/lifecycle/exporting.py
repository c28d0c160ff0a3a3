"""`export`: all that the user has in one space, as data or as a page to read."""

import re
from itertools import groupby
from operator import itemgetter
from typing import Any

from graphmem.lifecycle.inspection import events
from graphmem.state.access import CONSENT, DISMISSED
from graphmem.state.presenting import present
from graphmem.state.snapshot import snapshot
from graphmem.state.view import View
from graphmem.store import schema

_MARKDOWN = re.compile(r"[\\`*_\[\]<>|#~&!]|(?<=https):|(?<=http):|(?<=www)\.")


def as_data(view: View) -> dict[str, Any]:
    from graphmem.lifecycle.archive import Archive

    handle, user, key = view.handle, view.handle.user, view.handle.home
    consent = handle.database.glance(handle.personal, user).settings.get(CONSENT, {})
    with handle.database.read(key) as space:
        found = snapshot(handle.database, space)
        facts = {
            fact.id: fact
            for fact in sorted(found.ledger.facts.values(), key=lambda f: (f.created_at, f.id))
            if fact.author == user
        }
        versions = sorted(
            space.rows_among(schema.versions.c.fact, facts), key=itemgetter("at", "id")
        )
        # The index is shared, and another thread may have added to it since this view began.
        end = space.next_position(schema.messages)
        stones = schema.tombstones.c
        content = {
            "scope": {"tenant": key.tenant, "user": user, "kind": key.kind, "name": key.name},
            "consent": consent,
            "facts": list(facts.values()),
            "sources": [source for id in facts for source in found.ledger.sources.get(id, ())],
            "endings": [e for _, e in sorted(found.ledger.endings.items()) if e.author == user],
            "messages": [
                m for m in found.index.messages() if m.author == user and m.position < end
            ],
            "versions": [row for row in versions if row["kept_until"] > view.now],
            "uses": sorted(space.rows_among(schema.uses.c.fact, facts), key=itemgetter("fact")),
            "dismissed": space.settings(user).get(DISMISSED, []),
            "tombstones": space.rows(
                schema.tombstones, stones.author == user, order=stones.fingerprint
            ),
            "log": [event.to_dict() for event in events(space, user)],
        }
    return Archive.model_validate(content).model_dump(mode="json")


def _text(words: str) -> str:
    """One line that no Markdown reader takes for markup, a link or HTML."""
    return _MARKDOWN.sub(lambda mark: f"\\{mark[0]}", " ".join(words.split()))


def as_markdown(view: View) -> str:
    handle, home = view.handle, view.home
    own = (fact for fact in home.ledger.facts.values() if fact.author == handle.user)
    facts = sorted(
        (present(fact, home.ledger, handle, view.now) for fact in own),
        key=lambda fact: fact.valid_from,
    )
    lines = [
        f"# What is remembered about {_text(handle.user)}",
        "",
        f"Exported on {view.now:%Y-%m-%d}.",
    ]
    for heading, is_current in (("Facts", True), ("Facts that no longer count", False)):
        listed = [
            fact for fact in facts if (fact.status in ("current", "unconfirmed")) == is_current
        ]
        lines += ["", f"## {heading}", ""] if listed else []
        for fact in listed:
            claim = (
                f"{fact.subject} {fact.relation.replace('_', ' ')} {fact.concept}"
                if fact.concept
                else ""
            )
            notes = [claim, f"from {fact.valid_from:%Y-%m-%d}", fact.status, "pinned" * fact.pinned]
            lines.append(f'- "{_text(fact.text)}" ({_text(", ".join(filter(None, notes)))})')
    messages = [m for m in home.index.messages() if m.author == handle.user and m.text]
    for conversation, turns in groupby(messages, key=lambda message: message.conversation):
        lines += [
            "",
            f"## Conversation {_text(conversation)}" if conversation else "## Messages",
            "",
        ]
        lines += [f"- {turn.at:%Y-%m-%d %H:%M}, {turn.role}: {_text(turn.text)}" for turn in turns]
    return "\n".join([*lines, ""])
