"""Reads the value that starts at a place in prose, if it has the shape that its label calls for."""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from graphmem.language.secrets.passage import REMOVED, UNSPACED, Passage
from graphmem.language.secrets.shapes import (
    count_digits,
    is_date,
    is_description,
    is_everyday,
    is_hexadecimal,
    is_key_like,
    is_password_like,
    is_placeholder,
    is_random,
    is_word,
)
from graphmem.language.secrets.vocabulary import Label, label_of_field, pattern, words

# "Key" and "token" have other meanings, so they need a longer value than "API key" does.
_SHORTEST_KEY = {"key": 8, "token": 12}
_SHORTEST_PIN = 4
# Wallets use 12 to 24 words; half a phrase is still worth hiding.
_SEED_WORDS = range(6, 26)
# Longer runs of words are sentences; generated passphrases have four to eight.
_LONGEST_PHRASE = 10
_LONGEST_TOKEN = 2000

_TOKEN = re.compile(
    r"""(?P<quote>["'`]|\*\*)(?<![a-z0-9].)(?P<quoted>[^\s*][^\n]{0,200}?)(?P=quote)(?![a-z0-9])"""
    rf"""|{re.escape(REMOVED)}|'s\b|[{UNSPACED}]{{1,30}}|[-=]>|[:=]=?|[\n(),;，。；！？、"`]"""
    rf"""|[^\s"`，。；！？、{UNSPACED}]{{1,{_LONGEST_TOKEN}}}"""
)
_NUMBER = re.compile(
    r"[#*]?(?:[a-z]{1,2} (?=\d\d))?"
    r"(?:[a-z]{0,6}-?\d[a-z\d]{0,33}+)"
    r"(?:(?:[-./]| - | )\d[a-z\d]{0,19}+){0,9}+(?: [a-d]\b(?! \w))?[#*]?"
)
_NUMBER_GROUP = re.compile(r"[^ ]+")
_SPOKEN_DIGITS = re.compile(
    r"(?:(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)\b[ ,-]{0,2}){4,19}(?<=[a-z])"
)
_GROUPED_CODE = re.compile(r"[a-z\d]{3,8}+(?:-[a-z\d]{3,8}+){1,11}")
_APP_PASSWORD = re.compile(r"[a-z]{4}(?: [a-z]{4}){3}\b")
_SEED_WORD = re.compile(r"""[\s,"']{0,8}(?:\d\d?[.):] ?)?([a-z]{3,8})(?![a-z'])""")
_PLAIN = re.compile(r"[^\W\d]+(?:[-'._][^\W\d]+)*!*")
_PLAIN_CODE = re.compile(r"[#*]?\d[\d-]{2,}(?<!00)[#*]?")
_YEAR = re.compile(r"(?:19|20)\d\d")
IS_UNSPACED = re.compile(f"[{UNSPACED}]")


class Tie(IntEnum):
    """How firmly a place is tied to a label. The looser the tie, the odder a value must look."""

    NEARBY = 0  # "the password I had, hunter2, ..."
    LINKED = 1  # "forgot the password, I think it was hunter2"
    ADJACENT = 2  # "password hunter2"
    STATED = 3  # "the password for the router is hunter2"


class Token(NamedTuple):
    start: int
    end: int
    lower: str
    quoted: bool = False


def tokens(passage: Passage, position: int) -> Iterator[Token]:
    """Words with their inner punctuation, quotations, and the marks between them."""
    lower = passage.lower
    for match in _TOKEN.finditer(lower, position, position + _LONGEST_TOKEN):
        if match["quote"]:
            yield Token(*match.span("quoted"), match["quoted"], True)
            continue
        word, start = match[0], match.start()
        core = word.rstrip(".,;:?)'") or word
        yield Token(start, start + len(core), core)
        if core != word:
            yield Token(start + len(core), match.end(), word[-1])


def _is_counted(passage: Passage, end: int) -> bool:
    """Whether a unit follows: "12 characters", "6-digit"."""
    position = end + passage.lower.startswith((" ", "-"), end)
    unit = pattern("units").match(passage.lower, position)
    return bool(unit and (len(unit[0]) > 2 or unit[0] not in ("am", "s", "x", "k", "v")))


def _number_end(passage: Passage, token: Token, label: Label, tie: Tie) -> int | None:
    lower = passage.lower
    if tie >= Tie.LINKED and (spoken := _SPOKEN_DIGITS.match(lower, token.start)):
        return spoken.end()
    match = _NUMBER.match(lower, token.start)
    if not match or (token.lower.isalpha() and not _is_series(token, label)):
        return None
    end = token.start
    for group in _NUMBER_GROUP.finditer(lower, *match.span()):
        too_long = count_digits(lower[token.start : group.end()]) >= label.digits.stop
        everyday = is_date(group[0]) or (is_everyday(group[0]) and count_digits(group[0]) < 7)
        if too_long or everyday or _is_counted(passage, group.end()):
            break
        end = group.end()
    value = lower[token.start : end].rstrip(" -")
    digits = count_digits(value)
    lettered = tie >= Tie.ADJACENT and digits > 1 and len(value) > max(4, label.digits.start)
    if digits not in label.digits and not (lettered and label.kind != "card" and value.isalnum()):
        return None
    if tie == Tie.NEARBY and (_YEAR.fullmatch(value) or digits < _SHORTEST_PIN):
        return None
    return token.start + len(value)


def _is_series(token: Token, label: Label) -> bool:
    """Whether letters open an identity number, as in "QQ 12 34 56 C"."""
    listed = any(token.lower in words(name) for name in ("function", "fillers", "other_things"))
    return label.kind == "identity" and not listed


def _plain_run(passage: Passage, start: int, stop_at_function: bool) -> tuple[list[Token], str]:
    """The ordinary words from `start` on, and what ends them."""
    run: list[Token] = []
    for token in islice(tokens(passage, start), _LONGEST_PHRASE + 1):
        ends = words("function") if stop_at_function else words("joins")
        is_plain = _PLAIN.fullmatch(token.lower) or (run and token.lower.isalnum())
        if token.lower in ends or not is_plain or IS_UNSPACED.match(token.lower):
            return run, token.lower
        run.append(token)
    return (run, "") if len(run) <= _LONGEST_PHRASE else ([], "")


def _words_end(passage: Passage, token: Token, label: Label) -> int | None:
    """The end of a password made of ordinary words, told from a remark such as "too weak"."""
    run, follower = _plain_run(passage, token.start, stop_at_function=True)
    if label.shape == "passphrase":
        sentence, _ = _plain_run(passage, token.start, stop_at_function=False)
        content = [word.lower for word in sentence if word.lower not in words("function")]
        opens_remark = token.lower in words("function") and token.lower not in ("the", "my", "i")
        if len(content) > max(2, len(run)) and not opens_remark:
            return None if any(map(is_description, content)) else sentence[-1].end
    if (
        not run
        or is_placeholder(passage.text[token.start : run[0].end])
        or is_everyday(token.lower)
    ):
        return None
    if label_of_field(token.lower) and token.lower != "password":
        return None
    remarks = [is_description(word.lower.rstrip("!")) for word in run]
    if not remarks[0] and not token.lower.replace("'", "").isalpha():  # "casa_del_sol", "wow!"
        return token.end
    if len(run) >= 4 and sum(remarks) <= 1:
        return run[-1].end
    if not remarks[0] and len(token.lower) > 6 and not is_word(token.lower.rstrip("!")):
        return run[0].end if any(remarks) else run[-1].end
    if any(remarks) or follower in words("objects") or run[-1].end - token.start < 3:
        return None
    return run[-1].end


def _password_end(passage: Passage, token: Token, label: Label, tie: Tie) -> int | None:
    value = passage.text[token.start : token.end]
    if token.quoted and tie >= Tie.LINKED:
        said = token.lower.split()
        remark = all(word in words("function") or is_description(word) for word in said)
        return None if remark or is_placeholder(value) or "password" in said[1:] else token.end
    if is_password_like(value):
        return token.end if " " not in value else None
    if tie == Tie.NEARBY or passage.lower.endswith("= ", 0, token.start):  # A variable.
        return None
    if value[0].isdigit() or value[0] == "#":
        return _number_end(passage, token, label._replace(digits=range(_SHORTEST_PIN, 21)), tie)
    if label.shape == "login" or IS_UNSPACED.match(value):
        return None
    if tie == Tie.STATED:
        app = _APP_PASSWORD.match(passage.lower, token.start)
        if app and not any(map(is_word, app[0].split()[:2])):
            return app.end()
        return _words_end(passage, token, label)
    # Without "is", a word must be no English word, or stand next to a user name.
    run, follower = _plain_run(passage, token.start, stop_at_function=True)
    if len(run) != 1 or follower in ("is", "was") or not _words_end(passage, token, label):
        return None
    paired = tie == Tie.ADJACENT and pattern("accounts").search(passage.before(token.start, 50))
    coined = len(value) > 6 and not is_word(token.lower.rstrip("!"))
    return token.end if coined or (paired and not token.lower.endswith("s")) else None


def _answer_end(passage: Passage, token: Token, label: Label, tie: Tie) -> int | None:
    if tie < (Tie.LINKED if label.shape == "answer" else Tie.STATED) or is_placeholder(token.lower):
        return None
    if token.quoted or (token.lower.isalnum() and count_digits(token.lower) > 2):
        return token.end
    if IS_UNSPACED.match(token.lower):
        return None
    return _words_end(passage, token, label)


def _seed_end(passage: Passage, token: Token, tie: Tie) -> int | None:
    if len(token.lower) >= 32 and is_hexadecimal(token.lower):
        return token.end
    ends: list[int] = []
    position = token.start
    while len(ends) < _SEED_WORDS.stop - 2 and (word := _SEED_WORD.match(passage.lower, position)):
        if word[1] in words("not_in_seeds"):
            break
        ends.append(position := word.end())
    if len(ends) < (_SEED_WORDS.start if tie == Tie.STATED else 12):
        return None
    # Phrases come in threes, so a word or two more belong to the sentence.
    return ends[len(ends) // 3 * 3 - 1] if len(ends) > 12 else ends[-1]


def _key_end(passage: Passage, token: Token, label: Label, tie: Tie) -> int | None:
    value = passage.text[token.start : token.end]
    if not is_key_like(value, _SHORTEST_KEY[label.shape]):
        return None
    generated = is_random(value) or is_hexadecimal(value)
    if tie == Tie.NEARBY:
        fits = generated and len(value) >= 16
    else:
        fits = generated or label.shape == "key" or ("-" not in value and len(value) >= 16)
    return token.end if fits and not (value.isdigit() and label.shape == "token") else None


def _is_unmistakable(token: Token, label: Label) -> bool:
    """What a vague label asks of its value: "the alarm is 5512", but not "the alarm is 6:30"."""
    if label.digits.start:
        return bool(_PLAIN_CODE.fullmatch(token.lower)) and not _YEAR.fullmatch(token.lower)
    return is_password_like(token.lower)


def value_end(passage: Passage, token: Token, label: Label, tie: Tie) -> int | None:
    """Where the value that starts with `token` ends; None if none starts there."""
    if label.stated and (tie != Tie.STATED or not _is_unmistakable(token, label)):
        return None
    if label.shape in ("password", "passphrase", "login"):
        return _password_end(passage, token, label, tie)
    if label.shape in ("answer", "question"):
        return _answer_end(passage, token, label, tie)
    if label.shape == "seed":
        return _seed_end(passage, token, tie)
    if label.shape in _SHORTEST_KEY:
        return _key_end(passage, token, label, tie)
    if label.shape == "recovery" and not token.lower.isdigit() and not is_everyday(token.lower):
        grouped = _GROUPED_CODE.fullmatch(token.lower) and not is_placeholder(token.lower)
        if grouped and (count_digits(token.lower) or not any(map(is_word, token.lower.split("-")))):
            return token.end
        if is_key_like(passage.text[token.start : token.end], 8):
            return token.end
    is_grouped = (
        label.kind == "identity" and tie >= Tie.ADJACENT and _GROUPED_CODE.fullmatch(token.lower)
    )
    if is_grouped and count_digits(token.lower) > 3 and is_password_like(token.lower):
        return token.end
    return _number_end(passage, token, label, tie)
