"""Follows docs/writing-a-pack.md: types its commands, and makes its edits in the workbook."""

import re
import shlex
from pathlib import Path

import openpyxl
from typer.testing import CliRunner

from graphmem.cli.ontology import app

GUIDE = Path(__file__).parents[2] / "docs" / "writing-a-pack.md"
STEP = re.compile(
    r"^\$ graphmem ontology (?P<command>.+)\n(?P<answer>(?:[^$`\n].*\n)*)"
    r"|Add\s(?:this\srow|these\srows)\sto\sthe\s\*\*(?P<to>\w+)\*\*[^|]+(?P<table>(?:\|.*\n)+)"
    r"|Change\s`(?P<old>[^`]+)`\sto\s`(?P<new>[^`]+)`\sin\sthe\s\*\*(?P<within>\w+)\*\*",
    re.MULTILINE,
)


def add_rows(sheet, table):
    header, _, *rows = (
        [cell.replace("\\|", "|") for cell in line.strip("| ").split(" | ")]
        for line in table.splitlines()
    )
    columns = [cell.value for cell in sheet[1]]
    for row in rows:
        sheet.append({columns.index(c) + 1: value for c, value in zip(header, row, strict=True)})


def test_the_guide_leads_from_nothing_to_a_tested_pack(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    guide, exits = GUIDE.read_text("utf-8"), []
    for step in STEP.finditer(guide):
        if step["command"]:
            result = CliRunner().invoke(app, shlex.split(step["command"]), catch_exceptions=False)
            parts = re.split(r"^\.\.\.\n|\.\.\.", step["answer"], flags=re.MULTILINE)
            answer = ".*".join(map(re.escape, parts))
            assert re.fullmatch(answer, result.stdout, re.DOTALL), result.stdout
            exits.append(result.exit_code)
            continue
        book = openpyxl.load_workbook("clinic.xlsx")
        if step["table"]:
            add_rows(book[step["to"]], step["table"])
        else:
            [cell] = (c for row in book[step["within"]] for c in row if c.value == step["old"])
            cell.value = step["new"]
        book.save("clinic.xlsx")
    assert len(exits) == guide.count("\n$ ")
    assert exits == [0, 0, 1, 0, 1, 0, 0, 0]
