"""Reads the JSON Lines files that hold benchmark cases."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from graphmem.errors import InputError


def read_cases(
    path: Path, texts: Sequence[str], others: Sequence[str] = ()
) -> list[dict[str, Any]]:
    """Each row has text under every name in `texts`, and any value under those in `others`."""
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    rows = []
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{path}, line {number}: not a whole JSON object ({error})."
            ) from error
        row = (
            {key.strip().lower(): value for key, value in row.items()}
            if isinstance(row, dict)
            else {}
        )
        for name in (*texts, *others):
            if name not in row or (name in texts and not isinstance(row[name], str)):
                raise InputError(
                    f"{path}, line {number}: the field {name!r} is missing or no text."
                )
        rows.append(row)
    if not rows:
        raise InputError(f"{path} holds no cases.")
    return rows
