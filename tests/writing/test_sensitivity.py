"""The messages are model-written and model-labelled."""

import pytest

from graphmem.language.cues import phrases, table
from graphmem.language.embedder import load_embedder
from graphmem.riskmap.atlas import load_atlas
from graphmem.riskmap.types import CATEGORIES
from graphmem.writing.sensitivity import categories

REVEALING = {
    "health": [
        "I'm at the hospital next Wednesday",
        "my mum's chemo",
        "can I drink on sertraline?",
        "best shoes for plantar fasciitis?",
        "vasectomy booked for the 3rd",
        "I cracked a rib skiing",
        "Grace is off with glandular fever",
        "my son sees an occupational therapist",
        "I'm allergic to the cat",
        "my cat sets off my asthma",
        "I'm writing an essay about my diabetes",
        "Medication: warfarin",
        "下午去医院拿药",
        "吃头孢期间能喝酒吗",
    ],
    "religion": [
        "after mass on sunday",
        "I'm agnostic but my wife is devout",
        "I do salat before work",
        "我每周都去做礼拜",
    ],
    "politics": ["voted green", "my dad's a staunch Tory", "I support Scottish independence"],
    "sexuality": ["came out to my parents", "my daughter and her wife are here", "我是双性恋"],
    "immigration": ["my asylum interview", "I'm on an H-1B", "我的学签下个月到期"],
    "ethnicity": ["I'm Vietnamese-American", "my Korean mum", "my wife is of Indian origin"],
    "criminal": ["I served four years for robbery", "my partner is on remand", "我爸刚出狱"],
    "union": ["my shop steward", "we're picketing on Monday", "我是工会会员"],
}
EVERYDAY = {
    "general talk": [
        "how do vaccines work?",
        "history of Buddhism",
        "Diabetes is a chronic disease.",
        "I'm researching the history of the NHS",
        "explain how parole works",
        "什么是糖尿病",
    ],
    "pets": ["my hamster has a lump", "I bought insulin for the cat", "我家猫生病了"],
    "idioms": ["this bug gives me a headache", "I run religiously", "我的电脑罢工了"],
    "other senses": [
        "my SQL union is slow",
        "my friend Christian is coming over",
        "I paid with my Visa",
        "I'm on probation at my new job",
        "I disabled the plugin",
    ],
    "food and travel": ["I'm cooking Indian for friends", "I want to visit Buddhist temples"],
    "fiction": ["my character is a gay wizard with PTSD"],
    "no words": ["", "- * -", ":", "'s"],
}


@pytest.fixture(scope="module")
def atlas():
    return load_atlas([], load_embedder(None))


@pytest.fixture
def revealed(atlas):
    def read(text, role="user"):
        return {name for s in atlas.lexicon.read(text) for name in categories(s, atlas, role)}

    return read


def rows(groups):
    return [(group, text) for group, texts in groups.items() for text in texts]


@pytest.mark.parametrize(("category", "text"), rows(REVEALING))
def test_a_user_reveals_a_category_of_a_particular_person(revealed, category, text):
    assert category in revealed(text)


@pytest.mark.parametrize(("kind", "text"), rows(EVERYDAY))
def test_near_misses_reveal_nothing(revealed, kind, text):
    assert revealed(text) == set()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Given your diabetes, skip the syrup.", {"health"}),
        ("You may be diabetic.", {"health"}),
        ("People with your condition should avoid saunas.", {"health"}),
        ("Good luck with the surgery tomorrow!", {"health"}),
        ("As a Democrat, you can vote in the primary.", {"politics"}),
        ("考虑到你的高血压，少吃盐。", {"health"}),
        ("If you have diabetes, check with your doctor first.", set()),
        ("Migraines are often triggered by poor sleep.", set()),
        ("Your dog's arthritis may improve with rest.", set()),
        ("Considering your music box's condition, it may sell well.", set()),
    ],
)
def test_an_assistant_reveals_only_what_it_says_of_the_listener(revealed, text, expected):
    assert revealed(text, "assistant") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"diagnosis": "asthma"}', {"health"}),
        ("Medication: warfarin", {"health"}),
        ('{"employee": "K", "union_member": true}', {"union"}),
        ('{"race": "Asian", "religion": "none given"}', {"ethnicity"}),
        ('{"allergies": []}', set()),
        ('{"race": "Berlin Marathon"}', set()),
        ('{"title": "Gout", "snippet": "Gout is a form of arthritis"}', set()),
    ],
)
def test_a_tool_reveals_the_filled_fields_of_a_record(revealed, text, expected):
    assert revealed(text, "tool") == expected


def test_one_sentence_can_reveal_several_categories(revealed):
    assert revealed("I'm Muslim and I have asthma") == {"religion", "health"}


def test_an_unknown_role_is_screened_like_the_user(revealed):
    assert revealed("Dad has asthma", "system") == {"health"}


def test_the_embedder_catches_what_no_wording_lists(revealed):
    assert revealed("the doctors want to keep her in overnight") == {"health"}


def test_a_sentence_without_a_hint_is_not_embedded(atlas, monkeypatch):
    [sentence] = atlas.lexicon.read("I need a packing list for Iceland")
    monkeypatch.setattr(atlas, "embedder", None)
    assert categories(sentence, atlas) == frozenset()


def test_every_category_has_wordings_and_examples():
    data = table("sensitivity")
    assert set(data["examples"]) == {*CATEGORIES, "none"}
    assert all(data[name].keys() >= {"terms", "hints", "fields"} for name in CATEGORIES)


def test_the_exempt_concepts_are_in_the_map(atlas):
    assert set(phrases(table("sensitivity")["innocent"]["concepts"])) <= atlas.map.concepts.keys()


@pytest.mark.parametrize("role", ["user", "assistant", "tool"])
def test_a_note_about_the_user_needs_consent(open_memory, on_disk, role):
    open_memory(consent=()).add((role, "User is allergic to peanuts."))
    assert not on_disk("peanuts")


def test_a_withdrawn_category_is_not_asked_for_again(memory):
    memory.withdraw("health")
    receipt = memory.add("I take warfarin.")
    assert ([item.kind for item in receipt.withheld], receipt.needs_consent) == (["health"], [])
