import pytest

from graphmem.cli import main


@pytest.fixture
def command(store, capsys, monkeypatch):
    """Runs the command in this process as Ana, and gives its exit code, output and errors."""
    monkeypatch.setenv("COLUMNS", "200")
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def run(*args):
        with pytest.raises(SystemExit) as stopped:
            main(["--store", str(store), "--user", "ana", *map(str, args)])
        return stopped.value.code, *capsys.readouterr()

    return run
