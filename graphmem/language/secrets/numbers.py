"""Card, bank and identity numbers that are known by their layout and check digits."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from stdnum import luhn

from graphmem.language.cues import table
from graphmem.language.secrets.passage import Finding, Passage
from graphmem.language.secrets.vocabulary import pattern

# Room for "tracking number for it is" between a look-alike's name and its number.
_NAMED_WITHIN = 32
_SHORTEST_IBAN = 15

_START = r"(?<![a-z0-9+])(?<![a-z0-9][-./])"
_END = r"(?![a-z0-9]|[-.]\d)"
_CARD = re.compile(
    rf"(?=\d{{4}}){_START}(?<!\d{{4}} )"
    r"(?:\d{13,19}|\d{4}([ .-])(?:\d{6}\1\d{4,5}|\d{4}\1\d{4}\1\d{4}(?:\1\d{3}(?!\d))?+))"
    rf"(?! \d{{4}} \d\d){_END}"
)
_ISSUED = re.compile(
    r"4\d{12}(?:\d{3}){0,2}|(?:5[0-8]|2[2-7]|35)\d{14}|3[47]\d{13}|3[068]\d{12}|6\d{15,18}"
)
_CVV = re.compile(r"[ ,|]+(?:(?:exp[a-z]*[ :.]*)?\d\d?[/|-]\d\d(?:\d\d)?[ ,|]+)(\d{3,4})(?![\w/])")
_IBAN = re.compile(r"(?<![a-z0-9])[a-z]{2}\d\d(?:[ -]?[a-z0-9]){11,30}")
_GROUP_END = re.compile(r"[a-z0-9](?![a-z0-9])")
# python-stdnum has no National Insurance number, which has no check digit, only allowed letters.
_INSURANCE = re.compile(
    rf"{_START}[a-ceghj-pr-tw-z][a-ceghj-npr-tw-z](?:\d{{6}}| \d\d \d\d \d\d )[a-d]{_END}"
)
_NUMBERS = re.compile(r"\d[\d ./-]{4}")
_CLAUSE = re.compile(r"[,;，]| (?:and|with|to|on|using) ")


@cache
def _layouts() -> re.Pattern[str]:
    layouts = "|".join(table("secrets")["self_evident"].values())
    return re.compile(f"{_START}(?=[a-z]{{0,6}}+[0-9])(?:{layouts}){_END}")


def _is_valid(module: str, number: str) -> bool:
    return bool(import_module(f"stdnum.{module}").is_valid(number))


def _is_named_otherwise(passage: Passage, start: int) -> bool:
    """One number in ten passes the Luhn check by chance, so "order 4000..." has the last word."""
    clause = _CLAUSE.split(passage.before(start, _NAMED_WITHIN))[-1]
    return any(match[0] != "id" for match in pattern("other_things").finditer(clause))


def _cards(passage: Passage) -> Iterator[Finding]:
    for match in _CARD.finditer(passage.lower):
        digits = re.sub(r"\D", "", match[0])
        # Three digits after a grouped number either end a long number or are its CVV.
        readings = (digits, digits[:16]) if match[1] else (digits,)
        is_card = any(_ISSUED.fullmatch(number) and luhn.is_valid(number) for number in readings)
        if is_card and not _is_named_otherwise(passage, match.start()):
            yield Finding(*match.span(), "card")
            if cvv := _CVV.match(passage.lower, match.end()):
                yield Finding(*cvv.span(1), "card")


def _ibans(passage: Passage) -> Iterator[Finding]:
    position = 0
    while match := _IBAN.search(passage.lower, position):
        position = match.start() + 1
        if not _NUMBERS.search(match[0]):
            continue
        # The match may have run on into the next words.
        for last in _GROUP_END.finditer(match[0], _SHORTEST_IBAN - 1):
            if _is_valid("iban", match[0][: last.end()]):
                position = match.start() + last.end()
                yield Finding(match.start(), position, "bank")
                break
        else:
            position = match.end()


def _identities(passage: Passage) -> Iterator[Finding]:
    layouts = table("secrets")["self_evident"].items()
    for match in _layouts().finditer(passage.lower):
        number = match[0]
        valid = any(re.fullmatch(form, number) and _is_valid(by, number) for by, form in layouts)
        if valid and not _is_named_otherwise(passage, match.start()):
            yield Finding(*match.span(), "identity")
    for match in _INSURANCE.finditer(passage.lower):
        if not _is_named_otherwise(passage, match.start()):
            yield Finding(*match.span(), "identity")


def find_numbers(passage: Passage) -> Iterator[Finding]:
    if _NUMBERS.search(passage.lower):
        yield from _identities(passage)
        yield from _ibans(passage)
        yield from _cards(passage)
