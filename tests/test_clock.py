import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest

from graphmem import InputError


@pytest.mark.parametrize(
    "source",
    ["import time\n\ntime.time()\n", "from datetime import UTC, datetime\n\ndatetime.now(UTC)\n"],
)
def test_the_linter_forbids_any_other_source_of_time(source):
    command = [sys.executable, "-m", "ruff", "check", "--stdin-filename", "graphmem/memory.py"]
    done = subprocess.run(
        command, input=source, capture_output=True, text=True, cwd=Path(__file__).parents[1]
    )
    assert "All time comes from the injected clock" in done.stdout


def test_every_stored_time_is_the_clocks(memory, clock):
    [fact] = memory.add("I have a cat.").facts
    assert {fact.created_at, fact.valid_from, fact.sources[0].at, memory.log()[0].at} == {clock.now}


def test_a_time_without_a_zone_is_refused(open_memory):
    naive = datetime.fromisoformat("2025-01-01T10:00")
    with pytest.raises(InputError, match="time zone"):
        open_memory(clock=lambda: naive).add("hello")
    with pytest.raises(InputError, match="time zone"):
        open_memory().add("hello", at=naive)
