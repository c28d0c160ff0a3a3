"""Removes secrets from JSON-like data, where a field's name says what it holds."""

from collections.abc import Mapping

from graphmem.errors import InputError
from graphmem.language.secrets.passage import REMOVED
from graphmem.language.secrets.text import remove_secrets
from graphmem.language.secrets.vocabulary import label_of_field, name_words

# Far deeper than real metadata, and well within Python's recursion limit.
_DEEPEST = 100
# Longer keys are text, not the names of fields.
_LONGEST_NAME = 80


def _kind_under(name: str, value: object) -> str | None:
    """The kind of secret that a scalar is by virtue of its field's name."""
    from graphmem.language.secrets.code import is_secret_field  # As in `text._find`.

    label = label_of_field(name)
    if label is None or value is None or isinstance(value, bool) or value in ("", REMOVED):
        return None
    # Data holds no variables or remarks, so under these names any value is the secret itself.
    certain = label.shape in ("password", "passphrase", "answer", "key")
    certain = certain or name_words(name)[-1] in ("token", "secret", "pin")
    return label.kind if certain or is_secret_field(label, name, str(value)) else None


def _screen(data: object, name: str, kinds: list[str], depth: int) -> object:
    if depth > _DEEPEST:
        raise InputError(f"The data is nested more than {_DEEPEST} deep, or contains itself.")
    if isinstance(data, Mapping):
        screened: dict[object, object] = {}
        for key, value in data.items():
            field = key if isinstance(key, str) and len(key) <= _LONGEST_NAME else ""
            safe = _screen(key, "", kinds, depth + 1)
            if safe in screened:  # Two keys may differ only in their secrets.
                safe = f"{safe} ({len(screened) + 1})"
            # What lies under "password" is secret at any depth: {"password": {"old": ...}}.
            under = field if label_of_field(field) else name
            screened[safe] = _screen(value, under, kinds, depth + 1)
        return screened
    if isinstance(data, list | tuple):
        items = [_screen(item, name, kinds, depth + 1) for item in data]
        return items if isinstance(data, list) else tuple(items)
    if kind := _kind_under(name, data):
        kinds.append(kind)
        return REMOVED
    if isinstance(data, str):
        text, found, _ = remove_secrets(data)
        kinds += found
        return text
    return data


def remove_secrets_from_data(data: object) -> tuple[object, tuple[str, ...]]:
    """A copy of `data` without its secrets, and the kinds that were removed.

    >>> remove_secrets_from_data({"app": "mail", "login": {"user": "sam", "pin": 4821}})
    ({'app': 'mail', 'login': {'user': 'sam', 'pin': '[removed]'}}, ('password',))
    """
    kinds: list[str] = []
    return _screen(data, "", kinds, 0), tuple(dict.fromkeys(kinds))
