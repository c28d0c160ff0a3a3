"""The optional LLM: its settings, the prompts, and a client that never raises."""

from graphmem.language.llm.settings import LLM

__all__ = ["LLM"]
