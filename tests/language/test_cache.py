import pickle
from datetime import timedelta

import pytest

from graphmem.language.cache import cached


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHMEM_CACHE", str(tmp_path))
    return tmp_path


def test_a_value_is_built_once_for_each_key():
    assert [cached("it", key, lambda n=n: n) for n, key in enumerate("aba")] == [0, 1, 0]


@pytest.mark.parametrize("content", [b"", b"\x80\x05damaged", pickle.dumps(timedelta(1))])
def test_a_damaged_file_or_one_with_an_unlisted_class_is_built_again(folder, content):
    cached("it", "key", lambda: "old")
    next(folder.glob("*.pickle")).write_bytes(content)
    assert cached("it", "key", lambda: "new") == "new"


def test_only_a_few_files_are_kept(folder):
    for number in range(20):
        cached("it", str(number), lambda: "value")
    assert len(list(folder.glob("*.pickle"))) == 8


def test_a_folder_that_cannot_be_made_only_costs_time(folder, monkeypatch, caplog):
    (folder / "file").touch()
    monkeypatch.setenv("GRAPHMEM_CACHE", str(folder / "file" / "cache"))
    assert cached("it", "key", lambda: "value") == "value"
    assert "GRAPHMEM_CACHE" in caplog.text
