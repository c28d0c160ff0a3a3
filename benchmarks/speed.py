"""Times graphmem beside mem0, in one run and on the same texts.

    python benchmarks/speed.py FILE --work FOLDER [--postgres URL]

FILE is a transcript or a LongMemEval file; its user turns are the messages and the requests.
The first run installs mem0 into FOLDER and fills the stores, and goes on where it stopped if it
is interrupted. Later runs only measure. mem0 runs with infer=False, the same MiniLM, local Qdrant
and no telemetry, and calls no LLM.
"""

import argparse
import hashlib
import json
import os
import platform
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from speed_report import LARGE, MIDDLE, OTHERS, SIZES, SMALL, report

_SIDES = Path(__file__).resolve().parent / "sides"
# torch goes first, so that no other package chooses its build.
_PEER_PACKAGES = (["torch==2.13.0"], ["mem0ai==2.2.1", "sentence-transformers"])
_LAUNCHES = 3
_BULK = (100, 400)


def _say(what: str) -> None:
    print(what, file=sys.stderr, flush=True)


@dataclass(frozen=True)
class Bench:
    work: Path
    postgres: str | None

    def step(self, side: str, name: str, *arguments: object, **more: str) -> Any:
        """Runs a step in a new process, so that no step warms another's caches."""
        _say(f"{side}: {name} {' '.join(map(str, arguments))}")
        python = self.work / "peer/bin/python" if side == "peer" else sys.executable
        environment = os.environ | {
            "SPEED_WORK": str(self.work),
            "SPEED_POSTGRES": self.postgres or "",
            "SPEED_LAUNCH": str(time.time()),
            "MEM0_DIR": str(self.work / "mem0-home"),
            "MEM0_TELEMETRY": "False",
            "PYTHONDONTWRITEBYTECODE": "",  # Or each start would compile its libraries.
            **more,
        }
        command = [str(python), str(_SIDES / f"{side}.py"), name, json.dumps(arguments)]
        done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True)
        if done.returncode:
            raise SystemExit(f"The step {name!r} of {side}.py failed.")
        return json.loads(done.stdout.splitlines()[-1])

    def choose_texts(self, file: Path) -> dict[str, int]:
        digest, note = hashlib.sha256(file.read_bytes()).hexdigest(), self.work / "texts.json"
        if not note.exists():
            lengths = self.step("preparing", "choose_texts", str(file), LARGE)
            note.write_text(json.dumps([digest, lengths]))
        chosen_from, lengths = json.loads(note.read_text())
        if chosen_from != digest:
            raise SystemExit(f"{self.work} was prepared from another file. Name a new folder.")
        return dict(lengths)

    def prepare_peer(self) -> None:
        if not (installed := self.work / "peer/installed").exists():
            subprocess.run([sys.executable, "-m", "venv", installed.parent], check=True)
            for packages in _PEER_PACKAGES:
                pip = [str(self.work / "peer/bin/pip"), "install", *packages]
                subprocess.run(pip, check=True, stdout=sys.stderr)
            installed.touch()
        for size in (SMALL, MIDDLE):
            if not (self.work / f"mem0-{size}").exists():
                self.step("peer", "fill", size)

    def prepare_ours(self) -> None:
        for smaller, size in pairwise((0, *SIZES)):
            if not (self.work / f"graphmem-{size}.db").exists():
                self.step("preparing", "fill", size, smaller)
        if not (self.work / "graphmem-crowd.db").exists():
            self.step("preparing", "crowd", MIDDLE, OTHERS)
        self.step("preparing", "refresh", OTHERS)

    def measure(self) -> dict[str, Any]:
        step, scratch = self.step, self.work / "scratch"
        offline = {"HF_HUB_OFFLINE": "1"}  # Spares mem0's start its questions to the model hub.
        found: dict[str, Any] = {"embedding": step("ours", "embedding")}
        for size in SIZES:
            found[f"ours {size}"] = step("ours", "warm", size)
            if size != LARGE:
                found[f"peer {size}"] = step("peer", "warm", size, **offline)
        found["without adds"] = step("ours", "without_adds", MIDDLE)
        found["crowded"] = step("ours", "crowded", OTHERS)
        found["bulk"] = {count: step("ours", "bulk", count) for count in _BULK}
        if self.postgres:
            step("preparing", "fill_postgres", user := f"speed-{os.urandom(6).hex()}", MIDDLE)
            found["postgres"] = step("ours", "postgres", user)
        store = str(shutil.copy(self.work / f"graphmem-{MIDDLE}.db", scratch))
        found["ours first"] = [step("ours", "first", store) for _ in range(_LAUNCHES)]
        found["peer first"] = [step("peer", "first", MIDDLE, **offline) for _ in range(_LAUNCHES)]
        found["very first"] = step("ours", "very_first", GRAPHMEM_CACHE=str(scratch / "cache"))
        return {**found, "help": _help()}


def _help() -> dict[str, Any]:
    start = time.perf_counter()
    command = [sys.executable, "-X", "importtime", "-m", "graphmem", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {"seconds": time.perf_counter() - start, "loads model": "onnxruntime" in imports}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("file", type=Path, metavar="FILE")
    add("--work", type=Path, required=True, metavar="FOLDER", help="keeps about 2 GB between runs")
    add("--postgres", metavar="URL", help="also measure here, as a user who is erased afterwards")
    add("--prepare", action="store_true", help="stop before measuring")
    add("--refill", action="store_true", help="fill graphmem's stores anew, from the kept vectors")
    options = parser.parse_args()
    if not options.file.is_file():
        parser.error(f"there is no file {options.file}")
    bench = Bench(work := options.work.resolve(), options.postgres)
    if work.exists() and any(work.iterdir()) and not (work / "texts.json").exists():
        parser.error(f"{work} holds other files; name a new or empty folder")
    work.mkdir(parents=True, exist_ok=True)
    lengths = bench.choose_texts(options.file)
    shutil.rmtree(work / "scratch", ignore_errors=True)
    (work / "scratch").mkdir()
    for file in work.glob("graphmem-*") if options.refill else ():
        file.unlink()
    bench.prepare_peer()
    bench.prepare_ours()
    if not options.prepare:
        machine = f"{os.cpu_count()} cores, {platform.machine()}, load {os.getloadavg()[0]:.1f}"
        results = {"machine": machine, "texts": lengths, **bench.measure()}
        (work / "results.json").write_text(json.dumps(results))
        print(report(results))
    shutil.rmtree(work / "scratch")


if __name__ == "__main__":
    main()
