"""What the readers of exports share."""

from collections.abc import Mapping
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from graphmem.errors import InputError

_Shape = TypeVar("_Shape", bound=BaseModel)


def checked(shape: type[_Shape], value: object, where: str, product: str) -> _Shape:
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        fault = error.errors()[0]
        field = ".".join(map(str, fault["loc"])) or "the entry"
        cause = "Input should be an object" if fault["type"] == "model_type" else fault["msg"]
        raise InputError(f"{where} is not as {product} writes it. {field}: {cause}.") from error


def branch(parents: Mapping[str, str | None], leaf: str, where: str) -> list[str]:
    """The messages from the root to the leaf. Each edit or retry has left another branch beside it.

    >>> branch({"a": None, "b": "a", "c": "a"}, "c", "chat")
    ['a', 'c']
    """
    found: dict[str, None] = {}
    node: str | None = leaf
    while node is not None:
        if node in found or node not in parents:
            fault = "follows itself" if node in found else "is missing"
            raise InputError(f"{where}: the message {node!r:.60} {fault}. Export it afresh.")
        found[node], node = None, parents[node]
    return list(reversed(found))
