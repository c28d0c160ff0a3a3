"""Credentials in pasted code: assignments, URLs, headers and command lines."""

import re
from collections.abc import Iterator

from graphmem.language.secrets.passage import UNSPACED, Finding, Passage
from graphmem.language.secrets.shapes import (
    count_digits,
    is_description,
    is_everyday,
    is_key_like,
    is_password_like,
    is_placeholder,
    is_random,
)
from graphmem.language.secrets.vocabulary import Label, label_of_field, name_words, words

# A bare `key` is usually a dictionary's, so it needs a value as long as a real key.
_SHORTEST_BARE_KEY = 16
_SHORTEST_VALUE = 3

_VALUE = (
    r"""(?:\\?(?P<quote>["'`])(?P<quoted>(?:\\.|[^\n\\]){0,2000}?)\\?(?P=quote)"""
    rf"""|(?P<bare>[^\s"'`，。；{UNSPACED}]{{1,2000}}))"""
)
_FIELD = re.compile(
    r"(?<![\w.-])(?:"
    r"""(?P<name>[\w.-]{2,80}+)(?:\\?["']\]?)?(?:: ?(?:str|string)(?= =))?"""
    r"""(?P<sign> {0,20}+(?:=>|:=|===?|[=:]) {0,20}+|>|(?<=["']), ?(?=["'])|\((?=["']))"""
    r"|(?P<flag>--[\w-]{2,40}+) (?!-))",
    re.ASCII,
)
_FIELD_VALUE = re.compile(f"(?:[bfr](?=[\"']))?{_VALUE}")
_NEXT_FIELD = re.compile(r"[&;,][\w.-]+=|</|\\n")
_REFERENCE = re.compile(r"[A-Za-z_]\w*(?:(?:\.|::|->)[A-Za-z_]\w*)+!?|[A-Za-z_][\w.:]*[(\[<].*")
_LINE_END = re.compile(r" *(?:\n|$|#)")

# Each entry is a word that the text must hold, a kind, and what leads up to the value.
_LEADS = [
    (needle, kind, re.compile(lead + _VALUE))
    for needle, kind, lead in [
        ("authorization", "key", r"""(?i:authorization["']?[:=, ]+["']?(?:basic|bearer|token) )"""),
        ("curl", "password", r"""\bcurl\b[^\n]{0,200}? (?:-u ?|--user[ =])["']?[^\s:]{1,80}:"""),
        ("mysql", "password", r"\bmysql\w{0,9} (?:[^\n]{0,120}? )?-p(?! )"),
        (" -p", "password", r"\b(?:sshpass|docker login|az login|mongo\w{0,9})\b[^\n]{0,120}? -p "),
        ("sudo -s", "password", r"\becho (?=[^\n|]{1,80}\| ?sudo -S)"),
        ("sqlcmd", "password", r"\bsqlcmd\b[^\n]{0,120}? -P ?"),
        ("redis-cli", "password", r"\bredis-cli\b[^\n]{0,120}? -a "),
        ("requirepass", "password", r"(?m:^ {0,20})requirepass "),
        ("identified", "password", r"""(?i:identified (?:with \w{1,40} )?by )(?=["'])"""),
        ("auth", "password", r"""(?:[Aa]uth ?=? ?)\(["'][^\n"']{1,80}["'], ?(?=["'])"""),
        (".login(", "password", r"""\.login\([^\n,()]{1,80}, ?(?=["'])"""),
    ]
]
_URL_PASSWORD = re.compile(r"://[^\s:/@]{0,100}+:(?!\d{1,5}[/?])([^\s/]{1,200})@(?=[\w\[${<])")
_URL_KEY = re.compile(
    r"(?:[?&](?:sig|signature|x-amz-signature)=|://(?=\w{20,200}+@))([\w%+/=-]{16,})"
)


def is_secret_field(label: Label, name: str, value: str) -> bool:
    """Whether a literal stored under `name` is the secret that the name promises."""
    if len(value) < _SHORTEST_VALUE or value.lower() in words("code_words"):
        return False
    if is_placeholder(value):
        return False
    if label.digits.start:
        loose = label.shape == "recovery" and is_key_like(value, label.digits.start)
        return loose or (count_digits(value) in label.digits and not is_everyday(value))
    parts = name_words(name)
    if label.shape == "seed":
        return len(value.split()) >= 12 or (len(value) >= 32 and value.isalnum())
    if label.shape == "question":
        return False
    if label.shape == "login" and parts[-1] != "pass":
        return parts[-1] != "login" and is_password_like(value)
    if label.shape == "token" and parts[-1] not in ("secret", "token"):
        return is_key_like(value, _SHORTEST_BARE_KEY) and (is_random(value) or name.isupper())
    if parts == ["token"]:  # Parsers and language models have tokens too.
        return is_key_like(value, 6)
    if " " in value:  # A message for the user: "Password is too short".
        return set(name_words(value)).isdisjoint([*parts, "must", "required", "please"])
    return not (value.startswith(("/", "./", "~/", "http")) and is_everyday(value))


def _span(match: re.Match[str]) -> tuple[int, int]:
    """The value without its quotes, or without what closes it or follows it."""
    if match["quote"]:
        return match.span("quoted")
    value = _NEXT_FIELD.split(match["bare"], maxsplit=1)[0]
    if not is_placeholder(value):
        value = value.rstrip(".,;)}")
    return match.start("bare"), match.start("bare") + len(value)


def _is_literal(passage: Passage, field: re.Match[str], start: int, end: int) -> bool:
    """Whether an unquoted value is data, and not a variable, a type or the start of a sentence."""
    value, name = passage.text[start:end], field["name"] or field["flag"]
    sign = field["sign"] or " "
    if _REFERENCE.fullmatch(value) and not (is_random(value) and count_digits(value) > 2):
        return False
    if count_digits(value) or is_password_like(value):
        compound = len(name_words(name)) > 1
        # In prose a number runs on in groups, or counts something, which the prose reader sees.
        spoken = ":" in sign and not compound and not any(map(str.isalpha, value))
        return not spoken and not is_everyday(value)
    if name.isupper() and sign == "=":
        return not (value.isupper() and "_" in value)
    if "_" in value or label_of_field(value) or value.lower() in words("function"):
        return False
    if sign in ("=", ">", " "):
        return not is_description(value.lower())
    ends_line = bool(_LINE_END.match(passage.text, end))
    return ":" in sign and ends_line and not is_description(value.lower())


def _fields(passage: Passage) -> Iterator[Finding]:
    text, position = passage.text, 0
    while field := _FIELD.search(text, position):
        position = field.end()
        name = field["name"] or field["flag"]
        label = label_of_field(name)
        if label is None or not (value := _FIELD_VALUE.match(text, position)):
            continue
        sign = field["sign"] or ""
        # `f("password", "x")` sets a value, while `["password", "email"]` lists names.
        if sign.startswith((",", "(")) and not is_password_like(value["quoted"] or ""):
            continue
        start, end = _span(value)
        literal = value["quote"] or _is_literal(passage, field, start, end)
        if literal and is_secret_field(label, name, text[start:end]):
            yield Finding(start, end, label.kind)
        position = end


def find_in_code(passage: Passage) -> Iterator[Finding]:
    text = passage.text
    yield from _fields(passage)
    for needle, kind, lead in _LEADS:
        for match in lead.finditer(text) if needle in passage.lower else ():
            start, end = _span(match)
            value = text[start:end]
            if not is_placeholder(value) and value.lower() not in words("placeholder_words"):
                yield Finding(start, end, kind)
    if "://" in text:
        for match in _URL_PASSWORD.finditer(text):
            if not is_placeholder(match[1]) and match[1].lower() not in words("placeholder_words"):
                yield Finding(*match.span(1), "password")
        yield from (Finding(*m.span(1), "key") for m in _URL_KEY.finditer(passage.lower))
