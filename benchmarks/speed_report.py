"""Turns the speed benchmark's timings into Markdown tables."""

from collections.abc import Iterator, Sequence
from statistics import median, quantiles
from typing import Any

SIZES = SMALL, MIDDLE, LARGE = 250, 2_500, 25_000
OTHERS = 2_000

_KINDS = {"short": "short question", "typical": "typical turn"}
_NOISE = 1.1  # "No slower" allows this much, since two runs of one thing differ as much.

_Results = dict[str, Any]
_Row = tuple[str, ...]


def _spread(times: Sequence[float] | None) -> str:
    if not times:
        return ""
    return f"{median(times):,.1f} ({quantiles(times, n=20, method='inclusive')[-1]:,.1f})"


def _latencies(found: _Results) -> Iterator[_Row]:
    for kind, label in _KINDS.items():
        yield f"One embedding, {label}", _spread(found["embedding"][kind]), ""
    calls = {f"Recall, {label}": kind for kind, label in _KINDS.items()}
    calls |= {"Add, typical turn": "add", "Recall right after an add": "after add"}
    in_bulk = {"Recall in a cold scope": "cold", "Import in tens, a message": "import"}
    for call, key in (calls | in_bulk).items():
        for size in SIZES:
            peer = found.get(f"peer {size}", {}).get(key)
            yield f"{call}, {size:,} messages", _spread(found[f"ours {size}"][key]), _spread(peer)
    for count, time in found["bulk"].items():
        yield f"Import of {count} in one call, a message", f"{time:.1f}", ""
    for place, name in (("crowded", f"{OTHERS:,} other users"), ("postgres", "PostgreSQL")):
        for call, key in calls.items():
            if key in found.get(place, {}):
                yield f"{call}, {MIDDLE:,} messages, {name}", _spread(found[place][key]), ""


def _start(found: _Results, side: str, key: str) -> float:
    return float(median(launch[key] for launch in found[f"{side} first"]))


def _starts(found: _Results) -> Iterator[_Row]:
    for label, key in (("Seconds to", "seconds"), ("Peak MB at", "mb")):
        figures = (f"{_start(found, side, key):,.1f}" for side in ("ours", "peer"))
        yield f"{label} the first recall, {MIDDLE:,} messages", *figures
    before, after = found["crowded"]["mb"]
    yield f"Peak MB before and after serving {OTHERS:,} users", f"{before:.0f}, {after:.0f}", ""
    very_first = "{seconds:.1f}, {mb:.0f}".format_map(found["very first"])
    yield "Seconds and peak MB of the very first run", very_first, ""
    loads = "loads a model" if found["help"]["loads model"] else "no model"
    yield "Seconds for `graphmem --help`", f"{found['help']['seconds']:.1f}, {loads}", ""


def _targets(found: _Results) -> Iterator[tuple[str, float, float]]:
    def ratio(one: Sequence[float], other: Sequence[float]) -> float:
        return median(one) / median(other)

    ours, peer, large = found[f"ours {MIDDLE}"], found[f"peer {MIDDLE}"], found[f"ours {LARGE}"]
    for kind, label in _KINDS.items():
        yield f"Recall / mem0's search, {label}", ratio(ours[kind], peer[kind]), 0.5
        yield f"Recall / one embedding, {label}", ratio(ours[kind], found["embedding"][kind]), 3
        yield f"Recall at {LARGE:,} / at {MIDDLE:,}, {label}", ratio(large[kind], ours[kind]), 2
        crowded = found["crowded"][kind]
        yield f"Recall among other users / alone, {label}", ratio(crowded, ours[kind]), _NOISE
    yield "Add / mem0's add", ratio(ours["add"], peer["add"]), 1
    after, without = ours["after add"], found["without adds"]
    yield "Recall after an add / the same without", ratio(after, without), _NOISE
    (few, each_of_few), (many, each_of_many) = found["bulk"].items()
    yield f"Import, a message of {many} / of {few}", each_of_many / each_of_few, _NOISE
    seconds = _start(found, "ours", "seconds") / _start(found, "peer", "seconds")
    yield "First recall / mem0's first search", seconds, 0.25
    yield "Peak MB at the first recall", _start(found, "ours", "mb"), 450
    yield "Seconds of the very first run", found["very first"]["seconds"], 60


def _table(header: _Row, rows: Iterator[_Row]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ("---",) * len(header), *rows))


def report(found: _Results) -> str:
    texts, peer = found["texts"], f"mem0 {found[f'peer {MIDDLE}']['version']}"
    verdicts = (
        (label, f"{value:.2f}", str(most), "met" if value <= most else "MISSED")
        for label, value, most in _targets(found)
    )
    parts = (
        f"{found['machine']}. {texts['different']:,} of the stored messages differ. The median "
        f"short question has {texts['short']} characters, and typical turn {texts['typical']}.",
        _table(("Milliseconds: median (p95)", "graphmem", peer), _latencies(found)),
        _table(("A new process", "graphmem", peer), _starts(found)),
        _table((f"Medians, at {MIDDLE:,} messages", "Measured", "At most", "Target"), verdicts),
    )
    return "\n\n".join(parts)
