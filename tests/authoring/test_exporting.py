import openpyxl
import pytest

from graphmem import InputError, PackError
from graphmem.authoring.exporting import export
from graphmem.authoring.packs import find_packs
from graphmem.authoring.starting import start_pack
from graphmem.riskmap.merge import merge
from graphmem.riskmap.tables import read_rows


def content(path):
    return sorted(((row.table, row.cells) for row in read_rows(path)), key=lambda row: row[0])


def meaning(concepts):
    return [
        (c.id, c.kind, c.open, c.category, c.lasts, c.ages, {k: [*v] for k, v in c.lists.items()})
        for c in concepts.values()
    ]


def test_cells_stay_text_and_notes_are_kept(tmp_path):
    values = ["=1+1", "+44", "-x", "@home", "1-2", "10d", "007", "TRUE", "1e5", "#N/A", "猫"]
    (pack := tmp_path / "pack").mkdir()
    rows = "".join(f"c{number},{value},a note\n" for number, value in enumerate(values))
    (pack / "concepts.csv").write_text(f"id,names,notes\n{rows}", encoding="utf-8")
    export(*find_packs([pack]), out := tmp_path / "out.xlsx")

    cells = openpyxl.load_workbook(out)["concepts"]["C"][1:]
    assert [(c.value, c.data_type, c.number_format) for c in cells] == [
        (value, "s", "@") for value in values
    ]
    assert content(out) == content(pack)
    assert read_rows(out)[0]["notes"] == "a note"


def test_all_built_in_packs_load_back_from_one_workbook_as_the_same_map(tmp_path, atlas):
    export(None, out := tmp_path / "map.xlsx")
    loaded = merge([read_rows(out)])
    assert loaded.findings == []
    assert set(loaded.risks.values()) == set(atlas.map.risks)
    assert meaning(loaded.concepts) == meaning(atlas.map.concepts)


def test_a_workbook_is_replaced_only_on_request_and_never_inside_the_pack(tmp_path, own_pack):
    [pack] = find_packs([own_pack])
    (out := tmp_path / "out.xlsx").write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        export(pack, out)
    assert out.read_text() == "mine"
    export(pack, out, replace=True)
    assert content(out) == content(own_pack)
    with pytest.raises(InputError, match="part of the pack"):
        export(pack, own_pack / "copy.xlsx", replace=True)


def test_a_cell_that_no_workbook_can_hold_is_named(tmp_path):
    (pack := tmp_path / "pack").mkdir()
    (pack / "concepts.csv").write_text("id,names\nbell,ding\x07")
    with pytest.raises(PackError, match="column names"):
        export(*find_packs([pack]), tmp_path / "out.xlsx")


def test_a_new_folder_and_a_new_workbook_hold_the_same_pack_and_are_never_overwritten(tmp_path):
    folder, book = tmp_path / "pack", tmp_path / "pack.xlsx"
    for path in (folder, book):
        start_pack(path)
        with pytest.raises(InputError, match="already exists"):
            start_pack(path)
    assert content(folder) == content(book) != []
