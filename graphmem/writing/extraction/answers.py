"""Spells out a short answer to the assistant's question, so that the usual rules can read it."""

import re

from graphmem.language.cues import Cues, cues, phrases, table
from graphmem.language.words import Words, sentences, span_text

_TURNED = {"you": "I", "your": "my", "yours": "mine", "any": "a", "你": "我", "吗": ""}
_LONGEST_ANSWER = 12


def last_question(assistant: str) -> str | None:
    """The question that the assistant's turn ends on, if it asks just one."""
    tail = assistant[-600:]
    asked = [words for words in sentences(tail)[-2:] if words[-1].norm == "?"]
    return span_text(tail, asked[0]) if len(asked) == 1 else None


def _declared(question: str, words: Words, *, denied: bool) -> str | None:
    """ "Do you still take warfarin?" gives "I still take warfarin"."""
    said = [word.norm for word in words if word.norm != "?"]
    if "你" in said:
        return None if denied else "".join(_TURNED.get(word, word) for word in said)
    at = next(
        (
            i
            for i, word in enumerate(said[1:], 1)
            if word in ("you", "your") and said[i - 1] in ("do", "does", "are", "is", "have", "has")
        ),
        None,
    )
    if (
        at is None
        or "or" in said
        or said[at - 2 : at - 1] in (["what"], ["how"], ["which"], ["why"])
    ):
        return None
    verb, rest = said[at - 1], [_TURNED.get(word, word) for word in said[at:]]
    split = 1 if said[at] == "you" else 2
    verb = "am" if verb == "are" and split == 1 else verb
    auxiliary = [verb, "not"] if denied else [] if verb in ("do", "does") else [verb]
    return " ".join([*rest[:split], *auxiliary, *(w for w in rest[split:] if w != "still")])


def spelled_out(question: str, answer: str) -> str | None:
    """The answer as a statement, or None if it is not a short answer to that question."""
    asked, said = sentences(question), sentences(answer[:400])
    if not asked or not said:
        return None
    words = said[0]
    agrees = cues("claims.answers.yes").length_at(words, 0)
    refuses = cues("claims.answers.no").length_at(words, 0)
    rest = [word for word in words[agrees or refuses :] if not word.is_mark]
    stands_alone = (
        len(words) == (agrees or refuses) or words[agrees or refuses].is_mark or len(rest) <= 2
    )
    hedged = any(word.norm in ("not", "no", "but", "used", "wish", "if") for word in rest)
    parts = []
    if (agrees and stands_alone and not hedged) or (refuses and stands_alone):
        parts.append(_declared(question, asked[0], denied=not agrees))
    speaks = cues("people.first").within(rest) or cues("people.own").within(rest)
    if (
        rest
        and not refuses
        and not hedged
        and not speaks
        and len(rest) <= _LONGEST_ANSWER
        and words[-1].norm != "?"
    ):
        for wording, lead in table("claims")["answers"]["leads"].items():
            if Cues(phrases(wording)).within(asked[0]) and any(
                w.norm in ("you", "your", "any") for w in asked[0]
            ):
                listed = re.sub(
                    r"^(just|only)\s+", "", answer[rest[0].start : rest[-1].end], flags=re.I
                )
                if not any(word.norm in ("none", "nothing", "thanks", "please") for word in rest):
                    parts = [f"{lead} {listed}"]
                break
    return ". ".join(filter(None, parts)) or None
