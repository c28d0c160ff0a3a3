"""A run's folder: its configuration, the hashes of its data, and the result of every request."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from graphmem.errors import InputError
from graphmem.evaluation.harness.results import Result

_CONFIGURATION = "configuration.json"


def described(path: Path) -> dict[str, str]:
    with path.open("rb") as file:
        return {"file": path.name, "sha256": hashlib.file_digest(file, "sha256").hexdigest()}


class Run:
    """Each line of the results is one step's whole work, so a run can be cut off anywhere."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._results = folder, folder / "results.jsonl"
        try:
            text = (folder / _CONFIGURATION).read_text(encoding="utf-8")
            self.configuration: dict[str, Any] = json.loads(text)
        except (OSError, ValueError) as error:
            raise InputError(f"{folder} is not the folder of a run ({error}).") from error

    @classmethod
    def start(cls, folder: Path, configuration: Mapping[str, object]) -> Self:
        """A folder that holds the same run is resumed."""
        text = json.dumps(configuration, indent=2)
        folder.mkdir(parents=True, exist_ok=True)
        if not any(folder.iterdir()):
            (folder / _CONFIGURATION).write_text(text + "\n", encoding="utf-8")
        run, wanted = cls(folder), json.loads(text)
        if differ := [name for name in wanted if wanted[name] != run.configuration.get(name)]:
            raise InputError(
                f"{folder} holds a run that differs in: {', '.join(differ)}. Name another folder."
            )
        return run

    def _steps(self) -> bytes:
        """Without a last line that was cut off."""
        data = self._results.read_bytes() if self._results.exists() else b""
        return data[: data.rfind(b"\n") + 1]

    def results(self) -> list[Result]:
        try:
            steps = map(json.loads, self._steps().splitlines())
            return [Result(**row) for step in steps for row in step["results"]]
        except (ValueError, TypeError, KeyError) as error:
            raise InputError(f"{self._results} is damaged ({error}).") from error

    def extend(self, steps: Iterable[Iterable[Result]]) -> list[Result]:
        """Saves each step as it is done, and returns all the results so far."""
        with self._results.open("ab") as file:
            file.truncate(len(self._steps()))
            for step in steps:
                file.write(json.dumps({"results": list(map(asdict, step))}).encode() + b"\n")
                file.flush()
        return self.results()

    def save(self, name: str, data: object) -> None:
        text = json.dumps(data, indent=2, default=asdict)
        (self.folder / name).write_text(text + "\n", encoding="utf-8")
