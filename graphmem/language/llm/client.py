"""Asks the LLM through litellm, retries what is worth retrying, and counts what it cost."""

import json
import os
import random
import threading
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from graphmem.language.llm import prompts
from graphmem.language.llm.settings import LLM
from graphmem.language.secrets import REMOVED, remove_secrets
from graphmem.model import LlmUse

Shape = TypeVar("Shape", bound=BaseModel)

# A caller is waiting, so both limits are small. Each holds for one question, whatever the other.
REPAIRS = 2  # Further tries after a malformed reply.
BACKOFF = (0.5, 1.0, 2.0)  # Seconds before each further try after a network failure.
_LONGEST_WAIT = 10.0  # Seconds. A longer Retry-After is not waited for.
_REPLY_TOKENS = 2_000  # Room for about 30 facts.
_ERROR_LENGTH = 300


class _FailureError(Exception):
    """The question cannot be answered. The text is safe to show."""


class Client:
    """Serves one call to graphmem. After a failure it asks nothing more, and `use` says why."""

    def __init__(self, llm: LLM) -> None:
        self._llm = llm
        self._costs: list[float | None] = []
        self._use = LlmUse()

    @property
    def use(self) -> LlmUse | None:
        """None if nothing was asked."""
        known = [cost for cost in self._costs if cost is not None]
        cost = sum(known) if known and known == self._costs else None
        return None if self._use == LlmUse() else replace(self._use, cost=cost)

    def give_up(self, reason: str) -> None:
        self._use = replace(self._use, error=self._use.error or reason)

    def ask(self, instructions: str, data: Mapping[str, Any], shape: type[Shape]) -> Shape | None:
        """The reply in the given shape, or None if there is none to be had."""
        if self._use.error:
            return None
        question = [
            {"role": "system", "content": instructions},
            {"role": "user", "content": json.dumps(data, ensure_ascii=False)},
        ]
        try:
            return self._until_well_formed(question, shape)
        except _FailureError as failure:
            self.give_up(str(failure))
            return None

    def _until_well_formed(self, question: list[dict[str, str]], shape: type[Shape]) -> Shape:
        messages, waits = question, list(BACKOFF)
        for _ in range(1 + REPAIRS):
            text = self._until_answered(messages, waits)
            try:
                return shape.model_validate_json(_json_in(text))
            except ValidationError as error:
                fault = _fault(error)
            messages = [
                *question,
                {"role": "assistant", "content": text or "(nothing)"},
                {"role": "user", "content": prompts.REPAIR.substitute(error=fault)},
            ]
        raise _FailureError(
            f"The LLM's reply was malformed {1 + REPAIRS} times: {self._safe(fault)}"
        )

    def _until_answered(self, messages: list[dict[str, str]], waits: list[float]) -> str:
        """Uses up `waits`, so that a repair does not start the backoff afresh."""
        litellm, llm = _litellm(), self._llm
        while True:
            self._use = replace(self._use, calls=self._use.calls + 1)
            try:
                response = litellm.completion(
                    model=llm.model,
                    messages=messages,
                    api_base=llm.api_base,
                    api_key=llm.api_key,
                    timeout=llm.timeout,
                    temperature=0,
                    max_tokens=_REPLY_TOKENS,
                    drop_params=True,  # Some models take no temperature.
                    max_retries=0,
                )
                self._count(response)
                return str(response.choices[0].message.content or "") if response.choices else ""
            except Exception as error:  # Whatever a provider does, the rules' result must stand.
                asked = _retry_after(error)
                if not (waits and _is_passing(error) and asked <= _LONGEST_WAIT):
                    raise _FailureError(self._describe(error)) from None
            # The jitter keeps writers that failed together from returning together.
            _wait(max(asked, waits.pop(0) * random.uniform(1, 1.25)))

    def _count(self, response: Any) -> None:
        usage = getattr(response, "usage", None)
        self._use = replace(
            self._use,
            input_tokens=self._use.input_tokens + (getattr(usage, "prompt_tokens", 0) or 0),
            output_tokens=self._use.output_tokens + (getattr(usage, "completion_tokens", 0) or 0),
        )
        # litellm gives 0 as well as None for a model that it has no price for.
        self._costs.append(getattr(response, "_hidden_params", {}).get("response_cost") or None)

    def _describe(self, error: Exception) -> str:
        if (status := getattr(error, "status_code", None)) in (401, 403):
            # Providers quote parts of the key here.
            return f"The LLM's provider refused access (HTTP {status}). Check the API key."
        return f"The LLM call failed: {self._safe(str(error) or type(error).__name__)}"

    def _safe(self, text: str) -> str:
        text = text.replace(self._llm.api_key, REMOVED) if self._llm.api_key else text
        return " ".join(remove_secrets(text).text.split())[:_ERROR_LENGTH]


def _litellm() -> Any:
    """It takes seconds to import, and without this variable it fetches its price list online."""
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    try:
        import litellm
    except ImportError:
        raise _FailureError("An LLM needs litellm. Run: pip install 'graphmem[llm]'") from None
    except Exception as error:
        raise _FailureError(f"litellm could not be loaded: {type(error).__name__}.") from None
    vars(litellm).update(
        telemetry=False, suppress_debug_info=True, disable_hf_tokenizer_download=True
    )
    return litellm


def _wait(seconds: float) -> None:
    threading.Event().wait(seconds)


def _is_passing(error: Exception) -> bool:
    """litellm gives a timeout the status 408, and a failed connection 500."""
    status = getattr(error, "status_code", None)
    return isinstance(status, int) and (status in (408, 429) or status >= 500)


def _retry_after(error: Exception) -> float:
    headers = getattr(error, "litellm_response_headers", None) or {}
    try:
        return float(headers.get("retry-after", 0))
    except ValueError:  # Given as a date, which only a wall clock could read.
        return 0.0


def _json_in(text: str) -> str:
    """Models wrap their JSON in thoughts, fences and courtesies.

    >>> _json_in('<think>{?}</think> Here: ```json {"a": {}} ```')
    '{"a": {}}'
    """
    text = text if text.lstrip().startswith("{") else text.split("</think>", 1)[-1]
    start, end = text.find("{"), text.rfind("}")
    return text[start : end + 1] if 0 <= start < end else text


def _fault(error: ValidationError) -> str:
    return "; ".join(
        f"{'.'.join(map(str, fault['loc'])) or 'reply'}: {fault['msg']}"
        for fault in error.errors()[:5]
    )
