"""Which LLM to ask, and when."""

import math
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal, get_args
from urllib.parse import urlsplit

from graphmem.errors import InputError

ReadPolicy = Literal["never", "auto", "always"]


@dataclass(frozen=True)
class LLM:
    """A model by its litellm name. `timeout` is in seconds, for each request.

    >>> LLM("openai/gpt-4o-mini", api_key="not shown")
    LLM(model='openai/gpt-4o-mini', read='auto', api_base=None, timeout=30.0)
    """

    model: str
    _: KW_ONLY
    read: ReadPolicy = "auto"
    api_base: str | None = None
    api_key: str | None = field(default=None, repr=False)
    timeout: float = 30.0

    def __post_init__(self) -> None:
        # No error repeats the value, since a key may have been put in the wrong place.
        if not _is_text(self.model):
            raise InputError("An LLM's model is a litellm name, such as 'openai/gpt-4o-mini'.")
        if self.read not in get_args(ReadPolicy):
            raise InputError("An LLM's read must be 'never', 'auto' or 'always'.")
        if self.api_base is not None and not _is_address(self.api_base):
            raise InputError(
                "An LLM's api_base must be an http or https URL without a user name or password."
            )
        if self.api_key is not None and not _is_text(self.api_key):
            raise InputError("An LLM's api_key must be one line of text, with no space around it.")
        is_number = isinstance(self.timeout, int | float) and not isinstance(self.timeout, bool)
        if not is_number or not 0 < self.timeout < math.inf:
            raise InputError("An LLM's timeout must be a number of seconds above zero.")


def _is_text(value: object) -> bool:
    return isinstance(value, str) and value.isprintable() and "" != value == value.strip()


def _is_address(value: str) -> bool:
    if not _is_text(value):
        return False
    try:
        url = urlsplit(value)
    except ValueError:
        return False
    return url.scheme in ("http", "https") and bool(url.hostname) and "@" not in url.netloc
