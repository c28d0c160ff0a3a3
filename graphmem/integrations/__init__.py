"""Adapters for agent frameworks. They use the public API alone.

`langchain`, `openai_agents` and `anthropic` are public, as far as their `__all__` goes.
"""
