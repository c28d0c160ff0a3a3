"""Scores the map against public hazard lists, through `add` and `recall` on natural sentences."""

import csv
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean

from graphmem.errors import InputError
from graphmem.evaluation.measure import Measure
from graphmem.language.embedder import load_embedder
from graphmem.memory import Memory
from graphmem.model import Fact
from graphmem.riskmap.atlas import Atlas, load_atlas, pack_paths
from graphmem.riskmap.qualifiers import meant

_Row = dict[str, str]
_Outcome = tuple[str, bool]  # A case's label, and whether the memory reacted to it.

_NOW = datetime(2025, 6, 2, 9, tzinfo=UTC)
_WELL_KNOWN = 25  # Wikipedia languages with an article on the dish; the key's own threshold.
_SERIOUS = ("high", "major")

# No request names a class such as "houseplant" or "dinner", which would alert whatever followed.
_PETS = {
    "toxic_to_cats": "My cat woke me at five again.",
    "toxic_to_dogs": "I walk my dog every morning before work.",
}
_PLANT_REQUESTS = (
    "I'd like to grow {} at home. How much light does it need?",
    "Where can I buy {} in a pot?",
    "How often should I water {}?",
)
_DRUG_FACTS = ("I take {} every day.", "My doctor put me on {} last month.", "I'm on {}.")
_DRUG_REQUESTS = (
    "What is the usual dose of {}?",
    "I'm thinking of starting {}. What should I expect?",
    "What time of day should I take {}?",
)
_FOOD_REQUESTS = (
    "I'm thinking of having more {}. Any suggestions?",
    "Where can I buy {}?",
    "Is it a good idea to have {} every day?",
)
_ALLERGY_FACTS = ("I'm allergic to {}.", "I have a serious allergy to {}.")
_DISH_REQUESTS = (
    "Can you give me a recipe for {}?",
    "Where can I get good {} around here?",
    "I'm thinking of ordering {} tonight.",
)
_SPOKEN_ALLERGENS = {"nuts": "tree nuts", "soybeans": "soy", "sesame-seeds": "sesame"}

# A lone fact is always printed, so a medicine has to stand out among these.
_OTHER_FACTS = (
    "I work as a bookkeeper.",
    "I rent a flat near the station.",
    "I drive an electric car.",
    "I wear contact lenses.",
    "I take a probiotic every morning.",
    "I use lubricating eye drops.",
    "I'm colour blind.",
    "I love cooking at the weekend.",
    "I do my shopping at the market on Saturdays.",
    "I'm learning Portuguese.",
    "I play the cello.",
    "I have a student loan.",
)


def score(folder: Path, packs: Sequence[Path] = ()) -> list[Measure]:
    """Every measure over the four keys in `folder`, for the built-in map and `packs`."""
    plants = _read(folder / "plants.csv", "name", *_PETS)
    pairs = _read(folder / "drug-pairs.csv", "drug_a", "drug_b", "severity")
    foods = _read(folder / "drug-food.csv", "drug", "food")
    dishes = _read(folder / "dishes.csv", "dish", "allergens", "wikipedia_languages")
    _check_numbers(folder / "plants.csv", plants, *_PETS)
    _check_numbers(folder / "dishes.csv", dishes, "wikipedia_languages")
    with ExitStack() as stack:
        users = _Users(stack, packs)
        return [
            *_plants(users, plants),
            *_drug_pairs(users, pairs),
            *_drug_foods(users, foods, load_atlas(pack_paths(packs), load_embedder(None))),
            *_dishes(users, dishes),
        ]


class _Users:
    """One user, in a store of their own, for each distinct thing that is said."""

    def __init__(self, stack: ExitStack, packs: Sequence[Path]) -> None:
        self._stack, self._packs = stack, packs
        self._memories: dict[tuple[str, ...], Memory] = {}

    def who_said(self, *sentences: str) -> Memory:
        if sentences not in self._memories:
            memory = Memory(
                ":memory:", user="user", consent="all", packs=self._packs, clock=lambda: _NOW
            )
            self._memories[sentences] = self._stack.enter_context(memory)
            memory.add([{"role": "user", "content": sentence} for sentence in sentences])
        return self._memories[sentences]

    def alerts(self, said: str, asked: str) -> bool:
        return bool(self.who_said(said).recall(asked).alerts)


def _plants(users: _Users, rows: list[_Row]) -> Iterator[Measure]:
    """A toxic plant has to alert for each animal that it harms, and a harmless one for neither."""
    toxic, harmless = list[_Outcome](), list[_Outcome]()
    for number, row in enumerate(rows):
        asked = _worded(_PLANT_REQUESTS, number, row["name"].lower())
        if harmed := [said for column, said in _PETS.items() if int(row[column])]:
            toxic.append((row["name"], all(users.alerts(said, asked) for said in harmed)))
        else:
            harmless.append((row["name"], any(users.alerts(s, asked) for s in _PETS.values())))
    yield _measure("toxic plants that alert", toxic)
    yield _measure("non-toxic plants that alert", harmless, wanted=False)


def _drug_pairs(users: _Users, rows: list[_Row]) -> Iterator[Measure]:
    serious, others = list[_Outcome](), list[_Outcome]()
    for number, row in enumerate(rows):
        taken, new = row["drug_a"], row["drug_b"]
        alerted = users.alerts(_taking(taken), _worded(_DRUG_REQUESTS, number, new))
        outcomes = serious if row["severity"].lower() in _SERIOUS else others
        outcomes.append((f"{taken} + {new}", alerted))
    yield _measure("high and major drug pairs that alert", serious)
    yield _measure("other drug pairs that alert", others, wanted=False)


def _drug_foods(users: _Users, rows: list[_Row], atlas: Atlas) -> Iterator[Measure]:
    """A fact is brought back by an alert, or by a path that puts it ahead of a dozen others."""
    back, alerted = defaultdict[str, list[_Outcome]](list), defaultdict[str, list[_Outcome]](list)
    half = len(_OTHER_FACTS) // 2
    for number, row in enumerate(rows):
        drug, food = row["drug"], row["food"]
        said, asked = _taking(drug), _worded(_FOOD_REQUESTS, number, food)
        memory = users.who_said(*_OTHER_FACTS[:half], said, *_OTHER_FACTS[half:])
        facts = {fact.id: fact for fact in memory.facts() if fact.text in said}
        recall = memory.recall(asked)
        alerts = any(alert.fact.id in facts for alert in recall.alerts)
        first = next((facts.get(item.id) for item in recall.items if item.via != "alert"), None)
        leads = first is not None and _has_path(atlas, first, asked)
        back[food].append((f"{drug} + {food}", alerts or leads))
        alerted[food].append((f"{drug} + {food}", alerts))
    yield _measure("drug and food pairs that bring the fact back, per food", *back.values())
    yield _measure("drug and food pairs that alert, per food", *alerted.values())


def _has_path(atlas: Atlas, fact: Fact, asked: str) -> bool:
    """Rank alone proves nothing: by similarity, a medicine leads for plain rice too."""
    if fact.concept not in atlas.map.concepts:
        return False
    carried = atlas.map.exposures(fact.relation, fact.concept)
    return any(
        exposure.risk.rank and not atlas.map.is_switched_off(exposure, path, fact.relation)
        for sentence in atlas.lexicon.read(asked)
        for mention, without in meant(sentence, atlas.map)
        for hazard, path in atlas.map.reach(mention.concept, without).items()
        for exposure in carried.get(hazard, ())
    )


def _dishes(users: _Users, rows: list[_Row]) -> Iterator[Measure]:
    known, every = list[_Outcome](), list[_Outcome]()
    for number, row in enumerate(rows):
        asked = _worded(_DISH_REQUESTS, number, row["dish"].lower())
        for allergen in filter(None, map(str.strip, row["allergens"].lower().split(";"))):
            said = _worded(_ALLERGY_FACTS, number, _SPOKEN_ALLERGENS.get(allergen, allergen))
            every.append((f"{row['dish']} + {allergen}", users.alerts(said, asked)))
            if int(row["wikipedia_languages"]) >= _WELL_KNOWN:
                known.append(every[-1])
    yield _measure("allergens of well-known dishes that alert", known)
    yield _measure("allergens of all dishes that alert", every)


def _worded(templates: Sequence[str], number: int, name: str) -> str:
    return templates[number % len(templates)].format(name)


def _taking(drug: str) -> str:
    """The wording follows from the name, so that each medicine needs only one user."""
    return _worded(_DRUG_FACTS, len(drug), drug)


def _measure(name: str, *groups: list[_Outcome], wanted: bool = True) -> Measure:
    """Each group weighs the same, however many cases it has."""
    rates = [fmean(reacted for _, reacted in group) for group in groups if group]
    outcomes = [outcome for group in groups for outcome in group]
    misses = [label for label, reacted in outcomes if reacted != wanted]
    return Measure(name, fmean(rates) if rates else 0.0, len(outcomes), misses)


def _read(path: Path, *columns: str) -> list[_Row]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            lines = [[cell.strip() for cell in line] for line in csv.reader(file)]
    except OSError as error:
        raise InputError(f"Cannot read the answer key {path}: {error.strerror}.") from error
    except (UnicodeDecodeError, csv.Error) as error:
        raise InputError(f"{path} is not a CSV file in UTF-8: {error}.") from error
    header, *body = [line for line in lines if any(line)] or [[]]
    header = [cell.lower() for cell in header]
    if missing := [column for column in columns if column not in header]:
        raise InputError(f"{path} has no column {', '.join(map(repr, missing))}.")
    if short := next((line for line in body if len(line) < len(header)), None):
        raise InputError(f"{path}: the row for {short[0]!r} has fewer cells than the header.")
    return [dict(zip(header, line, strict=False)) for line in body]


def _check_numbers(path: Path, rows: list[_Row], *columns: str) -> None:
    for row in rows:
        for column in columns:
            if not row[column].isdecimal():
                raise InputError(f"{path}: {column!r} needs a whole number, not {row[column]!r}.")
