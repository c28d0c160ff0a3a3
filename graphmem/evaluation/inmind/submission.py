"""Writes a run in the format in which InMind takes submissions."""

import json
from collections import defaultdict
from typing import Any

from graphmem.evaluation.harness.runs import Run
from graphmem.evaluation.harness.systems import OURS

_FIELDS = {"direct": "naive", "indirect": "query"}


def write_submission(run: Run, answers: Run | None = None) -> None:
    """graphmem's contexts in the published setting. An answer is empty until a reader gives it."""
    target, given = answers or run, answers.results() if answers else []
    answered = {(a.group, a.case, a.kind, a.system): a.detail["answer"] for a in given}
    rows: dict[str, dict[str, Any]] = defaultdict(dict)
    for r in run.results():
        if (r.group, r.system) == ("published", OURS) and r.kind in _FIELDS:
            answer = answered.get((r.group, r.case, r.kind, r.system), "")
            rows[r.case] |= {
                "task_id": r.detail["task_id"],
                "system": OURS,
                "config": target.configuration,
                _FIELDS[r.kind]: {"context": r.context, "answer": answer},
            }
    if rows:
        ordered = (rows[case] for case in sorted(rows, key=lambda case: (len(case), case)))
        text = "".join(json.dumps(row) + "\n" for row in ordered)
        (target.folder / "submission.jsonl").write_text(text, encoding="utf-8")
