"""Reads the dates, lengths of time and ages that people type, against the time of the message."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache

from dateutil.relativedelta import relativedelta

from graphmem.language.cues import cues, phrases, table
from graphmem.language.words import Words


@dataclass(frozen=True, slots=True)
class Length:
    """ "three weeks", at word positions `start` to `end`."""

    start: int
    end: int
    length: timedelta


@dataclass(frozen=True, slots=True)
class Moment:
    """A day, or a longer period such as a month, that words point to."""

    start: int
    first: datetime
    last: datetime


@cache
def _lookup(section: str) -> dict[str, float]:
    entries = table("dates")[section].items()
    return {word: float(value) for words, value in entries for word in phrases(words)}


def _norm(words: Words, index: int) -> str:
    return words[index].norm if 0 <= index < len(words) else ""


def number(word: str) -> float | None:
    return float(word) if word.isdecimal() and len(word) < 5 else _lookup("numbers").get(word)


def lengths(words: Words) -> Iterator[Length]:
    for index, word in enumerate(words):
        if days := _lookup("units").get(word.norm):
            before = index - 1 - (_norm(words, index - 1) in ("-", "of", "more", "个", "whole"))
            count = number(_norm(words, before))
            if count is not None and count * days < 60_000:
                yield Length(before, index + 1, timedelta(days=count * days))


def moments(words: Words, now: datetime, *, future: bool) -> Iterator[Moment]:
    """`future` says which way a bare month or weekday points."""
    for span in lengths(words):
        if _norm(words, span.end) in ("ago", "back", "前"):
            yield Moment(span.start, now - span.length, now - span.length)
        elif _norm(words, span.start - 1) == "in" and future:
            yield Moment(span.start, now + span.length, now + span.length)
    for index in range(len(words)):
        if period := _named_period(words, index, now, future):
            yield Moment(index, *period)


def _named_period(
    words: Words, index: int, now: datetime, future: bool
) -> tuple[datetime, datetime] | None:
    word, before = words[index].norm, _norm(words, index - 1)
    for key in (word, word + _norm(words, index + 1)):
        if (days := _lookup("days").get(key)) is not None:
            return now + timedelta(days), now + timedelta(days)
    ahead = before in ("next", "coming", "下") or (future and before not in ("last", "since", "上"))
    if before in ("next", "last", "this", "下", "上") and (unit := _lookup("periods").get(word)):
        length = timedelta(days=unit)
        if before == "this":
            return now, now + length
        return (now + length / 2, now + length * 2) if ahead else (now - length, now - length)
    if (weekday := _lookup("weekdays").get(word)) is not None:
        gap = (int(weekday) - now.weekday()) * (1 if ahead else -1) % 7 or 7
        day = now + timedelta(days=gap if ahead else -gap)
        return day, day + timedelta(days=7 * (before == "next"))
    if word in _lookup("months") or word in _lookup("seasons"):
        return _month(words, index, now, ahead)
    if _is_year(word) and _norm(words, index + 1) == "-":
        return _iso_date(words, index, now)
    if _is_year(word) and before in ("in", "since", "until", "till", "from", "around"):
        first = now.replace(year=int(word), month=1, day=1)
        return first, first + relativedelta(years=1)
    return None


def _is_year(word: str) -> bool:
    return word.isdecimal() and len(word) == 4 and 1900 < int(word) < 2200


def _iso_date(words: Words, index: int, now: datetime) -> tuple[datetime, datetime] | None:
    try:
        year, month, day = (int(_norm(words, index + offset)) for offset in (0, 2, 4))
        return (date := now.replace(year=year, month=month, day=day)), date
    except (ValueError, OverflowError):
        return None


def _month(
    words: Words, index: int, now: datetime, ahead: bool
) -> tuple[datetime, datetime] | None:
    word = words[index].norm
    around = [_norm(words, index + offset) for offset in (1, -1, -2, -3)]
    day = next((int(n) for n in around if n.isdecimal() and len(n) < 3 and 0 < int(n) < 32), None)
    lead = words[max(index - 2, 0) : index]
    if not cues("dates.before_a_month").closes(lead) and not (day and word in _lookup("months")):
        return None  # "may", "march" and "fall" are verbs too.
    month = int(_lookup("months").get(word) or _lookup("seasons")[word])
    span = relativedelta(months=1 if word in _lookup("months") else 3)
    first = now + relativedelta(month=month, day=day or 1)
    year = next((w.norm for w in words[index + 1 : index + 5] if _is_year(w.norm)), None)
    if year:
        first += relativedelta(year=int(year))
    elif ahead and (first if day or _norm(words, index - 1) == "next" else first + span) < now:
        first += relativedelta(years=1)
    elif not ahead and first > now:
        first -= relativedelta(years=1)
    return first, first if day else first + span


def age(words: Words) -> timedelta | None:
    """The age in "3 yrs old", "she's 7 months", "turned two" or "aged 4"."""
    for span in lengths(words):
        after = span.end + (_norm(words, span.end) == "-")
        said_old = (
            _norm(words, after) in ("old", "olds", "大") or words[span.end - 1].norm in "yo岁"
        )
        is_that = cues("dates.before_an_age").closes(words[: span.start])
        if said_old or (is_that and _ends_age(words, span.end)):
            return span.length
    for index, word in enumerate(words):
        count = number(word.norm) if word.norm not in cues("dates.vague_numbers") else None
        stated = count and count < 120 and cues("dates.before_an_age").closes(words[:index])
        if count and stated and _ends_age(words, index + 1):
            return timedelta(days=365.25 * count)
    return None


def ages(words: Words) -> list[timedelta]:
    """One age, or the two in "they're 3 and 5"."""
    if not (first := age(words)):
        return []
    pairs = zip(words, words[1:], words[2:], strict=False)
    more = (
        number(c.norm)
        for a, b, c in pairs
        if b.norm == "and" and number(a.norm) == round(first.days / 365.25) and c.norm != "a"
    )
    return [first, *(timedelta(days=365.25 * years) for years in more if years and years < 18)]


def _ends_age(words: Words, index: int) -> bool:
    return index >= len(words) or cues("dates.after_an_age").length_at(words, index) > 0


def ago(length: timedelta) -> str:
    """A length of time in its largest whole unit: "3 months"."""
    for unit, days in (("year", 365), ("month", 30), ("week", 7)):
        if length.days >= 2 * days:
            return f"{length.days // days} {unit}s"
    return "1 day" if length.days == 1 else f"{max(length.days, 0)} days"
