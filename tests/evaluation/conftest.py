import json

import pytest

from graphmem.cli import main


@pytest.fixture
def write(tmp_path):
    """Writes rows as a JSON Lines file."""

    def write_(name, *rows):
        (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return tmp_path / name

    return write_


@pytest.fixture
def evaluate(capsys, tmp_path, monkeypatch):
    """Runs `graphmem eval`. Gives its JSON, its text, or the message of the exit code expected."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "120")

    def evaluate_(*arguments, code=0):
        with pytest.raises(SystemExit) as exit:
            main(["eval", *map(str, arguments)])
        printed = capsys.readouterr()
        assert (exit.value.code or 0) == code, printed.err
        if code:
            return printed.err
        return json.loads(printed.out) if "--json" in arguments else printed.out

    return evaluate_
