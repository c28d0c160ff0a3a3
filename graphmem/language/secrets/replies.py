"""Finds a secret given without a label, because the assistant has just asked for it."""

from collections.abc import Iterator
from itertools import islice

from graphmem.language.secrets.passage import REMOVED, Finding, Passage
from graphmem.language.secrets.prose import REACH, further_values, is_other_thing
from graphmem.language.secrets.values import Tie, tokens, value_end
from graphmem.language.secrets.vocabulary import Label, Mention, mentions, pattern, words

# A request for a secret comes at the end of the assistant's turn.
_ASKED_TAIL = 400
_WORDY = ("password", "passphrase", "answer", "question", "seed")


def requested(asked: str) -> list[Label]:
    """The secrets that the assistant's turn asks for."""
    passage = Passage.of(asked[-_ASKED_TAIL:])
    labels = []
    for mention in mentions(passage):
        lead = " ".join(passage.before(mention.start, 80).split()[-7:])
        rest = passage.lower[mention.end :].removeprefix(" number").removeprefix("号").lstrip()
        asks = pattern("asking").search(lead) and not pattern("other_things").search(lead[-12:])
        after = pattern("asking_after").match(rest)
        # "Did you reset your password?" ends like "And your password?", but wants a yes or no.
        if after and after[0] == "?" and len(lead.split()) > 2:
            after = None
        if (asks or after) and not pattern("warning").search(lead):
            labels.append(mention.label)
    return list(dict.fromkeys(labels))


def find_in_reply(passage: Passage, label: Label) -> Iterator[Finding]:
    """The value in a reply to a request for it: "sure, it's hunter2"."""
    if label.shape in ("login", "question"):
        label = label._replace(shape="password" if label.shape == "login" else "answer")
    tie, previous = Tie.STATED, ""
    for token in islice(tokens(passage, 0), REACH):
        word = token.lower
        if word == REMOVED or is_other_thing(token):
            return
        opens = any(word in words(name) for name in ("reply_openers", "links", "fillers"))
        if not opens and previous not in words("places"):
            # Any sentence opens with plain words, so they count only if nothing else follows.
            end = value_end(passage, token, label, tie)
            wordy = label.shape in _WORDY and word.isalpha() and not token.quoted
            if end and not (wordy and passage.text[end : end + 20].strip(" .!\n")[:1].isalpha()):
                first = Finding(token.start, end, label.kind)
                yield first
                yield from further_values(passage, Mention(0, 1, label), first)
                return
            tie = Tie.NEARBY
        elif tie == Tie.NEARBY and word in words("links"):
            tie = Tie.LINKED
        previous = word
