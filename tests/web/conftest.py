import threading
from contextlib import ExitStack, contextmanager

import httpx
import pytest
from playwright.sync_api import expect

from graphmem.web.server import Server

PATIENCE = 30_000  # Milliseconds. Only a failing test waits this long.


@contextmanager
def running(memory):
    server = Server(memory)
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        yield server
    finally:
        server.stop()
        thread.join()


@pytest.fixture(scope="module")
def shared_server():
    with running(None) as server:
        yield server


@pytest.fixture
def serve(shared_server):
    """Puts a memory behind the module's server, and returns the launch."""

    def serve_(memory):
        shared_server.app.state.memory = memory
        return shared_server.launch

    return serve_


@pytest.fixture
def memory(open_memory):
    """As `graphmem ui` opens it: with no consent but what is recorded."""
    return open_memory(consent=())


@pytest.fixture
def launch(serve, memory):
    return serve(memory)


@pytest.fixture
def own_server(memory):
    """For a test that stops the server, or spends its ticket."""
    with ExitStack() as stack:
        yield stack.enter_context(running(memory)).launch, stack.close


@pytest.fixture(scope="module")
def api_client(shared_server):
    launch = shared_server.launch
    headers = {"Authorization": f"Bearer {launch.token}"}
    options = {"headers": headers, "timeout": PATIENCE / 1000, "trust_env": False}
    with httpx.Client(base_url=f"{launch.origin}/api", **options) as client:
        yield client


@pytest.fixture
def api(api_client, launch):
    return api_client


@pytest.fixture(scope="module")
def context(browser):
    expect.set_options(timeout=PATIENCE)
    context = browser.new_context(locale="en-GB", timezone_id="UTC", reduced_motion="reduce")
    context.set_default_timeout(PATIENCE)
    return context


@pytest.fixture
def page(context, atlas):
    """Fails its test on a script error, a breach of the policy, or a request to another host."""
    page, faults = context.new_page(), []

    def on_console(message):
        if message.type in ("error", "warning") and "Failed to load resource" not in message.text:
            faults.append(message.text)

    def on_request(request):
        if not request.url.removeprefix("blob:").startswith("http://127.0.0.1:"):
            faults.append(request.url)

    page.on("console", on_console)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", on_request)
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def visit(page, launch):
    def visit_(section=None):
        page.goto(launch.link)
        expect(page.locator("#facts .card").first).to_be_visible()
        if section:
            page.get_by_role("link", name=section).click()

    return visit_
