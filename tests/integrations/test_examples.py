import re
import runpy
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize("example", sorted(FOLDER.glob("*.py")), ids=lambda path: path.stem)
def test_each_example_is_listed_and_ends_with_roses_for_the_cat(example, capfd):
    runpy.run_path(str(example), run_name="__main__")
    printed = capfd.readouterr().out
    assert re.findall(r"(?:Agent|Claude): (.*)", printed)[-1] == "Roses: they are safe for Miso."
    assert "hunter2x" not in printed
    assert f"({example.name})" in (FOLDER / "README.md").read_text(encoding="utf-8")
