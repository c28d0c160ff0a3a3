import csv
import io
from datetime import date

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphmem import PackError
from graphmem.riskmap.tables import read_rows

ROWS = [{"id": "creme", "names": "crème, brûlée"}, {"id": "tart", "names": "tart"}]
PLAIN = 'id,names\ncreme,"crème, brûlée"\ntart,tart\n'
# The same examples on every run, and no clock.
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)


def read(folder, content, name="concepts.csv"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_rows(folder)


def workbook(file, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        "sep=;\nid;names\ncreme;crème, brûlée\ntart;tart",
        "id\tnames\ncreme\tcrème, brûlée\ntart\ttart",
        "Desserts, names and more\n\n ID ;Names;\n;;\ncreme;crème, brûlée;\n\ntart;tart;\n",
        'names,id\n"crème,\xa0brûlée",creme\u200b\nnames,id\ntart,tart\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    assert [row.cells for row in read(tmp_path, content)] == ROWS


def test_rows_are_numbered_as_a_spreadsheet_shows_them(tmp_path):
    rows = read(tmp_path, 'Title\n\nid,names\na,"one\ntwo｜三"\n\nb,b\n')
    assert [row.number for row in rows] == [4, 6]
    assert rows[0].entries("names") == ["one", "two", "三"]


def test_a_download_from_google_sheets_is_named_by_its_sheet(tmp_path):
    assert read(tmp_path, PLAIN, "All about risks - Concepts.csv")[0].table == "concepts"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (PLAIN.encode("cp1252"), "line 2: not UTF-8"),
        (PLAIN.encode("utf-16"), "CSV UTF-8"),
        ("", "no header row"),
        ("id,nmaes\na,b", "Did you mean 'names'"),
        ("id,names,Names\na,b,c", "two columns"),
        ("names,kind\na,food", "lacks the column 'id'"),
        ("id,names\na,b,c", "row 2: 'c' is under no column"),
        ('id,names\na,"b\nc,d', "row 2: a quote is broken"),
    ],
)
def test_an_unusable_table_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(PackError, match=cause):
        read(tmp_path, content)


def test_a_workbook_may_have_titles_numbers_booleans_and_notes(tmp_path):
    file = workbook(
        tmp_path / "pack.xlsx",
        Concepts=[
            ["Our list", date(2025, 3, 1)],
            [],
            ["ID", "Names", "Open", "Remarks"],
            ["ecstasy", 420, True, date(2025, 3, 1)],
        ],
        About=[["key", "value"], ["reviewed", date(2025, 3, 1)]],
        Notes=[["anything at all"]],
        Sheet3=[],
    )
    concept, about = read_rows(file)
    assert (concept["names"], concept["open"]) == ("420", "True")
    assert concept.place("id") == f"{file}, sheet Concepts, row 4, column id"
    assert about["value"].startswith("2025-03-01")


@pytest.mark.parametrize(
    ("cell", "cause"),
    [(date(2025, 1, 2), "a date"), ("#NAME?", "an error"), ("=A1", "a formula with no saved")],
)
def test_a_cell_whose_text_the_spreadsheet_lost_is_refused(tmp_path, cell, cause):
    file = workbook(tmp_path / "pack.xlsx", concepts=[["id", "ages"], ["pup", cell]])
    with pytest.raises(PackError, match=f"row 2, column ages: the spreadsheet holds {cause}"):
        read_rows(file)


def test_a_cell_merged_downwards_holds_for_each_row(tmp_path):
    rows = [["id", "is_a"], ["pug", "dog"], ["beagle"]]
    book = openpyxl.load_workbook(file := workbook(tmp_path / "concepts.xlsx", Sheet1=rows))
    book.active.merge_cells("B2:B3")
    book.save(file)
    assert [row["is_a"] for row in read_rows(file)] == ["dog", "dog"]


def test_a_damaged_or_empty_workbook_is_refused(tmp_path):
    file = workbook(tmp_path / "pack.xlsx", Sheet1=[])
    with pytest.raises(PackError, match="holds no tables"):
        read_rows(file)
    file.write_bytes(file.read_bytes()[:900])
    with pytest.raises(PackError, match="cannot be read as a workbook"):
        read_rows(file)


cells = st.text("abé猫 ,;\t\"'|\n=-1", min_size=1, max_size=12).map(str.strip).filter(bool)


@seeded
@given(
    rows=st.lists(st.tuples(cells, cells, cells), max_size=4),
    header=st.permutations(["said", "Asked", "EXPECT"]),
    separator=st.sampled_from(",;\t"),
    ending=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
    above=st.lists(st.sampled_from([[], ["Cases, so far"], ["", "", ""]]), max_size=3),
)
def test_whatever_a_spreadsheet_writes_is_read_back(
    tmp_path_factory, rows, header, separator, ending, quoting, encoding, above
):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting)
    writer.writerows([*above, header, *rows])
    found = read(tmp_path_factory.mktemp("pack"), text.getvalue().encode(encoding), "cases.csv")
    assert [tuple(row[name.lower()] for name in header) for row in found] == rows
    assert [row.number - len(above) - 2 for row in found] == list(range(len(rows)))


@seeded
@given(at=st.integers(0, len(PLAIN)), noise=st.binary(max_size=6))
def test_a_damaged_table_gives_clean_rows_or_names_the_file(tmp_path_factory, at, noise):
    content = PLAIN.encode()
    try:
        rows = read(tmp_path_factory.mktemp("pack"), content[:at] + noise + content[at + 1 :])
    except PackError as error:
        assert "concepts.csv" in str(error)
    else:
        assert all(cell and cell == cell.strip() for row in rows for cell in row.cells.values())
