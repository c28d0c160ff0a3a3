"""Ties values to the labels that people give them, whether the label comes first or last."""

import re
import sys
from collections.abc import Iterator
from functools import cache
from itertools import islice

from graphmem.language.secrets.passage import REMOVED, UNSPACED, Finding, Passage
from graphmem.language.secrets.shapes import count_digits, is_password_like, is_strong_password
from graphmem.language.secrets.values import IS_UNSPACED, Tie, Token, tokens, value_end
from graphmem.language.secrets.vocabulary import Mention, mentions, pattern, words

# How far a value may stand from its label, in words and marks: "the password for the old router
# in the spare room, which I never changed, is ...". It also keeps the time linear.
REACH = 18
# With no "is" before it, a value must be about this close.
_NEARBY = 7
# The sentence of a label and the one before or after it, in characters.
_TOPIC = 120
# "Pass" and "login" are common words, so their value must come within about six more.
_LOGIN_REACH = 35
# Services hand out ten to sixteen recovery codes at a time.
_MOST_VALUES = 20

_STOPS = frozenset(".?!。？！\n")
_HAS_VALUE = re.compile(r"\d|zero|one|two|three|four|five|six|seven|eight|nine")
_IN_CODE = re.compile(r"[=>@_]|[(\[]|\.\w")
_SYMBOLIC = re.compile(r"(?<![^\s\"'(])[\w-]{0,40}+[!@#$%^&*]", re.ASCII)
_WHOLE_WORD = re.compile(r"[\w!@#$%^&*-]{8,40}+(?![./=]\w)", re.ASCII)
_LIST_NUMBER = re.compile(r"\d\d?")
_PAIR = re.compile(r"(?<!\S)[\w.@+-]{2,60}(?:[/:|]| [/:|] |: |,? and )(?!/)(?=\S)")
_UNSPACED_ANSWER = re.compile(rf" ?[是为:]:? ?([{UNSPACED}]{{1,12}})")
_TRAILING_NUMBER = re.compile(r"(?:\d[\d-]{0,20} ){1,7}$")


def _worth_reading(passage: Passage, mention: Mention) -> bool:
    """Leaves code to its own finder. Most mentions of a "card" have no number anywhere near."""
    if not mention.label.digits.start and _IN_CODE.match(passage.lower, mention.end):
        is_phrase = " " in passage.lower[mention.start : mention.end]
        return is_phrase or not passage.lower[mention.start].isascii()
    if not mention.label.digits.start or mention.label.shape == "recovery":
        return True
    return bool(_HAS_VALUE.search(passage.lower, max(0, mention.start - 60), mention.end + 160))


def is_other_thing(token: Token) -> bool:
    if IS_UNSPACED.match(token.lower):
        return bool(pattern("other_things").search(token.lower))
    return token.lower in words("other_things")


def _first_value(passage: Passage, mention: Mention, limit: int) -> Finding | None:
    """Walks from a label to its value, keeping track of how firmly each place is tied to it."""
    label, lead = mention.label, passage.before(mention.start, 30).split()[-4:]
    # "A strong password is ..." defines one, and only "changed it to" makes "to" a link.
    can_state = words("generic").isdisjoint(lead[-2:])
    was_set = not words("setting").isdisjoint(lead)
    # "Remember my password. It's ..." states it, while "Forgot my password. It's ..." complains.
    to_keep = not words("keeping").isdisjoint(lead)
    tie, previous, in_qualifier, stopped = (
        Tie.ADJACENT,
        passage.lower[mention.end - 2 : mention.end],
        False,
        False,
    )
    for count, token in enumerate(islice(tokens(passage, mention.end), REACH)):
        word = token.lower
        if word == REMOVED or token.start > limit:
            return None
        if word == "." and previous in words("fillers"):  # "passport no. 5338..."
            continue
        if word in _STOPS:
            if word != "\n" or tie < Tie.LINKED:
                tie, stopped, can_state = Tie.NEARBY, True, to_keep
            continue
        if stopped and word in words("hedges"):
            continue
        if stopped and word not in words("resumes") and not _stands_alone(passage, token):
            return None
        stopped = False
        if word == "from" and was_set:
            tie = Tie.LINKED
        elif word in words("links") or (word == "to" and (was_set or previous in words("setting"))):
            firm = can_state and (word != "to" or _ends_in_one_word(passage, token.end))
            tie = Tie.STATED if firm else Tie.LINKED
        elif IS_UNSPACED.match(word) and not token.quoted:
            if is_other_thing(token):
                return None
            linked = word[-1] in words("unspaced_links")
            tie = (Tie.STATED if count == 0 else Tie.LINKED) if linked else Tie.NEARBY
        elif word not in words("fillers") or token.quoted:
            in_reach = tie > Tie.NEARBY or (count < _NEARBY and previous not in words("places"))
            if in_reach and (end := value_end(passage, token, label, tie)):
                return Finding(token.start, end, label.kind)
            if tie == Tie.ADJACENT:
                in_qualifier = word in words("qualifiers") or word in words("owners")
            if tie == Tie.STATED or word in words("joins") or not word[0].isalnum():
                in_qualifier = False
            if is_other_thing(token) and not in_qualifier:
                return None
            can_state = can_state and in_qualifier
            tried = word in words("trying") and label.shape != "answer" and count < _NEARBY
            tie = Tie.LINKED if tried else Tie.NEARBY
        previous = word
    return None


def _stands_alone(passage: Passage, token: Token) -> bool:
    return passage.lower[token.end : token.end + 1] in ("", "\n")


def _ends_in_one_word(passage: Passage, position: int) -> bool:
    """Tells "changed the password to sunshine" from "changed the password to stop hackers"."""
    ahead = [token.lower for token in islice(tokens(passage, position), 2)]
    return len(ahead) < 2 or not ahead[1].isalpha() or ahead[1] in words("function")


def further_values(passage: Passage, mention: Mention, first: Finding) -> Iterator[Finding]:
    """The rest of "X or Y", "from X to Y" and of a list of codes."""
    label, position = mention.label, first.end
    is_list = label.shape == "recovery" or passage.lower[mention.end - 1] == "s"
    for _ in range(_MOST_VALUES):
        led = is_list
        for token in islice(tokens(passage, position), _NEARBY + 2):
            word = token.lower
            if word in words("sequels"):
                led = True
            elif (
                word in words("links")
                or word in words("sequel_fillers")
                or not word.strip("\n\"'`.)*")
            ):
                continue
            elif not (is_list and _LIST_NUMBER.fullmatch(word)):
                end = value_end(passage, token, label, Tie.LINKED) if led else None
                if end is None or not (count_digits(word) or token.quoted or is_list):
                    return
                yield Finding(token.start, position := end, label.kind)
                break
        else:
            return


@cache
def _back_link() -> re.Pattern[str]:
    link, owner = pattern("back_links").pattern, pattern("owners").pattern
    return re.compile(
        rf"(?:,| -)? ?(?P<link>{link}) ?(?:(?:{owner}) (?:[\w'-]+ ){{0,3}}|[{UNSPACED}]{{0,8}})$"
    )


def _value_before(passage: Passage, mention: Mention) -> Finding | None:
    """The value in "4821 is my PIN" or "use hunter2 as the password"."""
    lower, label = passage.lower, mention.label
    link = _back_link().search(lower, max(0, mention.start - 50), mention.start)
    if not link or label.shape == "seed" or lower[link.start() - 1 : link.start()] == "\n":
        return None
    start = max(0, link.start() - 120)
    said = list(tokens(Passage.of(lower[start : link.start()]), 0))
    if not said or said[-1].lower == REMOVED:
        return None
    token = said[-1]._replace(start=said[-1].start + start, end=said[-1].end + start)
    if label.digits.start and (groups := _TRAILING_NUMBER.search(lower, start, token.start)):
        token = token._replace(start=groups.start())
    lead = passage.before(token.start, 20).split()[-2:]
    if not words("other_things").isdisjoint(lead) or (lead and lead[-1] in words("places")):
        return None
    if token.lower.isalpha() and not token.quoted:
        # "Sunshine is my password" and "what is my password" differ only in the first word.
        owned = link["link"] in ("is", "as") and mention.start > link.end("link") + 1
        opens = not lead or lead[-1] in words("trying") or lead[-1] in words("joins")
        ends = _ends_in_one_word(passage, mention.end - 1)
        single = Passage.of(passage.text[token.start : token.end])
        whole = Token(0, len(token.lower), token.lower)
        if not (owned and opens and ends and value_end(single, whole, label, Tie.STATED)):
            return None
        return Finding(token.start, token.end, label.kind)
    if link["link"] == "to" and words("trying").isdisjoint(lead[-1:]):
        return None
    tie = Tie.NEARBY if link["link"] in ("for", "(", "on", "into", "to") else Tie.LINKED
    end = value_end(passage, token, label, tie)
    return Finding(token.start, end, label.kind) if end and end <= link.start() else None


def _login(passage: Passage, mention: Mention) -> Finding | None:
    """The second half of "login is sam / hunter2"."""
    pair = _PAIR.search(passage.lower, mention.end, mention.end + 90)
    if pair and _STOPS.isdisjoint(passage.lower[mention.end : pair.start()]):
        token = next(tokens(passage, pair.end()))
        spaced = "and" not in pair[0].split() and " / " in pair[0] and token.lower.isalpha()
        if is_password_like(passage.text[token.start : token.end]) or (
            spaced
            and value_end(passage, token, mention.label._replace(shape="password"), Tie.STATED)
        ):
            return Finding(token.start, token.end, "password")
    if passage.lower.endswith("pass", 0, mention.end) or passage.lower[mention.end - 1] == "n":
        found = _first_value(passage, mention, mention.end + _LOGIN_REACH)
        value = passage.text[found.start : found.end] if found else ""
        # One also passes "CS101", and logs in with a user name, which is in lower case.
        is_name = passage.lower[mention.end - 1] == "n" and value.islower()
        if is_strong_password(value) or (
            is_password_like(value) and not (value.isupper() or is_name)
        ):
            return found
    return None


def _reply_to_question(passage: Passage, mention: Mention) -> Finding | None:
    """The answer in "my security question is first pet, and it's Biscuit"."""
    for count, token in enumerate(islice(tokens(passage, mention.end), REACH)):
        if count and token.lower in words("answer_links"):
            following = next(tokens(passage, token.end), None)
            if following and (end := value_end(passage, following, mention.label, Tie.STATED)):
                return Finding(following.start, end, "password")
    return None


def _strong_neighbours(passage: Passage, mention: Mention) -> Iterator[Finding]:
    """Where passwords are the topic, a string that looks like little else needs no link."""
    start = max(0, mention.start - _TOPIC)
    for match in _SYMBOLIC.finditer(passage.text, start, mention.end + _TOPIC):
        whole = _WHOLE_WORD.match(passage.text, match.start())
        if whole and is_strong_password(whole[0]):
            yield Finding(*whole.span(), "password")


def _values_of(passage: Passage, mention: Mention, limit: int) -> Iterator[Finding | None]:
    shape = mention.label.shape
    if shape in ("password", "login"):
        yield from _strong_neighbours(passage, mention)
    if shape == "login":
        yield _login(passage, mention)
    elif shape == "question":
        yield _reply_to_question(passage, mention)
    elif shape == "answer" and (said := _UNSPACED_ANSWER.match(passage.lower, mention.end)):
        if not pattern("unspaced_questions").search(said[1]):
            yield Finding(*said.span(1), "password")
    else:
        yield _value_before(passage, mention)
        if first := _first_value(passage, mention, limit):
            yield first
            yield from further_values(passage, mention, first)


def find_in_prose(passage: Passage) -> Iterator[Finding]:
    found = list(mentions(passage))
    for index, mention in enumerate(found):
        # A value further on belongs to the next label of the same family.
        rivals = (m.start for m in found[index + 1 : index + 4] if m.label is mention.label)
        limit = next(rivals, sys.maxsize)
        if limit > mention.end + 1 and _worth_reading(passage, mention):
            yield from filter(None, _values_of(passage, mention, limit))
