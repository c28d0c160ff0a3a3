"""What every request must pass, and the headers that every response carries."""

import secrets
from dataclasses import dataclass, field

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"
MAX_BODY = 131_072  # Bytes: the longest text that the API takes, with every character escaped.

_POLICY = (
    "default-src 'none'",
    *(f"{kind}-src 'self'" for kind in ("script", "style", "img", "connect")),
    *(f"{what} 'none'" for what in ("base-uri", "form-action", "frame-ancestors", "trusted-types")),
    "require-trusted-types-for 'script'",  # The browser itself refuses to parse a string as HTML.
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def _secret() -> str:
    return secrets.token_urlsafe(32)


def _is_same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())


@dataclass
class Launch:
    """One run of the server, and its secrets.

    A browser is started with the `ticket`, which buys the token once, because other accounts on
    the machine can read a program's arguments.
    """

    port: int
    token: str = field(default_factory=_secret, repr=False)
    ticket: str | None = field(default_factory=_secret, repr=False)

    @property
    def origin(self) -> str:
        return f"http://{LOOPBACK}:{self.port}"

    @property
    def link(self) -> str:
        """A fragment is never sent, so it reaches no log and no Referer."""
        return f"{self.origin}/#token={self.token}"

    @property
    def ticket_link(self) -> str:
        return f"{self.origin}/#ticket={self.ticket}"

    def admits(self, authorization: str, path: str) -> bool:
        scheme, _, given = authorization.partition(" ")
        if scheme.lower() != "bearer":
            return False
        if path == "/api/session" and self.ticket and _is_same(given, self.ticket):
            self.ticket = None
            return True
        return _is_same(given, self.token)


def _refusal(launch: Launch, path: str, headers: Headers) -> tuple[int, str] | None:
    port = "" if launch.port == 80 else f":{launch.port}"
    host, length = headers.get("host", "").lower(), headers.get("content-length", "0")
    if host not in (f"{LOOPBACK}{port}", f"localhost{port}"):
        return 403, f"The Host header must be {LOOPBACK}{port} or localhost{port}."
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return 403, "Requests from other sites are refused."
    is_public = path == "/" or path.startswith("/static/")  # The page's own code, and no data.
    if not (is_public or launch.admits(headers.get("authorization", ""), path)):
        return 401, "Send the token that `graphmem ui` printed, as 'Authorization: Bearer TOKEN'."
    if "transfer-encoding" in headers or not length.isdecimal():
        return 411, "A request with a body needs a Content-Length."
    if int(length) > MAX_BODY:
        return 413, f"That is too long: a request holds at most {MAX_BODY:,} bytes."
    return None


class Guard:
    """Refuses a request on its headers alone, before any of its body is read."""

    def __init__(self, app: ASGIApp, launch: Launch) -> None:
        self._app, self._launch = app, launch

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._app
        if refusal := _refusal(self._launch, scope["path"], Headers(scope=scope)):
            status, detail = refusal
            challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
            app = JSONResponse({"detail": detail}, status, challenge)
        await app(scope, receive, send_with_headers)
