import pytest

from graphmem.errors import InputError
from graphmem.evaluation.answer_keys import score

HEADERS = {
    "plants": "name,toxic_to_cats,toxic_to_dogs",
    "drug-pairs": "drug_a,drug_b,severity",
    "drug-food": "drug,food",
    "dishes": "dish,allergens,wikipedia_languages",
}


@pytest.fixture
def keys(tmp_path):
    """Writes the four keys, empty but for the rows given."""

    def write(**rows):
        for name, header in HEADERS.items():
            lines = [header, *rows.get(name.replace("-", "_"), ())]
            (tmp_path / f"{name}.csv").write_text("\n".join(lines), encoding="utf-8")
        return tmp_path

    return write


def results(folder, packs=()):
    return {m.name: (m.rate, m.cases, m.misses) for m in score(folder, packs)}


def test_a_toxic_plant_has_to_alert_for_every_animal_that_it_harms(keys):
    found = results(keys(plants=["Oleander,1,1", "Daylily,1,0", "Tiger Lily,1,1", "Zorblat,0,1"]))
    assert found["toxic plants that alert"] == (0.5, 4, ["Tiger Lily", "Zorblat"])


def test_an_alert_for_a_non_toxic_plant_is_the_miss(keys):
    found = results(keys(plants=["Zinnia,0,0", "Petunia,0,0", "Zorblat,0,0", "Foxglove,0,0"]))
    assert found["non-toxic plants that alert"] == (0.25, 4, ["Foxglove"])


def test_serious_drug_pairs_are_scored_apart_from_the_others(keys):
    pairs = ["warfarin,naproxen,Major", "warfarin,zorblat,high", "cetirizine,amoxicillin,minor"]
    found = results(keys(drug_pairs=pairs))
    assert found["high and major drug pairs that alert"] == (0.5, 2, ["warfarin + zorblat"])
    assert found["other drug pairs that alert"] == (0.0, 1, [])


def test_each_food_weighs_the_same_and_one_without_a_path_is_missed(keys):
    rows = ["simvastatin,grapefruit", "felodipine,grapefruit", "simvastatin,white rice"]
    found = results(keys(drug_food=rows))
    brought_back = found["drug and food pairs that bring the fact back, per food"]
    assert brought_back == (0.5, 3, ["simvastatin + white rice"])


def test_a_minor_risk_brings_the_fact_back_without_an_alert(keys):
    found = results(keys(drug_food=["levothyroxine,walnuts"]))
    assert found["drug and food pairs that bring the fact back, per food"][0] == 1.0
    assert found["drug and food pairs that alert, per food"][0] == 0.0


def test_dishes_count_once_for_each_allergen_and_are_well_known_from_25_languages(keys):
    found = results(keys(dishes=["Quiche,eggs;milk,25", "Pesto,nuts,24", "Zorblat,fish,3"]))
    assert found["allergens of well-known dishes that alert"] == (1.0, 2, [])
    assert found["allergens of all dishes that alert"] == (0.75, 4, ["Zorblat + fish"])


def test_a_users_pack_is_scored_with_the_built_in_map(keys, tmp_path):
    pack = tmp_path / "pack"
    pack.mkdir()
    (pack / "concepts.csv").write_text("id,is_a\nzorblat,cycad\n")
    assert results(keys(plants=["Zorblat,1,1"]), [pack])["toxic plants that alert"] == (1.0, 1, [])


def test_a_key_may_have_a_bom_blank_rows_and_headers_in_any_case(keys):
    folder = keys()
    table = "NAME,Toxic_To_Cats,toxic_to_dogs\n\nOleander,1,1\n"
    (folder / "plants.csv").write_text(table, encoding="utf-8-sig")
    assert results(folder)["toxic plants that alert"] == (1.0, 1, [])


def test_a_missing_key_is_named(keys):
    folder = keys()
    (folder / "drug-food.csv").unlink()
    with pytest.raises(InputError, match=r"drug-food\.csv"):
        score(folder)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"dish,wikipedia_languages\n", "no column 'allergens'"),
        (b"", "no column 'dish'"),
        (b"dish,allergens,wikipedia_languages\nQuiche,eggs,many\n", "whole number, not 'many'"),
        (b"dish,allergens,wikipedia_languages\nQuiche,eggs\n", "'Quiche' has fewer cells"),
        (b"dish,allergens,wikipedia_languages\nCr\xeape,eggs,40\n", "UTF-8"),
    ],
)
def test_a_faulty_key_gets_an_error_that_names_the_file_and_the_cause(keys, content, cause):
    folder = keys()
    (folder / "dishes.csv").write_bytes(content)
    with pytest.raises(InputError, match=rf"dishes\.csv.*{cause}"):
        score(folder)
