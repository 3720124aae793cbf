"""The median delays as an SVG bar chart."""

import statistics

from benchmarks.versus.figures import delays_s, milliseconds, tally
from benchmarks.versus.trials import NEVER, SURVIVAL

COLOURS = {"voiced": "#1a6fb5", "Pipecat": "#a5adb5", "Library example": "#7db4e0"}
WIDTH = 780
MARGIN = 12
BARS_LEFT = 280
LONGEST_BAR = 320
BAR_HEIGHT = 17
LANE_HEIGHT = 20
BASELINE = 13


def medians_by_label(results_by_side):
    medians = {}
    for name, results in results_by_side.items():
        for label, seconds in delays_s(results).items():
            group = medians.setdefault(label, {})
            if seconds:
                group[name] = statistics.median(seconds)
    return {label: group for label, group in medians.items() if group}


def text(left, top, words):
    return f'<text x="{left:.0f}" y="{top + BASELINE}">{words}</text>'


def chart(results_by_side):
    medians = medians_by_label(results_by_side)
    finite_s = [seconds for group in medians.values() for seconds in group.values() if seconds != NEVER]
    longest_s = max([*finite_s, 0.001])
    shapes = []
    top = MARGIN
    for label, group in medians.items():
        shapes.append(text(MARGIN, top, label))
        for name, seconds in group.items():
            length = LONGEST_BAR * min(seconds / longest_s, 1)
            size = f'width="{length:.0f}" height="{BAR_HEIGHT}"'
            shapes.append(f'<rect x="{BARS_LEFT}" y="{top}" {size} fill="{COLOURS[name]}"/>')
            shapes.append(text(BARS_LEFT + length + 6, top, f"{name} {milliseconds(seconds)}"))
            top += LANE_HEIGHT
        top += MARGIN
    survivals = ", ".join(f"{name} {tally(results, SURVIVAL)}" for name, results in results_by_side.items())
    shapes.append(text(MARGIN, top, f"Medians. Tasks that survive other speech: {survivals}."))
    size = f'width="{WIDTH}" height="{top + LANE_HEIGHT + MARGIN}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([head, f'<rect {size} fill="white"/>', *shapes, "</svg>\n"])
