import importlib
import sys

import pytest

from graphmem import ModelError


@pytest.mark.parametrize(
    ("module", "needs", "extra"),
    [
        ("langchain", "langchain.agents.middleware", "langchain"),
        ("openai_agents", "agents", "openai-agents"),
        ("anthropic", "anthropic.lib.tools", "anthropic"),
        ("_mcp", "mcp.server", "mcp"),
    ],
)
def test_a_missing_framework_names_its_extra(monkeypatch, module, needs, extra):
    monkeypatch.setitem(sys.modules, needs, None)
    monkeypatch.delitem(sys.modules, name := f"graphmem.integrations.{module}", raising=False)
    with pytest.raises(ModelError, match=rf"pip install 'graphmem\[{extra}\]"):
        importlib.import_module(name)
