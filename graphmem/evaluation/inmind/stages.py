"""The stage at which graphmem lost a fact."""

from graphmem.evaluation.inmind.tasks import Task
from graphmem.memory import Memory

STAGES = ("not stored", "no bridge", "not routed")


def stage(memory: Memory, task: Task, budget: int) -> dict[str, str]:
    """The verdict of `why`, which has no stage for a fact that is in the text but ranked low."""
    verdict = memory.why(task.query, expect=task.fact, budget=budget).expected
    assert verdict
    if verdict.stage != "recalled":
        name = verdict.stage.replace("_", " ")
    elif not verdict.fact:
        name = "not stored"
    else:
        name = "not routed" if verdict.cause in ("alert", "bridge") else "no bridge"
    return {"stage": name, "cause": verdict.cause, "reason": verdict.reason}
