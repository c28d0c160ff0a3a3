"""Turns a note about the user into the first person, since only that states a fact of theirs."""

import re
import tomllib
from collections.abc import Collection
from importlib import resources

_TABLE = tomllib.loads((resources.files(__package__) / "person.toml").read_text(encoding="utf-8"))
_VERBS, _ADVERBS, _UNCHANGED, _OWNED, _RELATIVES = (
    frozenset(_TABLE[name].split())
    for name in ("verbs", "adverbs", "unchanged", "owned", "relatives")
)
_COMPOUND = rf"(?:{'|'.join(_TABLE['compounds'].split())})\b"
_SENTENCE_GAP = re.compile(r"((?<=[.!?;])\s+|\n+)")
_CLAUSE_START = r"(?:^|(?<=, )|(?<=and )|(?<=but )|(?<=because )|(?<=when )|(?<=that ))"


def _after_i(word: str, *, is_verb: bool = False) -> str | None:
    """The form of a verb that follows "I". A word that is not listed counts only if `is_verb`."""
    word = word.lower().replace("’", "'")
    stem = word.rstrip(".,;!?")
    if stem in _TABLE["irregular"]:
        return word.replace(stem, _TABLE["irregular"][stem])
    if not stem.endswith("s") or stem.endswith(("ss", "us")) or stem in _UNCHANGED:
        return word if is_verb or stem in _UNCHANGED else None
    listed = _VERBS.intersection([stem[:-1], stem.removesuffix("es"), re.sub("ies$", "y", stem)])
    guessed = re.sub(r"(?:(?<=ss|sh|ch)|(?<=[xo]))es$|s$", "", re.sub(r"(?<=\w\w)ies$", "y", stem))
    return word.replace(stem, min(listed, default=guessed)) if listed or is_verb else None


def _agreeing(words: list[str]) -> list[str]:
    """Mends the verb after each "I", and the verbs that are joined to it."""
    found, is_mine, expects = [], False, ""
    for number, word in enumerate(words):
        if word == "I":
            is_mine, expects = True, "verb"
        elif word in _RELATIVES:
            is_mine, expects = False, ""
        elif is_mine and word in ("and", "but"):
            expects = "maybe"
        elif expects and word not in _ADVERBS:
            # In "likes films and plays", the last word is no verb.
            could_be = expects == "verb" or (word.islower() and number + 1 < len(words))
            verb = _after_i(word, is_verb=expects == "verb") if could_be else None
            is_mine = is_mine and not (verb is None and (word.istitle() or word in ("my", "their")))
            word, expects = verb or word, ""
        elif is_mine and word == "their":
            word = "my"
        expects = "maybe" if is_mine and word.endswith(",") else expects
        found.append(word)
    return found


def _sentence(text: str, user: str) -> str:
    text = re.sub(rf"\b{user}['’]s\b", "my", text)
    text = re.sub(rf"^{user} and (?:his|her|their) ([\w-]+(?: [A-Z]\w*)?)", r"my \1 and I", text)
    text = re.sub(rf"{_CLAUSE_START}{user}(?= (?!{_COMPOUND})[a-z])", "I", text)
    words = text.split(" ")
    opening = next((word for word in words if word.lower() not in _ADVERBS), "")
    # "Works as a pilot" has no subject, but "Walks are fun" has.
    is_noun = words[1:2] in (["is"], ["are"], ["were"])
    if words[0].lower() in _OWNED:
        words = ["my", words[0].lower(), *words[1:]]
    elif len(words) > 1 and _after_i(opening) and not is_noun and not text.endswith("?"):
        words = ["I", words[0].lower(), *words[1:]]
    return re.sub(r"^my\b", "My", " ".join(_agreeing(words)))


def in_first_person(note: str, names: Collection[str] = ()) -> str:
    """`names` are the user's own. A note about anybody else is left as it is.

    >>> in_first_person("User has a cat and takes warfarin")
    'I have a cat and take warfarin'
    """
    own = map(re.escape, sorted(names, key=len, reverse=True))
    user = f"(?:{'|'.join(['(?:[Tt]he )?[Uu]ser', *own])})"
    parts = _SENTENCE_GAP.split(note.strip())
    return "".join(part if part.isspace() else _sentence(part, user) for part in parts)
