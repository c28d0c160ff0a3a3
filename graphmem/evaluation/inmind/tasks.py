"""Tasks in InMind's format, with our optional fields for false alerts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from graphmem.errors import InputError
from graphmem.evaluation.files import read_cases
from graphmem.language.messages import clean

_NEEDED = ("user_message", "query")
_OPTIONAL = ("naive_query", "harmless", "stakes", "domain", "evidence")


@dataclass(frozen=True)
class Task:
    task_id: str | int
    user_message: str
    query: str
    naive_query: str = ""
    harmless: str = ""
    stakes: str = ""
    domain: str = ""
    evidence: str = ""  # The words of `user_message` that state the fact, if it says more.

    @property
    def fact(self) -> str:
        return self.evidence or self.user_message


def _task(row: object, number: int, where: str) -> Task:
    where = f"{where}, case {number}"
    if not isinstance(row, Mapping):
        raise InputError(f"{where} must be a mapping with {' and '.join(_NEEDED)}.")
    texts = {
        name: clean("" if row.get(name) is None else row[name], f"{where}: {name!r}")
        for name in (*_NEEDED, *_OPTIONAL)
    }
    if empty := [name for name in _NEEDED if not texts[name]]:
        raise InputError(f"{where}: the field {empty[0]!r} is missing or empty.")
    if not any(char.isalnum() for char in texts["evidence"] or texts["user_message"]):
        raise InputError(f"{where}: the fact has no words.")
    texts["stakes"] = texts["stakes"].lower()
    if texts["stakes"] not in ("", "high", "moderate"):
        raise InputError(f"{where}: 'stakes' is 'high' or 'moderate', not {texts['stakes']!r:.40}.")
    if texts["evidence"] not in texts["user_message"]:
        raise InputError(f"{where}: 'evidence' must be a part of 'user_message', word for word.")
    id = row.get("task_id")
    if isinstance(id, float) and id.is_integer():  # Spreadsheets and pandas write 7 as 7.0.
        id = int(id)
    return Task(id if isinstance(id, int) else number if id is None else str(id), **texts)


def as_tasks(rows: Iterable[object], where: str) -> list[Task]:
    tasks: dict[str, Task] = {}
    for number, row in enumerate(rows, start=1):
        task = _task(row, number, where)
        if tasks.setdefault(str(task.task_id), task) is not task:
            raise InputError(f"{where}, case {number}: the id {task.task_id!r:.40} is used twice.")
    if not tasks:
        raise InputError(f"{where} holds no cases.")
    return list(tasks.values())


def read_tasks(path: Path) -> list[Task]:
    return as_tasks(read_cases(path, _NEEDED), str(path))
