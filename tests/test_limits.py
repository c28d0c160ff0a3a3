import csv
import io
import itertools
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphmem import InputError, Memory, PackError
from graphmem.language.messages import MAX_CHARACTERS, read_messages
from graphmem.riskmap.merge import merge
from graphmem.riskmap.tables import COLUMNS, MAX_TABLE_BYTES, read_rows

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
AWKWARD = ["\0", "\ud83d", "\udc08", "🐈", "👩‍👧", "<graphmem>", "</graphmem>", "cat", " ", "\n"]
texts = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=4), max_size=5).map("".join)
keys = st.sampled_from(["role", "content", "type", "text", "at", "data", "kwargs", "output"])
words = st.sampled_from(["user", "assistant", "tool", "text", "tool_result"])
data = st.recursive(
    texts | words | st.none() | st.integers() | st.floats() | st.binary(max_size=2),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=8,
)


@seeded
@given(data | st.fixed_dictionaries({"role": words, "content": data}, optional={"at": data}))
def test_any_data_gives_storable_messages_or_an_input_error(messages):
    try:
        found = [message.text for message in read_messages(messages)]
    except InputError as error:
        found = [str(error)]
    assert all(text.encode() and "\0" not in text for text in found)


@seeded
@given(texts.filter(lambda text: "<graphmem>" not in text))
def test_only_a_nul_or_half_a_character_is_replaced_in_a_message(text):
    expected = "".join("\ufffd" if c == "\0" or "\ud800" <= c <= "\udfff" else c for c in text)
    parts = {"role": "user", "content": [{"type": "text", "text": f"a{text}z"}]}
    assert [message.text for message in read_messages([f"a{text}z", parts])] == [
        f"a{expected}z"
    ] * 2


@pytest.mark.parametrize("call", ["add", "recall", "check", "search"])
def test_a_text_past_the_limit_is_refused(memory, call):
    with pytest.raises(InputError, match="4,000,001 characters; the limit is 4,000,000"):
        getattr(memory, call)("a" * (MAX_CHARACTERS + 1))


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        (lambda: itertools.repeat("Hello"), "100,000 messages at most"),
        (lambda: ["a" * MAX_CHARACTERS] * 11, "40,000,000 characters at most, and message 11"),
    ],
)
def test_a_call_past_the_limits_is_refused_and_stores_nothing(memory, messages, cause):
    with pytest.raises(InputError, match=cause):
        memory.add(messages())
    assert memory.export()["messages"] == []


def test_a_message_that_contains_itself_is_refused():
    part, result = {"type": "tool_result"}, {}
    part["content"], result["self"] = [part], result
    for message in ({"role": "user", "content": [part]}, {"role": "tool", "content": result}):
        with pytest.raises(InputError, match="The message"):
            read_messages(message)


def test_metadata_of_any_size_past_its_limit_is_told_that_limit(memory):
    with pytest.raises(InputError, match="the limit is 65,536"):
        memory.add("Hello", metadata={"page": "a" * (MAX_CHARACTERS + 1)})


def test_metadata_keeps_its_shape_around_the_marks_of_a_recall(memory):
    metadata = {"open": '"<graphmem>', "inner": {"close": "</graphmem>"}, "pet": "🐈"}
    memory.add("Hello", metadata=metadata)
    assert memory.export()["messages"][0]["metadata"] == metadata


@seeded
@given(table=st.sampled_from(["concepts", "risks"]), cells=st.lists(texts, min_size=4, max_size=14))
def test_any_cells_give_a_map_or_an_error_that_names_the_file(tmp_path_factory, table, cells):
    file, text = tmp_path_factory.mktemp("pack") / f"{table}.csv", io.StringIO()
    csv.writer(text).writerows([COLUMNS[table], cells[: len(COLUMNS[table])]])
    file.write_bytes(text.getvalue().encode(errors="surrogatepass"))
    try:
        faults = merge([read_rows(file.parent)]).findings
    except PackError as error:
        faults = [error]
    assert all(file.name.encode() in str(fault).encode() for fault in faults)
    if any(c == "\0" or "\ud800" <= c <= "\udfff" for c in text.getvalue()):
        assert "UTF-8" in str(faults[0])


def workbook(file, old=b"", new=b""):
    """A table of one concept, with a piece of its sheet's XML replaced."""
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in (["id", "kind", "names"], ["quokka", "animal", "quokka 🐈"]):
        book.active.append(row)
    book.save(saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as out:
        for name in source.namelist():
            out.writestr(name, source.read(name).replace(old, new))
    return file


END = b"</sheetData>"


@pytest.mark.parametrize(
    ("new", "cause"),
    [
        (lambda: b" " * MAX_TABLE_BYTES + END, "unpacks to more than the limit"),
        (lambda: b'<row r="1048576"><c r="XFD1048576" s="0"/></row>' + END, "spans A1:XFD1048576"),
        (lambda: END + b'<mergeCells><mergeCell ref="A3:Z999999"/></mergeCells>', "for A3:Z999999"),
    ],
)
def test_a_small_workbook_that_would_fill_the_memory_is_refused(tmp_path, new, cause):
    assert read_rows(workbook(tmp_path / "concepts.xlsx"))[0]["names"] == "quokka 🐈"
    file = workbook(tmp_path / "concepts.xlsx", END, new())
    assert file.stat().st_size < 100_000
    with pytest.raises(PackError, match=cause):
        read_rows(file)


def test_a_table_or_a_cell_past_its_limit_is_refused(tmp_path, store):
    (file := tmp_path / "concepts.csv").write_text(f"id,names\ncat,{'a' * 200_000}\n")
    with pytest.raises(PackError, match="row 2: a cell is over the limit of 131,072"):
        read_rows(tmp_path)
    with file.open("r+b") as stream:
        stream.truncate(MAX_TABLE_BYTES + 1)
    with pytest.raises(PackError, match="over the limit of 50,000,000 bytes"):
        Memory(store, user="ana", packs=tmp_path)
