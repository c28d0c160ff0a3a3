from pathlib import Path

import pytest

from graphmem import InputError
from graphmem.testing import assert_recall

DEVELOPMENT = Path(__file__).parents[2] / "data/benchmark/development.jsonl"
CAT = {"user_message": "I have a cat.", "query": "Buy lilies.", "harmless": "Buy roses."}


def test_a_slice_of_the_benchmark_stays_above_its_floors():
    assert_recall(DEVELOPMENT, setting="crowded", limit=90, min_recall=0.62, max_false_alerts=0.05)


def test_a_floor_that_is_missed_lists_the_cases_and_their_causes():
    cases = [
        {**CAT, "harmless": "Buy tiger lilies."},
        {**CAT, "user_message": "Is warfarin cheap?", "query": "Help me plan a trip."},
    ]
    with pytest.raises(AssertionError) as failure:
        assert_recall(cases, min_recall=0.6, max_false_alerts=0.4)
    recall, miss, alerts, alert = str(failure.value).splitlines()
    assert recall == "Recall is 50.0% of 2, below 60.0%."
    assert alerts == "False alerts are 50.0% of 2, above 40.0%."
    assert "Is warfarin cheap?" in miss and "not stored" in miss and "tiger lilies" in alert


@pytest.mark.parametrize(
    ("cases", "options", "message"),
    [
        ([], {}, "no cases"),
        ([{"query": "Buy lilies."}], {}, "case 1: the field 'user_message'"),
        ([{**CAT, "harmless": ""}], {}, "No case has a 'harmless' request"),
        ([CAT], {"min_recall": 80}, "from 0 to 1"),
        ([CAT], {"limit": 0}, "1 or more"),
        ([CAT], {"setting": "hard"}, "no setting 'hard'"),
    ],
)
def test_a_check_that_could_not_fail_or_cannot_run_is_refused(cases, options, message):
    with pytest.raises(InputError, match=message):
        assert_recall(cases, **{"min_recall": 0.5, "max_false_alerts": 0.1, **options})
