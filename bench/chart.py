"""Draws ratios as an SVG: bars that start at 1 on a logarithmic scale, so a loss points left."""

import math
from dataclasses import dataclass
from xml.sax.saxutils import escape

from results import text

WIDTH, LEFT, RIGHT, ROW = 760, 290, 700, 18
# Mid tones and no background, for light and dark pages alike.
INK, WIN, LOSS = "#7d8590", "#2f81f7", "#db6d28"


@dataclass
class Bar:
    label: str
    ratio: float
    goal: float | None = None


def words(x: float, y: float, content: str, anchor: str, weight: str = "normal") -> str:
    place = f'x="{x:.1f}" y="{y + 4}" text-anchor="{anchor}" font-weight="{weight}"'
    return f"<text {place}>{escape(content)}</text>"


def upright(x: float, top: float, bottom: float, width: float, opacity: float = 1) -> str:
    style = f'stroke="{INK}" stroke-width="{width}" opacity="{opacity}"'
    return f'<path d="M{x:.1f} {top}V{bottom}" {style}/>'


class Scale:
    def __init__(self, ratios: list[float]) -> None:
        self.low = math.floor(math.log2(min(0.5, *ratios)))
        self.high = math.ceil(math.log2(max(2, *ratios)))

    def x(self, ratio: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log2(ratio) - self.low) / (self.high - self.low)

    def grid(self, top: float, bottom: float) -> list[str]:
        marks = []
        for power in range(self.low, self.high + 1):
            x, label = self.x(2**power), f"{2**power}" if power >= 0 else f"1/{2**-power}"
            marks.append(upright(x, top, bottom, 1, 0.25 if power else 1))
            marks.append(words(x, bottom + ROW / 2, label, "middle"))
        return marks

    def bar(self, bar: Bar, y: float) -> list[str]:
        start, end = sorted((self.x(1), self.x(bar.ratio)))
        box = f'x="{start:.1f}" y="{y - 6}" width="{max(end - start, 1):.1f}" height="12"'
        marks = [
            words(LEFT - 16, y, bar.label, "end"),
            f'<rect {box} fill="{WIN if bar.ratio >= 1 else LOSS}"/>',
            words(WIDTH - 4, y, text(bar.ratio), "end"),
        ]
        return marks + ([upright(self.x(bar.goal), y - 8, y + 8, 3)] if bar.goal else [])


def draw(groups: dict[str, list[Bar]]) -> str:
    """Each group has a heading, and all share one scale."""
    scale = Scale([r for bars in groups.values() for b in bars for r in (b.ratio, b.goal or 1)])
    caption = "Times as fast as the peer. Losses point left, and a tick marks a goal."
    marks, y = [words(4, ROW, caption, "start")], 3 * ROW
    for heading, bars in groups.items():
        marks.append(words(4, y, heading, "start", "bold"))
        marks += scale.grid(y + ROW / 2, y + ROW * (len(bars) + 0.5))
        for i, bar in enumerate(bars, 1):
            marks += scale.bar(bar, y + ROW * i)
        y += ROW * (len(bars) + 3)
    size = f'width="{WIDTH}" height="{y - ROW}" viewBox="0 0 {WIDTH} {y - ROW}"'
    style = f'font-family="sans-serif" font-size="12" fill="{INK}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style} role="img">'
    return "\n".join([opening, f"<title>{caption}</title>", *marks, "</svg>\n"])
