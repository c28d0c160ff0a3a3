"""Serves the page on the loopback address, and on no other."""

import socket

import uvicorn

from graphmem.errors import InputError
from graphmem.memory import Memory
from graphmem.web.app import create_app
from graphmem.web.guard import LOOPBACK, Guard, Launch


class Server:
    """Listens from the start, so its link can be opened before `run` is called."""

    def __init__(self, memory: Memory, port: int = 0) -> None:
        try:
            self._socket = socket.create_server((LOOPBACK, port))
        except OSError as error:
            raise InputError(
                f"Cannot listen on port {port}: {error.strerror}. Choose another, or none."
            ) from error
        self.launch = Launch(self._socket.getsockname()[1])
        self.app = create_app(memory, self.launch)
        config = uvicorn.Config(
            Guard(self.app, self.launch),
            access_log=False,
            log_config=None,
            lifespan="off",
            proxy_headers=False,
            server_header=False,
            ws="none",
        )
        self._uvicorn = uvicorn.Server(config)

    def run(self) -> None:
        """Until `stop` or a signal. Requests that are under way are finished."""
        with self._socket:
            self._uvicorn.run([self._socket])

    def stop(self) -> None:
        self._uvicorn.should_exit = True
