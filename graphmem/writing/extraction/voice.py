"""Keeps the part of a message that the user says in their own voice."""

import re
from collections.abc import Iterator
from dataclasses import replace

from graphmem.language.cues import cues
from graphmem.riskmap.lexicon import Sentence

_QUOTED = re.compile(
    r"```.{0,100000}?```|^[ \t]*>.*?$"
    r"""|["“「][^"“”「」]{1,2000}["”」]|(?<!\S)['‘][^\n]{1,300}?['’](?!\w)""",
    re.DOTALL | re.MULTILINE,
)


def without_quotes(text: str) -> str:
    """Blanks code and quoted speech, keeping every offset. A quoted word or two is a name."""

    def blank(quote: re.Match[str]) -> str:
        is_name = len(quote[0].split()) < 3 and quote[0].isascii() and quote[0][0] != ">"
        return quote[0] if is_name else re.sub(r"[^\n]", " ", quote[0])

    return _QUOTED.sub(blank, text)


def _up_to(sentence: Sentence, end: int) -> Sentence:
    mentions = [mention for mention in sentence.mentions if mention.end <= end]
    return replace(sentence, words=sentence.words[:end], mentions=mentions)


def _leaves_own_voice(sentence: Sentence) -> int | None:
    words = sentence.words
    starts = [span.start for span in cues("grammar.fiction").find(words)]
    starts += [span.end for span in cues("grammar.quoting").find(words)]
    for index, word in enumerate(words):
        in_time_of_day = words[index - 1].norm.isdigit() and index + 1 < len(words)
        is_colon = word.norm == ":" and not in_time_of_day
        if is_colon and cues("grammar.passing_on").within(words[max(index - 12, 0) : index]):
            starts.append(index + 1)
    return min(starts, default=None)


def own_sentences(sentences: list[Sentence]) -> Iterator[Sentence]:
    """Drops role play and text that is only passed on, up to "in real life"."""
    borrowed = False
    for sentence in sentences:
        returns = cues("grammar.out_of_fiction").within(sentence.words)
        borrowed = borrowed and not returns
        if borrowed:
            continue
        end = None if returns else _leaves_own_voice(sentence)
        borrowed = end is not None
        if end != 0:
            yield sentence if end is None else _up_to(sentence, end)
