"""What a string looks like: a password, a random key, a placeholder, an ordinary word."""

import re
from itertools import pairwise

from graphmem.language.secrets.passage import REMOVED
from graphmem.language.secrets.vocabulary import name_words, words

# Shorter mixes of letters and digits are mostly product names: "ps5", "mp3", "ipv6".
_SHORTEST_PASSWORD = 5
# Keys of letters alone are rare, and none that we know is shorter than this.
_SHORTEST_LETTER_KEY = 16
# Random base64 changes between capitals, small letters and digits at about 0.6 of its
# characters and hexadecimal at about 0.47; identifiers in camel case stay under 0.35.
_RANDOM_CHANGES = 0.35

_TEMPLATE = re.compile(
    r"<.*>?|\[.*\]|\{.*|\$\{.*|\$\(.*|\$[A-Z_]+|\$[a-z_]+|%\(?\w+[%)]s?|%s|\$\d|\W+|_+|x+"
    r"|.*(?:\*{3}|•{3}|xxxx|XXXX|\.\.\.|…).*",
    re.DOTALL,
)
_DATE = re.compile(
    r"(?:19|20)\d\d([-/.])[01]?\d\1[0-3]?\d|[0-3]?\d([-/.])[0-3]?\d\2(?:19|20)\d\d|\d\d?/\d\d(?:/?\d\d)?"
)
_EVERYDAY = re.compile(
    r"[^@]+@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}|(?:\w+://|www\.|~?/|\.\.?/|[a-z]:\\).*"  # addresses
    r"|[\w./-]+\.(?:com|org|net|io|uk|txt|json|ya?ml|env|pem|py|js|md|pdf|conf)"  # hosts, files
    r"|v?\d+(?:\.[\dx]+)+\S*|\d\d?:\d\d\w*|[$£€][\d,.]+k?|0x[\da-f]{1,8}"  # versions, times, sums
    r"|[a-z_]+="  # attributes
    r"|[a-z]+:?\*\*:?|\*+[a-z]+"  # Markdown
    r"|[a-z_][\w.]*[(\[].*"  # calls and look-ups
)
_QUANTITY = re.compile(r"\d+(?:-\d+)?[-+]?([a-z]+)(?:-[a-z]+)?")
_SYMBOL = re.compile(r"[@#$%^&*+=~]|[!?]\w")
_STRONG = re.compile(r"(?=.*[a-z])(?=.*\d)(?=.*[@#$%^&*]|.*[A-Z].*!|.*!\w)[\w!@#$%^&*-]{8,40}")
_KEY = re.compile(r"[A-Za-z0-9_+/=.:~|$!@#%^&*-]+")
_HEX = re.compile(r"(?:0x)?[\da-fA-F-]+")
_DIGIT = re.compile(r"\d")


def count_digits(value: str) -> int:
    return len(_DIGIT.findall(value))


def is_date(value: str) -> bool:
    return bool(_DATE.fullmatch(value))


def is_placeholder(value: str) -> bool:
    """
    >>> [is_placeholder(v) for v in ("<token>", "YOUR_API_KEY", "****", "hunter2")]
    [True, True, True, False]
    """
    if not value or REMOVED in value or _TEMPLATE.fullmatch(value):
        return True
    if count_digits(value):
        return False
    parts = name_words(value)
    marks = words("placeholder_marks")
    if not marks.isdisjoint(parts) or " ".join(parts) in marks:
        return True
    return len(parts) > 1 and words("placeholder_words").issuperset(parts)


def is_everyday(value: str) -> bool:
    """An address, file, version, date, quantity or well-known name."""
    lower = value.lower().rstrip("!")
    quantity = _QUANTITY.fullmatch(lower)
    return bool(
        lower in words("technical")
        or (quantity and quantity[1] in words("units"))
        or _EVERYDAY.fullmatch(lower)
        or is_date(lower)
    )


def is_password_like(value: str) -> bool:
    """Letters mixed with digits or symbols, as no word is."""
    return (
        len(value) >= _SHORTEST_PASSWORD
        and bool(_DIGIT.search(value) or _SYMBOL.search(value))
        and any(map(str.isalpha, value))
        and not is_everyday(value)
        and not is_placeholder(value)
    )


def is_strong_password(value: str) -> bool:
    """Letters, digits and symbols at once, which hardly anything but a password has."""
    return bool(_STRONG.fullmatch(value)) and "**" not in value and is_password_like(value)


def is_key_like(value: str, shortest: int) -> bool:
    if len(value) < shortest or not _KEY.fullmatch(value):
        return False
    if _DIGIT.search(value):
        return not is_placeholder(value) and (is_random(value) or not is_everyday(value))
    # Too short a run of letters cannot be told from a name such as "X-Api-Key".
    generated = len(value) >= _SHORTEST_LETTER_KEY and is_random(value)
    return generated and not is_placeholder(value) and not is_everyday(value)


def is_hexadecimal(value: str) -> bool:
    return bool(_HEX.fullmatch(value))


def is_random(value: str) -> bool:
    sorts = [(char.isdigit(), char.isupper()) for char in value[:200] if char.isalnum()]
    changes = sum(one != other for one, other in pairwise(sorts))
    return changes > _RANDOM_CHANGES * len(sorts) and "://" not in value


def is_description(word: str) -> bool:
    """Whether a word says something about a password ("weak", "expired") instead of being one."""
    if word in words("descriptions") or word in words("technical") or word.endswith("'s"):
        return True
    if (
        word.startswith(("un", "over"))
        and is_word(word)
        and is_word(re.sub("un|over", "", word, count=1))
    ):
        return True
    if "-" in word:
        parts = word.split("-")
        return len(parts) == 2 and any(map(is_description, parts))
    ending = next((end for end in words("description_endings") if word.endswith(end)), None)
    if ending is None or not is_word(word):
        return False
    stem = word.removesuffix(ending)
    # "Flying" is built on a word, while "butterfly" and "olive" only end like one that is.
    stems = (stem, stem + "e", stem[:-1], stem[:-1] + "y")
    return ending in ("ed", "able", "ible", "ous") or (len(stem) > 2 and any(map(is_word, stems)))


def is_word(word: str) -> bool:
    # The dictionary takes half a second to load, and few texts get this far.
    from graphmem.language.spelling import is_english

    return is_english(word)
