"""What both sides of the speed benchmark share. It needs only the standard library."""

import json
import os
import resource
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

WORK = Path(os.environ["SPEED_WORK"])
SCRATCH = WORK / "scratch"
USER = "ana"
FIRST_REQUEST = "Which flowers make a good centerpiece?"


def texts(name: str) -> list[str]:
    """One of the lists that `ours.choose_texts` wrote."""
    return list(json.loads((WORK / "texts" / f"{name}.json").read_text(encoding="utf-8")))


def milliseconds(call: Callable[[T], object], argument: T) -> float:
    start = time.perf_counter()
    call(argument)
    return 1000 * (time.perf_counter() - start)


def each(call: Callable[[T], object], arguments: Iterable[T]) -> list[float]:
    return [milliseconds(call, argument) for argument in arguments]


def requests(ask: Callable[[str], object]) -> dict[str, list[float]]:
    """Each request is new to the process, so no cache has seen it."""
    each(ask, texts("warm-up"))
    return {kind: each(ask, texts(kind)) for kind in ("short", "typical")}


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def since_launch() -> dict[str, float]:
    return {"seconds": time.time() - float(os.environ["SPEED_LAUNCH"]), "mb": peak_megabytes()}


def serve(*steps: Callable[..., Any]) -> None:
    """Runs the step that the command line names, and prints its result as the last line."""
    step = next(step for step in steps if step.__name__ == sys.argv[1])
    print(json.dumps(step(*json.loads(sys.argv[2]))))
