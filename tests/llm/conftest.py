import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from graphmem import LLM
from graphmem.language.llm import client


class Provider(ThreadingHTTPServer):
    """An OpenAI-compatible server on loopback that gives the replies it was scripted to give."""

    key = "key-for-the-tests"

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.steps, self.keys = [], [], []
        self.error_headers = {}
        self.closing = threading.Event()

    def script(self, *steps):
        """A step is a reply (data or text), an HTTP status, None to hang up, or a function of the
        question that gives one of these. Earlier requests are forgotten."""
        self.requests, self.steps = [], list(steps)

    @property
    def questions(self):
        return [json.loads(request["messages"][1]["content"]) for request in self.requests]

    @property
    def heard(self):
        return json.dumps(self.requests, ensure_ascii=False)

    def llm(self, model="openai/scripted", **options):
        return LLM(model, **{"api_base": self.url, "api_key": self.key, **options})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        server.keys.append(self.headers["Authorization"])
        step = server.steps.pop(0) if server.steps else {}
        step = step(server.questions[-1]) if callable(step) else step
        if isinstance(step, int):
            error = {"message": f"Trouble with {server.key}", "type": "error"}
            self.reply(step, {"error": error}, server.error_headers)
        elif step is not None:
            content = step if isinstance(step, str) else json.dumps(step)
            message = {"role": "assistant", "content": content}
            completion = {
                "id": "chatcmpl-1",
                "object": "chat.completion",
                "created": 0,
                "model": server.requests[-1]["model"],
                "choices": [{"index": 0, "finish_reason": "stop", "message": message}],
                "usage": {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120},
            }
            self.reply(200, completion, {})

    def reply(self, status, body, headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setattr(client, "BACKOFF", (0.01,) * len(client.BACKOFF))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = Provider()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.closing.set()
    server.shutdown()
    server.server_close()


@pytest.fixture
def with_llm(open_memory, provider):
    """Opens a handle that asks the scripted provider. `memory` is the same scope without it."""

    def open_(read="never", **options):
        return open_memory(llm=provider.llm(read=read), **options)

    return open_
