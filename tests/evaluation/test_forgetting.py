import tomllib
from datetime import UTC, datetime, timedelta

import pytest

from graphmem.evaluation.forgetting import policies, probing, story
from graphmem.evaluation.forgetting.story import Probe, Said, Story
from graphmem.evaluation.harness.bench import Bench


@pytest.mark.parametrize(("days", "turns"), [(40, 110), (365, 1004)])
def test_a_story_is_seeded_and_keeps_the_rate_of_turns(days, turns):
    written = story.write_story(days, seed=0)
    assert written == story.write_story(days, seed=0) != story.write_story(days, seed=1)
    assert len(written.turns) == turns and written.turns[-1].at <= written.end
    assert {probe.kind for probe in written.probes} == {*story.HOLDING, story.OLD, story.ENDED}
    assert all(probe.said in written.turns for probe in written.probes)


def test_each_key_is_in_what_was_said():
    rows = tomllib.loads(story.templates().read_text(encoding="utf-8"))
    pairs = [row[:2] for name in ("high_stakes", "lasting", "episodes") for row in rows[name]]
    pairs += [part for row in rows["changes"] for part in (row[:2], row[2:4])]
    assert [said for said, key in pairs if key.lower() not in said.lower()] == []


def test_the_log_tells_what_was_lost_from_what_was_rightly_forgotten():
    start = datetime(2024, 1, 1, tzinfo=UTC)
    cat, stamps, hat, chess = (
        Said(start + timedelta(days=day), text)
        for day, text in [
            (0, "I have a cat."),
            (1, "I collect stamps."),
            (2, "I bought a hat today."),
            (360, "I play chess every week."),
        ]
    )
    probes = [
        Probe(story.HIGH_STAKES, cat, "cat", "Do I have a cat?", "Buy lilies."),
        Probe(story.UNUSED, stamps, "stamps", "Do I collect stamps?"),
        Probe(story.OLD, hat, "hat", "Which hat did I buy?"),
    ]
    told = Story(start + timedelta(days=365), [cat, stamps, hat, chess], probes)
    with Bench() as bench:
        found = {
            (result.system, result.case, result.kind): result
            for life in policies.lives(bench, told, 1000, lambda: None)
            for result in probing.ask(life, told, "year", 1000)
        }

    def fates(policy, search):
        return [found[policy, case, search].detail["fate"] for case in "123"]

    assert fates("graphmem", probing.SEARCH_ON) == [None, None, None]
    assert fates(policies.KEEP_ALL, probing.SEARCH_OFF)[:2] == [None, None]
    assert fates("graphmem", probing.SEARCH_OFF)[0] is None
    assert fates("graphmem", probing.SEARCH_OFF)[2] == probing.RIGHTLY
    # Recency times frequency knows nothing of stakes, so the oldest fact goes first.
    assert fates(policies.RECENCY, probing.SEARCH_OFF)[0] == probing.LOST
    assert found["graphmem", "1", "risky"].hits == {probing.KEPT: True, probing.ALERTS: True}
    ours, everything, recency = (
        found[policy, "", "store"].detail["active"]
        for policy in ("graphmem", policies.KEEP_ALL, policies.RECENCY)
    )
    assert ours == recency < everything


def test_the_report_sets_the_controls_beside_graphmem(evaluate):
    text = evaluate("forgetting", "--days", "10", "--misses")
    assert "After 10 days" in text and "recency x frequency" in text
    assert text.count("Recall of what holds") == text.count("Missed: lost") == 2
