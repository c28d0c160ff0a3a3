import io
import json
import os
import sys
from collections import OrderedDict
from typing import NamedTuple

import pytest

from graphmem.cli import inputs, main
from graphmem.state import waiting


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def run(store, monkeypatch, capsys):
    """Runs the command in this process, as Ana. With `answers`, she sits at a terminal."""
    for name in [name for name in os.environ if name.startswith("GRAPHMEM_")]:
        if name not in ("GRAPHMEM_EMBEDDER", "GRAPHMEM_CACHE"):
            monkeypatch.delenv(name)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    for name, value in {"GRAPHMEM_STORE": store, "GRAPHMEM_USER": "ana", "COLUMNS": 200}.items():
        monkeypatch.setenv(name, str(value))

    def run_(*args, stdin="", answers=None):
        typed = stdin if answers is None else "".join(f"{answer}\n" for answer in answers)
        data = typed if isinstance(typed, bytes) else typed.encode()
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as stopped:
            patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
            # Words that wait for consent die with the process, and each run stands for one.
            patch.setattr(waiting, "_rooms", OrderedDict())
            patch.setattr(waiting, "_sizes", {})
            if answers is not None:
                patch.setattr(inputs, "has_terminal", lambda: True)
            main([str(arg) for arg in args])
        return Result(stopped.value.code, *capsys.readouterr())

    return run_


@pytest.fixture
def known(run):
    """The concepts of the current facts."""
    return lambda *options: [fact["concept"] for fact in run("facts", "--json", *options).json]


@pytest.fixture
def cat(run):
    """The id of the fact that Ana has a cat."""
    return run("add", "I have a cat.", "--conversation", "pets", "--json").json["facts"][0]["id"]
