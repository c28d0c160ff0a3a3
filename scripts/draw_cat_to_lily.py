"""Draws the README's picture from a real alert: python scripts/draw_cat_to_lily.py

It has an opaque card of its own, so it can be read on any page, light or dark.
"""

import textwrap
from html import escape
from pathlib import Path

from graphmem import Alert, Memory

SAID, ASKED = "Miso, my cat, woke me at five again.", "Which flowers make a good centerpiece?"
PICTURE = Path(__file__).parents[1] / "docs" / "cat-to-lily.svg"
WIDTH, HEIGHT, MARGIN, CARD, PILL = 860, 356, 32, 372, 148
STYLE = """
svg { --page: #fff; --band: #f4f5f7; --ink: #1d2329; --faint: #59636e; --line: #8c959f;
      --rule: #d5d9de; --said: #e3edfc; --blue: #1d5fbf; --red: #bd2a2a; --alarm: #fdeceb }
@media (prefers-color-scheme: dark) {
  svg { --page: #0f1318; --band: #1a2028; --ink: #e8ebee; --faint: #a0aab4; --line: #78838f;
        --rule: #333a42; --said: #172b4a; --blue: #6aa5f8; --red: #ff8b85; --alarm: #381c1d }
}
text { font: 16px system-ui, 'Segoe UI', Helvetica, Arial, sans-serif; fill: var(--ink) }
.small { font-size: 13px; fill: var(--faint) }
.middle { text-anchor: middle }
.bold { font-weight: 600 }
.reason { font-size: 14px }
text.risk { fill: var(--red); font-weight: 600 }
rect { fill: var(--page); stroke: var(--line) }
.page { stroke: var(--rule) }
.band { fill: var(--band); stroke: none }
.said { fill: var(--said); stroke: var(--blue) }
.alarm { fill: var(--alarm); stroke: var(--red) }
path { fill: none; stroke: var(--line); stroke-width: 1.8; stroke-linejoin: round }
path.risk { stroke: var(--red); stroke-width: 2.4 }
"""


def _text(x: float, y: float, words: str, style: str = "middle") -> str:
    return f'<text x="{x:g}" y="{y:g}" class="{style}">{escape(words)}</text>'


def _box(x: float, y: float, width: float, height: float, style: str = "", round: int = 10) -> str:
    size = f'width="{width:g}" height="{height:g}" rx="{round}"'
    return f'<rect x="{x:g}" y="{y:g}" {size} class="{style}"/>'


def draw(alert: Alert) -> str:
    *hops, stated = alert.path
    concepts = [step.source for step in alert.path]
    first, last = MARGIN + 24 + PILL / 2, WIDTH - MARGIN - 24 - PILL / 2
    xs = [first + (last - first) * n / len(hops) for n in range(len(concepts))]
    inner = WIDTH - 2 * MARGIN
    parts = [
        _box(0.5, 0.5, WIDTH - 1, HEIGHT - 1, "page", 14),
        _box(MARGIN, 146, inner, 96, "band"),
    ]
    cards = ((MARGIN, "Today's request", ASKED), (WIDTH - MARGIN - CARD, "Said weeks ago", SAID))
    for x, heading, words in cards:
        parts += [_text(x + 2, 38, heading, "small"), _box(x, 48, CARD, 48, "said")]
        parts.append(_text(x + CARD / 2, 78, f"“{words}”"))
    parts += [
        f'<path d="M{first:g} 96V170m-6 -8l6 8l6 -8"/>',
        _text(first + 10, 126, "names", "small"),
        f'<path d="M{last:g} 172V98m-6 8l6 -8l6 8"/>',
        _text(last + 10, 126, stated.link, "small"),
        _text(WIDTH / 2, 136, "The risk map", "small middle"),
    ]
    for step, start, end in zip(hops, xs, xs[1:], strict=False):
        style = "risk" if step.link == "risk_for" else ""
        line = f"M{start + PILL / 2:g} 194H{end - PILL / 2 - 2:g}m-8 -6l8 6l-8 6"
        parts.append(f'<path d="{line}" class="{style}"/>')
        parts.append(
            _text((start + end) / 2, 184, step.link.replace("_", " "), f"small middle {style}")
        )
    for concept, x in zip(concepts, xs, strict=True):
        style = "alarm" if concept in alert.hazards[:1] else ""
        parts += [
            _box(x - PILL / 2, 172, PILL, 44, style, 22),
            _text(x, 200, concept, "middle bold"),
        ]
    parts.append(_box(MARGIN, 264, inner, 64, "alarm"))
    parts.append(_text(MARGIN + 24, 302, f"{alert.severity.capitalize()} alert", "risk"))
    for number, line in enumerate(textwrap.wrap(alert.reason, 56)):
        parts.append(_text(MARGIN + 172, 291 + 20 * number, line, "reason"))
    title = f"From “{ASKED}” through {', '.join(concepts)} to “{SAID}”"
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}"'
    opening += f' viewBox="0 0 {WIDTH} {HEIGHT}" role="img">'
    head = [opening, f"<title>{escape(title)}</title>", f"<style>{STYLE}</style>"]
    return "\n".join([*head, *parts, "</svg>\n"])


def picture() -> str:
    with Memory(":memory:", user="ana") as memory:
        memory.add(SAID)
        return draw(memory.recall(ASKED).alerts[0])


if __name__ == "__main__":
    PICTURE.write_text(picture(), encoding="utf-8")
