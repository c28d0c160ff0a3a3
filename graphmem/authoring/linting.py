"""Picks out the faults for which some packs are to blame."""

from collections.abc import Sequence

from graphmem.authoring.packs import Pack, own_paths
from graphmem.riskmap.atlas import merge_packs
from graphmem.riskmap.lint import lint
from graphmem.riskmap.types import Finding


def lint_packs(packs: Sequence[Pack]) -> list[Finding]:
    """The faults in these packs' rows, and those that they cause in built-in rows."""
    own = own_paths(packs)
    found = lint(merge_packs(own))
    elsewhere = {str(f) for f in found if not any(pack.holds(f.row) for pack in packs)}
    if own and elsewhere:
        elsewhere &= {str(finding) for finding in lint(merge_packs())}
    return [finding for finding in found if str(finding) not in elsewhere]
