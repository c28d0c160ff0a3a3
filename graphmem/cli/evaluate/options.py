"""The options that the benchmarks share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from graphmem.clock import wall_clock

if TYPE_CHECKING:
    from graphmem.evaluation.harness.bench import Bench

Misses = Annotated[bool, typer.Option("--misses", help="List the cases that went wrong.")]
Packs = Annotated[list[Path] | None, typer.Option("--pack", help="A pack of your own to load.")]
Embedder = Annotated[str | None, typer.Option(help="An embedding model's name or folder.")]
Systems = Annotated[
    list[str] | None,
    typer.Option(
        "--system",
        help="Run only these beside graphmem: bm25, vector, profile-alone, no-alerts, no-profile, "
        "no-bridges, no-search. Name graphmem to run it alone.",
    ),
]
Budget = Annotated[int, typer.Option(min=1, help="The tokens that a context may take.")]
Limit = Annotated[int | None, typer.Option(min=1, help="Run a seeded sample of this many.")]
Seed = Annotated[int, typer.Option(help="Decides every random choice.")]
Cache = Annotated[
    Path | None,
    typer.Option(
        file_okay=False, help="A folder that keeps vectors and stored histories for later runs."
    ),
]
Out = Annotated[
    Path | None,
    typer.Option(
        file_okay=False,
        help="The folder to save the run in, or to resume it from.",
        show_default="a new one in eval-runs",
    ),
]


def folder(out: Path | None, benchmark: str) -> Path:
    return out or Path("eval-runs", f"{benchmark}-{wall_clock():%Y%m%d-%H%M%S}")


def bench(packs: list[Path] | None, embedder: str | None, cache: Path | None) -> "Bench":
    from graphmem.evaluation.harness.bench import Bench
    from graphmem.evaluation.harness.statistics import binomial_test

    binomial_test()
    return Bench(packs=packs or (), embedder=embedder, cache=cache)
