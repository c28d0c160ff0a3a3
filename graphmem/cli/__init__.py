"""The `graphmem` command.

Its modules import the library inside their functions, so that `--help` loads no model or database.
"""

import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from graphmem.cli import output
from graphmem.errors import GraphmemError, InputError


def main(args: Sequence[str] | None = None) -> NoReturn:
    """Exits with 2 for input that cannot be used, and with 1 for any other failure."""
    from graphmem.cli.app import app

    if isinstance(sys.stdout, io.TextIOWrapper):  # Not every terminal can show every script.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            app(args, prog_name="graphmem")
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes once more on its way out, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (GraphmemError, OSError) as error:
        output.note(f"Error: {error}", style="red")
        sys.exit(2 if isinstance(error, InputError) else 1)
    sys.exit(0)
