"""Virtual files in one scope.

Each version of a file is one message in a conversation of its own, so that it is screened,
searched, exported and erased like any other. The path is in the metadata, which is screened too.
"""

import re
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from graphmem import AccessError, InputError, Memory, NotFoundError
from graphmem.integrations import _notes

ROOT = "/memories"
_PREFIX = "memory-file:"
_EMPTY = "(an empty file)"  # A message without words is not stored.
_LONGEST_PATH = 1024
_UNFIT = re.compile("[\\\\\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def resolve(path: str) -> str:
    """
    >>> resolve("/memories//notes/./a.md/")
    '/memories/notes/a.md'
    """
    parts = [part for part in path.split("/") if part not in ("", ".")]
    decoded = unquote(path)
    if not path.startswith("/") or parts[:1] != [ROOT[1:]] or ".." in decoded.split("/"):
        raise InputError(f"A path must lie inside {ROOT}, and have no '..': {path!r:.200}")
    if _UNFIT.search(decoded) or len(path) > _LONGEST_PATH:
        raise InputError(
            f"A path has at most {_LONGEST_PATH} characters, "
            f"and no backslash or control character: {path!r:.200}"
        )
    return "/" + "/".join(parts)


@dataclass(frozen=True)
class _Version:
    conversation: str
    path: str
    text: str


def _version(message: dict[str, Any]) -> _Version:
    conversation, about = message["conversation"], message["metadata"]
    # Erasing a fact also takes a file's name, if that gives the fact away.
    path = about.get("path", f"{ROOT}/unnamed-{conversation[-8:]}")
    before, after = about.get("margins", ("", ""))
    words = "" if about.get("blank") else message["text"]
    return _Version(conversation, path, f"{before}{words}{after}")


class Files:
    """The files as they are at this moment. A directory exists while there is a file in it."""

    def __init__(self, memory: Memory, scratch: Callable[[], Memory]) -> None:
        """`scratch` opens an empty store that is not on a disk, with the same consent."""
        if refusal := _notes.INACTIVE.get(memory.check("").status):
            raise AccessError(f"{refusal} Its files can be neither read nor written.")
        self._memory, self._scratch = memory, scratch
        self._versions = self._load()
        self.notes: dict[str, None] = {}  # What the model should know of the changes, in order.

    def _load(self) -> list[_Version]:
        exported = self._memory.export()
        messages, self._recorded = exported["messages"], exported["consent"]
        return [_version(m) for m in messages if (m["conversation"] or "").startswith(_PREFIX)]

    def under(self, path: str) -> dict[str, str]:
        """The text of a file, or of every file in a directory. The newest version counts."""
        return {v.path: v.text for v in self._versions if f"{v.path}/".startswith(f"{path}/")}

    def read(self, path: str) -> str:
        found = self.under(path)
        if path not in found:
            state = "is a directory" if found or path == ROOT else "does not exist"
            raise NotFoundError(f"The path {path} {state}.")
        return found[path]

    def expect_free(self, path: str) -> None:
        if path == ROOT or self.under(path):
            raise InputError(f"The path {path} already exists.")
        for version in self._versions:
            if path.startswith(f"{version.path}/"):
                raise InputError(f"{version.path} is a file, not a directory.")

    def replace(self, old: str, new: dict[str, str]) -> None:
        """Writes the `new` files, then erases what was at `old`, so that a crash loses nothing."""
        replaced = [v for v in self._versions if f"{v.path}/".startswith(f"{old}/")]
        names = {path: f"{_PREFIX}{uuid.uuid4().hex}" for path in new}
        try:
            for path, text in new.items():
                self._add(names[path], path, text)
            self._versions = self._load() if new else self._versions
            stored = {version.conversation: version for version in self._versions}
            for path, text in new.items():
                _verify(stored.get(names[path]), path, text, replaced)
        except Exception:
            for name in names.values():
                self._erase(name)
            raise
        for version in replaced:
            self._erase(version.conversation)

    def _add(self, conversation: str, path: str, text: str) -> None:
        words = text.strip()
        before, _, after = text.partition(words) if words else (text, "", "")
        # A tool's message makes no facts, and is screened as a record: "User is diabetic".
        receipt = self._memory.add(
            {"role": "tool", "content": self._screened(words) if words else _EMPTY},
            conversation=conversation,
            metadata={"path": path, "margins": [before, after], "blank": not words},
        )
        self.notes.update(dict.fromkeys(_notes.withheld(receipt)))

    def _screened(self, words: str) -> str:
        """Only in a user's message is "Ana has gout" taken to be about somebody in particular."""
        with self._scratch() as scratch:
            for category, is_granted in self._recorded.items():
                (scratch.grant if is_granted else scratch.withdraw)(category)
            self.notes.update(dict.fromkeys(_notes.withheld(scratch.add(words))))
            kept = "".join(message["text"] for message in scratch.export()["messages"])
            scratch.reset()  # Or the withheld words would go on waiting in this process.
        return kept

    def _erase(self, conversation: str) -> None:
        with suppress(NotFoundError):  # Another process was quicker, or it was never stored.
            if not self._memory.delete_conversation(conversation).complete:
                self.notes["The old words stay on the disk until another reader finishes."] = None


def _verify(stored: _Version | None, path: str, text: str, replaced: list[_Version]) -> None:
    if not stored:
        raise InputError("Nothing was written: none of this text can be stored.")
    if stored.path != path:
        raise InputError(
            "Nothing was written: the path itself holds a secret, or tells of something that "
            "needs the user's consent. Choose a neutral name."
        )
    earlier = {line for version in replaced for line in version.text.split("\n")}
    lost = earlier.intersection(text.split("\n")).difference(stored.text.split("\n"))
    if lost and stored.text.count("[withheld]") > text.count("[withheld]"):
        raise AccessError(
            "Nothing was written: the file holds lines that were stored with a consent that "
            "this agent lacks, and they would be lost. Use another file."
        )
