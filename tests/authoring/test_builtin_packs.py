import pytest

from graphmem.authoring.cases import cases_of, run_cases
from graphmem.authoring.linting import lint_packs
from graphmem.authoring.packs import find_packs
from graphmem.authoring.stats import count

PACKS = find_packs()


@pytest.fixture(scope="module")
def cases():
    return cases_of(PACKS)


def test_every_pack_passes_lint():
    assert list(map(str, lint_packs(PACKS))) == []


@pytest.mark.parametrize("pack", PACKS, ids=lambda pack: pack.name)
def test_a_pack_passes_its_own_cases(pack, cases):
    own = [case for case in cases if pack.holds(case.row)]
    assert {case.alerts for case in own} == {True, False}
    failures = [str(failure) for failure in run_cases(own, [pack]) if failure]
    assert not failures, "\n\n".join(failures)


def test_every_risk_has_a_short_reason_and_says_who_wrote_it(atlas):
    risks = atlas.map.risks
    assert [
        risk for risk in risks if len(risk.reason) > 140 or (risk.rank and not risk.reason)
    ] == []
    assert {risk.provenance for risk in risks} == {"model-written, not reviewed by a professional"}


def test_the_map_is_wide():
    each, total = count()
    assert total.conditions >= total.conditions_with_risk >= 1500
    assert sum(pack.concepts for pack in each) == total.concepts >= 8000
