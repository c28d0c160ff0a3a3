import pytest

from graphmem.authoring.explaining import explain

TAKES, TART = "I take zorbitol.", "How do I bake a quill tart?"


@pytest.mark.parametrize(
    ("said", "asked", "outcome", "shown"),
    [
        (TAKES, TART, "alert", "quill tart -contains-> quillfruit -risk_for-> zorbitol"),
        (TAKES, TART, "alert", "risks.csv, row 2"),
        ("What is zorbitol?", TART, "no_fact", "It mentions zorbitol (kind medicine)"),
        ("I'm allergic to glimmer root.", TART, "no_concept", "glimmer tea (glimmer-tea)"),
        (TAKES, "What about a quill?", "nothing_named", "quill tart (quill-tart)"),
        (TAKES, "How do I boil rice?", "no_risk", "hazards are quillfruit, fenwort"),
        (TAKES, "Which marsh herb is best?", "not_open", "its member fenwort"),
        (TAKES, "Find a quill tart without quillfruit.", "left_out", "without quillfruit"),
        (TAKES, "How do I brew glimmer tea?", "only_info", "risks.csv, row 4"),
        ("I have a cat.", "Which antifreeze is best?", "switched_off", "risks.csv, row 7"),
        (TAKES, "I ate a quill tart yesterday.", "not_asked", "already done"),
        ("I have a snarkle.", TART, "not_concerned", "not about the snarkle"),
        ("My colleague takes zorbitol.", TART, "not_concerned", "about colleague"),
    ],
)
def test_explain_shows_the_path_or_where_it_broke(own_pack, said, asked, outcome, shown):
    explanation = explain(said, asked, [own_pack])
    text = "\n".join(explanation.lines())
    assert explanation.outcome == outcome, text
    assert shown in text
