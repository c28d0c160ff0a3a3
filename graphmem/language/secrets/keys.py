"""Keys and tokens that are known by their form alone."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from graphmem.language.cues import phrases, table
from graphmem.language.secrets.passage import Finding, Passage
from graphmem.language.secrets.shapes import count_digits, is_key_like, is_placeholder, is_random
from graphmem.language.secrets.vocabulary import pattern

# The random part of the shortest provider key that we know has 16 characters.
_SHORTEST_BODY = 16
# With no label and no known prefix, shorter strings are mostly ids and longer ones encoded data.
_UNLABELLED = range(32, 100)
# Every detector's pattern fits in this many characters, which bounds its cost.
_LONGEST_KEY = 300

_RUN = re.compile(r"[\w-]++(?:[.:][\w-]++)*+", re.ASCII)
_LONG = re.compile(r"(?<![\w.:-])[\w.:-]{20,}", re.ASCII)
_ALONE = re.compile(r"(?<!\S)[A-Za-z0-9][A-Za-z0-9+/]{30,}+={0,2}(?=[.,]?(?!\S))")
_JWT = re.compile(r"(?<![\w-])eyJ[\w-]{8,}+\.[\w=-]{8,}+(?:\.[\w=-]++){0,3}", re.ASCII)
_WEBHOOK = re.compile(
    r"(?:hooks\.slack\.com/(?:services|workflows)|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})"
)
_BEGIN = re.compile(r"(?:-{3,5} ?)?BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?(?: ?-{3,5})?")
_END = re.compile(r"(?:\s|\\n)*+-{0,5} ?END [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?(?: ?-{3,5})?")
_BODY = (
    r"(?:\s|\\[nr])*+"
    r"(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{1,80}|[\w+/=]{%d,}+\.*|\.{3})"
)
_LONG_LINES = re.compile(f"(?:{_BODY % _SHORTEST_BODY})*+", re.ASCII)
_LAST_LINES = re.compile(f"(?:{_BODY % 1}){{0,3}}?{_END.pattern}", re.ASCII)


@cache
def _prefixes() -> tuple[str, ...]:
    return tuple(phrases(table("secrets")["providers"]["prefixes"]))


@cache
def _detectors() -> list[re.Pattern[str]]:
    """Only the plugins' patterns are used: their `verify` would send the key to its provider."""
    found: list[re.Pattern[str]] = []
    for path in phrases(table("secrets")["providers"]["detectors"]):
        module, name = path.split(".")
        found += getattr(import_module(f"detect_secrets.plugins.{module}"), name).denylist
    return found


def _is_provider_key(run: str) -> bool:
    if run.startswith(_prefixes()):
        body = max(re.split(r"[-_.]", run), key=len)
        if is_key_like(body, _SHORTEST_BODY) or (is_random(run) and is_key_like(run, 24)):
            return True
    # Spares words, paths and commit hashes the cost of importing detect-secrets.
    if run.islower() and "-us" not in run:
        return False
    found = any(detector.search(run, 0, _LONGEST_KEY) for detector in _detectors())
    return found and not is_placeholder(run)


def _private_keys(text: str) -> Iterator[Finding]:
    end = 0
    while begin := _BEGIN.search(text, end):
        body = _LONG_LINES.match(text, begin.end())
        end = body.end() if body else begin.end()
        if closing := _LAST_LINES.match(text, end):
            end = closing.end()
        if end > begin.end():
            yield Finding(begin.start(), end, "key")


def find_keys(passage: Passage) -> Iterator[Finding]:
    text = passage.text
    if "PRIVATE KEY" in text:
        yield from _private_keys(text)
    if "eyJ" in text:
        yield from (Finding(*match.span(), "key") for match in _JWT.finditer(text))
    if "hooks" in text:
        yield from (Finding(*match.span(1), "key") for match in _WEBHOOK.finditer(text))
    for match in (
        run for long in _LONG.finditer(text) for run in _RUN.finditer(text, *long.span())
    ):
        # What stands before a colon is a field's name, unless it is a bot's number.
        name, colon, rest = match[0].partition(":")
        run = rest if colon and not name[-1].isdigit() else match[0]
        if _is_provider_key(run):
            yield Finding(match.end() - len(run), match.end(), "key")
    for match in _ALONE.finditer(text):
        run = match[0]
        mixed = not (run.islower() or run.isupper() or run.startswith(("0x", "AAAA")))
        random = len(run) in _UNLABELLED and mixed and count_digits(run) and is_random(run)
        if random and not pattern("other_things").search(passage.before(match.start(), 40)):
            yield Finding(*match.span(), "key")
