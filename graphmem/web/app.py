"""Puts the page's files and the API's routes together. `server` puts the guard before them."""

from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPBearer

from graphmem.errors import AccessError, GraphmemError, InputError, NotFoundError
from graphmem.memory import Memory
from graphmem.web import activity, controls, conversations, erasing, facts, trying
from graphmem.web.common import Body
from graphmem.web.guard import Launch

_HERE = Path(__file__).parent
# Not left to `mimetypes`: Windows' registry may call a script plain text, and then it will not run.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_FILES = {
    file.name: file
    for file in (*(_HERE / "static").iterdir(), _HERE.parent / "graph/static/cytoscape.min.js")
    if file.suffix in _TYPES
}
_STATUSES = {InputError: 400, AccessError: 403, NotFoundError: 404}


class Problem(Body):
    detail: str


class Session(Body):
    token: str


def _file(name: str) -> FileResponse:
    if not (file := _FILES.get(name)):
        raise HTTPException(404)
    return FileResponse(file, media_type=_TYPES[file.suffix])


async def _failed(request: Request, error: GraphmemError) -> JSONResponse:
    status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 503)
    return JSONResponse({"detail": str(error)}, status)


async def _malformed(request: Request, error: RequestValidationError) -> JSONResponse:
    """FastAPI's own answer is a list that repeats the input. This one reads like the others."""
    faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}." for fault in error.errors())
    return JSONResponse({"detail": " ".join(faults)}, 422)


def create_app(memory: Memory, launch: Launch) -> FastAPI:
    # No Swagger or ReDoc page, since both load their scripts from a CDN.
    app = FastAPI(
        title="graphmem ui",
        version="1",
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        # FastAPI would hand requests to OpenTelemetry wherever the environment asks for that.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={GraphmemError: _failed, RequestValidationError: _malformed},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.memory = memory
    api = APIRouter(
        prefix="/api",
        dependencies=[Depends(HTTPBearer())],  # For the schema. The guard checks the token.
        responses={"4XX": {"model": Problem}, "503": {"model": Problem}},
    )

    @api.post("/session")
    def session() -> Session:
        """Trades the one-time ticket, sent in place of the token, for the token."""
        return Session(token=launch.token)

    for part in (facts, conversations, trying, erasing, controls, activity):
        api.include_router(part.router)
    app.include_router(api)
    app.add_api_route("/", lambda: _file("index.html"), include_in_schema=False)
    app.add_api_route("/static/{name}", _file, include_in_schema=False)
    return app
