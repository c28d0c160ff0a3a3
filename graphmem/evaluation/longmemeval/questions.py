"""Reads LongMemEval's own file, plain or gzipped."""

import gzip
import json
import zlib
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from graphmem.errors import InputError
from graphmem.evaluation.harness.history import Turn
from graphmem.importing.transcripts import read_date
from graphmem.language.messages import clean


class _Turn(BaseModel):
    role: str
    content: str
    has_answer: bool = False


class _Row(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)  # Some answers are numbers.

    question_id: str
    question_type: str
    question: str
    question_date: str
    answer: str
    haystack_dates: list[str]
    haystack_sessions: list[list[_Turn]]


@dataclass(frozen=True)
class Question:
    id: str
    type: str
    text: str
    at: datetime
    answer: str
    history: list[list[Turn]]
    evidence: list[Turn]

    @property
    def is_answerable(self) -> bool:
        return not self.id.endswith("_abs")


def _question(row: _Row, where: str) -> Question:
    if len(row.haystack_dates) != len(row.haystack_sessions):
        raise InputError(f"{where}: 'haystack_dates' must have one date for each session.")
    dates = [read_date(date, f"{where}: 'haystack_dates'") for date in row.haystack_dates]
    # The file's ids give the evidence away and may repeat, and its order is not always by date.
    sessions = sorted(zip(dates, row.haystack_sessions, strict=True), key=lambda pair: pair[0])
    marked = [
        [(Turn(str(number), t.role, clean(t.content, where), at), t.has_answer) for t in turns]
        for number, (at, turns) in enumerate(sessions, start=1)
    ]
    history = [[turn for turn, _ in turns if turn.text] for turns in marked]
    if not any(history):
        raise InputError(f"{where}: 'haystack_sessions' holds no messages.")
    evidence = [turn for turns in marked for turn, is_evidence in turns if is_evidence]
    at = read_date(row.question_date, f"{where}: 'question_date'")
    return Question(
        row.question_id, row.question_type, row.question, at, row.answer, history, evidence
    )


def read_questions(path: Path) -> list[Question]:
    try:
        data = path.read_bytes()
        rows = TypeAdapter(list[_Row]).validate_python(
            json.loads(gzip.decompress(data) if path.suffix == ".gz" else data)
        )
    except ValidationError as error:
        number, *field = (fault := error.errors()[0])["loc"] or [None]
        where = f", question {number + 1}" if isinstance(number, int) else ""
        what = ".".join(map(str, field)) or "LongMemEval's format is a list of questions"
        raise InputError(f"{path}{where}: {what}: {fault['msg']}.") from error
    except (OSError, ValueError, EOFError, RecursionError, zlib.error) as error:
        raise InputError(f"{path} cannot be read as one JSON list ({error}).") from error
    if not rows:
        raise InputError(f"{path} holds no questions.")
    if len({row.question_id for row in rows}) < len(rows):
        raise InputError(f"{path} has two questions with the same 'question_id'.")
    return [_question(row, f"{path}, question {n}") for n, row in enumerate(rows, start=1)]
