"""Faults that `merge` and `lint` find, on maps small enough to read."""

from datetime import timedelta

import pytest

from graphmem.riskmap.lint import lint
from graphmem.riskmap.merge import merge
from graphmem.riskmap.tables import read_rows

RISKS = "condition,hazard,severity,reason,provenance\n"
BASE = """id,kind,names,is_a
pet,animal,pet,
cat,,cat|kitty,pet
lily,plant,lily|stargazer,
"""


@pytest.fixture
def merged_with(tmp_path):
    def merged_with(**tables):
        base = {"concepts": BASE, "risks": RISKS + "cat,lily,critical,Toxic.,us"}
        for name, pack in (("base", base), ("added", tables)):
            (tmp_path / name).mkdir()
            for table, text in pack.items():
                (tmp_path / name / f"{table}.csv").write_text(text, encoding="utf-8")
        return merge(read_rows(tmp_path / name) for name in ("base", "added"))

    return merged_with


@pytest.mark.parametrize(
    ("table", "text", "column", "message"),
    [
        ("risks", "cat,lilly,warning,Toxic.,us", "hazard", "Did you mean 'lily'?"),
        ("risks", "cat,Stargazers,warning,Toxic.,us", "hazard", "Did you mean 'lily'?"),
        ("risks", '"cat, pet",lily,warning,Toxic.,us', "condition", "Separate entries with |"),
        ("risks", "cat,lily,warnign,Toxic.,us", "severity", "Did you mean 'warning'?"),
        ("risks", "cat,lily,warning,,us", "reason", "required"),
        ("risks", f"cat,lily,warning,{'x' * 141},us", "reason", "the limit is 140"),
        ("risks", "cat,lily,warning,Toxic.,", "provenance", "who vouches"),
        ("risks", "lily,cat,warning,Toxic.,us", "relation", "name a relation"),
        ("risks", "pet,lily,info,A.,us\npet,lily,warning,B.,us", "severity", "a contradiction"),
        ("concepts", "id,is_a\npet,cat", "is_a", "a cycle: pet is_a cat is_a pet"),
        ("concepts", "id,is_a\nlily,lily", "is_a", "a cycle: lily is_a lily"),
        ("concepts", "id,is_a\nmanx,catt", "is_a", "Did you mean 'cat'?"),
        ("concepts", "id,names\npet,Lilies", "names", "names both 'pet' and 'lily'"),
        ("concepts", 'id,names\ncat,"puss, moggy"', "names", "Separate names with |"),
        ("concepts", "id,names\ncat,!kity", "names", "Did you mean 'kitty'?"),
        ("concepts", "id,names\ncats,moggy", "kind", "Did you mean 'cat'?"),
        ("concepts", "id,kind\nlily,food", "kind", "already of kind plant"),
        ("concepts", "id,lasts\ncat,10", "lasts", "no length of time"),
        ("concepts", "id,ages\ncat,1-2", "ages", "no span of ages"),
        ("concepts", "id,ages\ncat,2y-1y", "ages", "no span of ages"),
        ("cases", "said,asked,expect\na,b,alert\na,b,quiet", "expect", "a contradiction"),
    ],
)
def test_a_fault_is_reported_once_in_the_row_that_brought_it(
    merged_with, tmp_path, table, text, column, message
):
    text = RISKS + text if table == "risks" else text
    [finding] = lint(merged_with(**{table: text}))
    place = f"{tmp_path / 'added' / table}.csv, row {len(text.splitlines())}, column {column}: "
    assert str(finding).startswith(place)
    assert message in finding.message


def test_a_hazard_that_no_request_can_reach_is_reported(merged_with):
    merged = merged_with(
        concepts="id,kind\nplants-with-sharp-leaves,plant",
        risks=RISKS + "cat|pet,plants-with-sharp-leaves,warning,Cuts.,us",
    )
    [finding] = lint(merged)
    assert "no request can reach" in finding.message


def test_a_name_marked_as_ambiguous_may_be_shared(merged_with):
    assert lint(merged_with(concepts="id,kind,names\ntelescope,product,stargazer?")) == []


def test_ids_and_keywords_are_read_as_people_type_them(merged_with):
    merged = merged_with(
        concepts='id,is_a,open,ages,lasts\nYoung Cat,Ｃａｔ.,TRUE,0m – 1 year,"1,5 weeks"',
        risks=RISKS + "young_cat,Lily,Off.,,us",
    )
    young = merged.concepts["young-cat"]
    assert lint(merged) == []
    assert (young.kind, young.open, young.lasts) == ("animal", True, timedelta(days=10.5))
    assert young.ages == (timedelta(0), timedelta(days=365.25))
    assert merged.risks["young-cat", "keeps", "lily"].severity == "off"


def test_a_later_pack_adds_takes_away_and_overrides(merged_with):
    merged = merged_with(
        concepts="id,names\ncat,moggy|!kitty", risks=RISKS + "cat,lily,info,Mild.,them"
    )
    assert lint(merged) == []
    assert list(merged.concepts["cat"].names) == ["cat", "moggy"]
    assert [(risk.severity, risk.provenance) for risk in merged.risks.values()] == [
        ("info", "them")
    ]
