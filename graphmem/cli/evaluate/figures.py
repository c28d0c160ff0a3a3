"""How the benchmarks print rates."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphmem.cli import output

if TYPE_CHECKING:
    from graphmem.evaluation.harness.statistics import Rate


def percent(rate: "Rate | None") -> str:
    return f"{rate.rate:.0%}" if rate else ""


def interval(rate: "Rate | None") -> str:
    return f"{rate.rate:.0%} ({100 * rate.low:.0f}-{100 * rate.high:.0f})" if rate else ""


def counted(rate: "Rate") -> str:
    bounds = f"{100 * rate.low:.1f}-{100 * rate.high:.1f}"
    return f"{rate.rate:.1%} ({bounds}), {rate.hits:,} of {rate.cases:,}"


def p_value(rate: "Rate | None") -> str:
    if not rate or rate.p is None:
        return ""
    return "<.001" if rate.p < 0.001 else f"{rate.p:.3f}".removeprefix("0")


def print_json(summary: Any, folder: Path) -> None:
    output.print_json({"folder": folder, **asdict(summary)})


def footer(folder: Path, tested: str) -> None:
    output.say(f"In brackets, 95% intervals. p: exact McNemar test against graphmem, on {tested}.")
    output.say(f"Saved in {folder}")
