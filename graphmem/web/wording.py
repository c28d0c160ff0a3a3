"""The library's codes, in the words of someone who has never heard of it."""

import re
from collections.abc import Sequence

from graphmem.model import Fact, Status, Withheld

CATEGORIES = {
    "health": ("Health", "Allergies, medicines, illnesses and pregnancy"),
    "religion": ("Religion", "Your faith, and what you observe"),
    "politics": ("Politics", "Your views, your party and your vote"),
    "sexuality": ("Sexuality", "Sexual orientation, sex life and gender identity"),
    "immigration": ("Immigration status", "Visas, asylum and the right to stay"),
    "ethnicity": ("Ethnicity", "Race and ethnic origin"),
    "criminal": ("Criminal record", "Arrests, convictions and probation"),
    "union": ("Union membership", "Belonging to a trade union"),
}
NOT_ACTIVE: dict[Status, str] = {
    "paused": "Memory is paused",
    "incognito": "This page was opened incognito",
    "switched_off": "Your administrator has switched memory off",
}
# In the order of the page.
GROUPS = (
    _ALLERGIES := "Allergies and things to avoid",
    _HEALTH := "Health",
    _PEOPLE := "Family, friends and pets",
    _LIFE := "Work, home and circumstances",
    _PLANS := "Plans",
    _TASTES := "Likes and habits",
    _OTHER := "Other things you said",
)
# Each relation's verb after "You", its verb after anyone else, and its group.
_RELATIONS = {
    "allergic_to": ("are allergic to", "is allergic to", _ALLERGIES),
    "avoids": ("avoid", "avoids", _ALLERGIES),
    "has": ("have", "has", _HEALTH),
    "takes": ("take", "takes", _HEALTH),
    "keeps": ("have a", "has a", _PEOPLE),
    "cares_for": ("look after a", "looks after a", _PEOPLE),
    "works_as": ("work as a", "works as a", _LIFE),
    "works_at": ("work at", "works at", _LIFE),
    "lives_in": ("live in", "lives in", _LIFE),
    "owns": ("own:", "owns:", _LIFE),
    "observes": ("observe", "observes", _LIFE),
    "is_in": ("are in this situation:", "is in this situation:", _LIFE),
    "named": ("are called", "is called", _LIFE),
    "aged": ("are aged", "is aged", _LIFE),
    "plans": ("plan:", "plans:", _PLANS),
    "does": ("do this:", "does this:", _TASTES),
    "likes": ("like", "likes", _TASTES),
    "dislikes": ("dislike", "dislikes", _TASTES),
}
_LINKS = {
    "is_a": "is a kind of",
    "contains": "contains",
    "involves": "involves",
    "is_in": "is found in",
}
# Lilies are a risk for a cat, and ibuprofen is a risk with warfarin.
_RISKS = {
    **dict.fromkeys(["keeps", "cares_for", "works_as"], "is a risk for"),
    "allergic_to": "is a risk if allergic to",
}


def count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or f'{one}s'}"


def topics(categories: Sequence[str]) -> str:
    """
    >>> topics(["health", "religion", "criminal"])
    'health, religion and criminal record'
    """
    names = [CATEGORIES[c][0].lower() if c in CATEGORIES else c for c in categories]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def clipped(text: str, length: int = 240) -> str:
    return text if len(text) <= length else f"{text[: length - 1].rstrip()}…"


def group(fact: Fact) -> str:
    by_relation = _RELATIONS[fact.relation][2] if fact.relation in _RELATIONS else _OTHER
    if fact.subject != "user" and by_relation != _ALLERGIES:
        return _PEOPLE
    return _HEALTH if fact.category == "health" and by_relation in (_LIFE, _OTHER) else by_relation


def meaning(fact: Fact, thing: str, user: str) -> str | None:
    """How a fact was understood, such as "You are allergic to tree nut"."""
    if not thing or fact.relation not in _RELATIONS:
        return None
    own, anyones, _ = _RELATIONS[fact.relation]
    if not fact.linked and (said := re.search(re.escape(thing), fact.text, re.IGNORECASE)):
        thing = said[0]  # With the user's own capitals.
    is_role = fact.author == user and fact.subject.islower()
    who = f"Your {fact.subject}" if is_role else fact.subject
    start = f"You {own}" if fact.subject == "user" else f"{who} {anyones}"
    return f"{start}{'n' * (start.endswith(' a') and thing[0].lower() in 'aeio')} {thing}"


def link(name: str, relation: str, *, is_first: bool) -> str:
    """A step of a path to a fact that has this relation."""
    if name == "risk_for":
        return _RISKS.get(relation, "is a risk with")
    if name == "includes" and is_first:  # An open request: "flowers" can mean lilies.
        return "can mean"
    return _LINKS.get(name, name.replace("_", " "))


def withheld(item: Withheld) -> str:
    topic = topics([item.kind])
    return {
        "secret": "A password, key or identity number was left out. Those are never kept.",
        "consent": f"Nothing about {topic} is kept unless you allow it.",
        "policy": f"Your administrator does not allow keeping anything about {topic}.",
        "shared_space": f"What it says about {topic} was left out, because this space is shared.",
        "erased": "These words were deleted earlier, so they were not kept again.",
    }[item.reason]
