"""The optional LLM."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LLM:
    model: str
