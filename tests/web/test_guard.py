import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from graphmem import InputError
from graphmem.cli import main
from graphmem.web.guard import MAX_BODY
from graphmem.web.server import Server

RESET = {"what": "everything", "dry_run": False}


def routes(api):
    paths = api.get("/openapi.json").json()["paths"]
    return [(method.upper(), path) for path, methods in paths.items() for method in methods]


@pytest.mark.parametrize("authorization", ["", "Bearer", "Bearer wrong", "Bearer é".encode()])
def test_no_route_answers_without_the_token(api, authorization):
    for method, path in [*routes(api), ("GET", "/api/openapi.json")]:
        answer = api.request(method, path[4:], headers={"Authorization": authorization})
        assert (path, answer.status_code) == (path, 401)


def test_the_token_counts_only_in_its_header(api, launch):
    headers = {"Authorization": "", "Cookie": f"token={launch.token}"}
    assert api.get("/facts", params={"token": launch.token}, headers=headers).status_code == 401


def test_the_page_itself_holds_no_token_and_no_data(api, launch):
    answer = api.get(launch.origin, headers={"Authorization": ""})
    assert answer.status_code == 200
    assert launch.token not in answer.text
    assert not re.search(r"\bana\b|https?://", answer.text)


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "127.0.0.1"},
        {"Host": "localhost.example:{port}"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1"},
        {"Origin": "null"},
    ],
    ids=str,
)
def test_another_host_or_origin_is_refused_even_with_the_token(api, launch, memory, headers):
    memory.add("I have a cat.")
    headers = {name: value.format(port=launch.port) for name, value in headers.items()}
    assert api.post("/erase", json=RESET, headers=headers).status_code == 403
    assert api.get(launch.origin, headers=headers).status_code == 403
    assert memory.facts()


def test_localhost_is_the_same_place(api, launch):
    host = f"localhost:{launch.port}"
    assert api.get("/state", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200


def test_the_ticket_buys_the_token_once_and_nothing_else(api, own_server):
    launch, _ = own_server
    headers = {"Authorization": f"Bearer {launch.ticket}"}
    assert api.get(f"{launch.origin}/api/facts", headers=headers).status_code == 401
    assert api.post(f"{launch.origin}/api/session", headers=headers).json()["token"] == launch.token
    assert api.post(f"{launch.origin}/api/session", headers=headers).status_code == 401


def test_one_launchs_token_does_not_open_another(api, own_server):
    assert api.get(f"{own_server[0].origin}/api/facts").status_code == 401


def test_a_body_is_bounded(api):
    assert api.post("/facts", json={"text": "x" * MAX_BODY}).status_code == 413
    assert api.post("/facts", content=iter([b'{"text": "Hello"}'])).status_code == 411


def test_answers_and_refusals_alike_carry_the_policy(api, launch):
    refused = api.get("/facts", headers={"Authorization": ""})
    for answer in (api.get(launch.origin), api.get("/facts"), api.get("/nowhere"), refused):
        assert answer.headers["content-security-policy"].startswith("default-src 'none'; ")
        assert "unsafe" not in answer.headers["content-security-policy"]
        assert answer.headers["cache-control"] == "no-store"
        assert answer.headers["referrer-policy"] == "no-referrer"
        assert "access-control-allow-origin" not in answer.headers


@pytest.mark.parametrize("path", ["/static/..%2Fapp.py", "/static/app.py", "/docs", "/api/cypher"])
def test_nothing_else_is_served(api, launch, path):
    assert api.get(f"{launch.origin}{path}").status_code == 404


def test_the_manual_lists_exactly_the_routes(api):
    manual = (Path(__file__).parents[2] / "docs/ui.md").read_text(encoding="utf-8")
    listed = re.findall(r"`(GET|POST|PUT) (/api/[^`?]+)", manual)
    assert {*listed} == {*routes(api), ("GET", "/api/openapi.json")}


def test_a_port_that_is_taken_is_named(memory, launch):
    with pytest.raises(InputError, match=f"port {launch.port}"):
        Server(memory, launch.port)


def test_a_missing_extra_says_what_to_install(store, monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "graphmem.web.server")
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    with pytest.raises(SystemExit):
        main(["ui", "--store", str(store)])
    assert "graphmem[ui]" in capsys.readouterr().err


@pytest.mark.skipif(os.name != "posix", reason="It sends Ctrl+C, and its browser is a script.")
def test_the_command_serves_on_loopback_until_interrupted(memory, store, tmp_path):
    memory.add("I have a cat.")
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    os.mkfifo(opened)
    browser.write_text(f'#!/bin/sh\necho "$1" > "{opened}"\n')
    browser.chmod(0o700)
    command = [sys.executable, "-m", "graphmem", "ui", "--store", store, "--user", "ana"]
    options = {"env": {**os.environ, "BROWSER": str(browser)}, "text": True}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, **pipes, **options) as process:
        try:
            origin, token = process.stdout.readline().strip().split("/#token=")
            given = opened.read_text()
            headers = {"Authorization": f"Bearer {token}"}
            answer = httpx.get(f"{origin}/api/facts", headers=headers, timeout=30, trust_env=False)
        finally:
            process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+", origin)
    assert answer.json()["facts"][0]["text"] == "I have a cat."
    assert given.startswith(f"{origin}/#ticket=")
    assert token not in given + err
    assert (process.returncode, out, len(err.splitlines())) == (0, "", 1)
