"""Writes a pack, or all the built-in ones together, as one workbook."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from graphmem.authoring.packs import Pack, find_packs, merge_soundly
from graphmem.authoring.sheets import write_workbook
from graphmem.errors import InputError
from graphmem.riskmap.merge import Merged
from graphmem.riskmap.tables import COLUMNS, read_rows


def export(pack: Pack | None, file: Path, *, replace: bool = False) -> dict[str, int]:
    """Returns how many rows each sheet has."""
    packs = [pack] if pack else find_packs()
    if file.suffix.lower() != ".xlsx":
        raise InputError(f"{file} must end in .xlsx: the last argument is the workbook to write.")
    if any(each.path in (file.resolve(), file.resolve().parent) for each in packs):
        raise InputError(f"{file} would become part of the pack itself. Write it somewhere else.")
    if file.exists() and not replace:
        raise InputError(f"{file} already exists. Choose another name, or pass --force.")
    tables: dict[str, list[dict[str, str]]] = {table: [] for table in COLUMNS}
    for row in (row for each in packs for row in read_rows(each.path)):
        tables[row.table].append(row.cells)
    if not pack:
        tables["about"] = [{"key": "title", "value": "The built-in packs of graphmem"}]
        tables["risks"] = list(_risks_in_force(merge_soundly(packs)))
    write_workbook(tables, file, replace=replace)
    return {table: len(rows) for table, rows in tables.items()}


def _risks_in_force(merged: Merged) -> Iterator[dict[str, str]]:
    """Within one pack no row can override another, so the overridden pairs are left out."""
    hazards: dict[tuple[str, int], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    cells = {}
    for risk in merged.risks.values():
        if row := risk.row:
            hazards[row.source, row.number][risk.condition].append(risk.hazard)
            cells[row.source, row.number] = {**row.cells, "provenance": risk.provenance}
    for place, by_condition in hazards.items():
        conditions = defaultdict(list)
        for condition, ids in by_condition.items():
            conditions["|".join(ids)].append(condition)
        for hazard, ids in conditions.items():
            yield {**cells[place], "condition": "|".join(ids), "hazard": hazard}
