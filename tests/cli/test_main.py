import os
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from graphmem.cli.app import app

ROOT = Path(__file__).parents[2]


def test_help_loads_no_model_and_no_database():
    started = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "graphmem", "--help"],
        capture_output=True,
        text=True,
        check=True,
        cwd=ROOT,
    )
    loaded = {line.split("|")[-1].strip() for line in started.stderr.splitlines()}
    assert "recall" in started.stdout
    assert "typer" in loaded
    assert not loaded & {"sqlalchemy", "onnxruntime", "numpy", "litellm"}


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_broken_pipe_is_quiet(store, options):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "graphmem", "admin", "policy", "--store", store, *options]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, cwd=ROOT)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


def test_every_command_takes_json():
    def leaves(command):
        children = getattr(command, "commands", {}).values()
        return [leaf for child in children for leaf in leaves(child)] or [command]

    commands = leaves(get_command(app))
    assert len(commands) > 30
    assert [c.name for c in commands if not any("--json" in p.opts for p in c.params)] == []


def test_the_version_is_shown(run):
    assert run("--version").out.startswith("graphmem ")


@pytest.mark.parametrize(
    ("args", "code", "cause"),
    [
        (["facts", "--user", ""], 2, "user must be text"),
        (["add"], 2, "There is no text"),
        (["add", "Hello", "--role", "system"], 2, "--role"),
        (["add", "Hello", "--at", "03/04/2024"], 2, "--at is ambiguous"),
        (["add", "Hello", "--metadata", "{a"], 2, "--metadata is not valid JSON"),
        (["add", "Hello", "--metadata", "[]"], 2, "JSON object"),
        (["add", "Hello", "--consent", "helth"], 2, "health"),
        (["facts", "--mount", "personal=write"], 2, "ro or rw"),
        (["remember", "eats", "cake"], 2, "not a relation"),
        (["admin", "policy", "--retention-days", "soon"], 2, "number of days"),
        (["--pack", "mine", "ontology", "lint"], 2, "--pack cannot come before"),
        (["pin", "f_nothing"], 1, "f_nothing"),
        (["facts", "--shared", "team"], 1, "not a member"),
    ],
)
def test_an_error_is_one_line_that_names_the_cause(run, args, code, cause):
    run("resume")
    result = run(*args, "--json")
    assert (result.code, result.out) == (code, "")
    assert cause in result.err
    assert len(result.err.splitlines()) == 1


def test_a_file_that_is_no_store_is_left_alone(run, store):
    store.write_text("A shopping list. " * 20)
    result = run("add", "Hello")
    assert result.code == 1
    assert "not a graphmem store" in result.err
    assert store.read_text() == "A shopping list. " * 20


def test_standard_input_must_be_utf8(run):
    assert "not UTF-8" in run("add", stdin=b"caf\xe9").err


def test_users_words_are_never_interpreted(run):
    words = "I have a cat [bold]named[/red] :smile: \x1b[2J\x9b0m Miso"
    shown = [run("add", words, "--conversation", "[/x]"), run("facts"), run("search", "cat")]
    for result in [*shown, run("recall", "Lilies?"), run("log"), run("reset", "--dry-run")]:
        assert "[bold]named[/red] :smile:" in result.out
        assert not {"\x1b", "\x9b"} & set(result.out)
    assert words in [item["text"] for item in run("search", "cat", "--json").json]
