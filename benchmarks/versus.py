"""voiced and Pipecat on the black-box rig, in one run: python -m benchmarks.versus --rig FOLDER.

It prints each side's summary and redraws docs/versus.svg.
"""

import argparse
import json
import shlex
import statistics
import subprocess
import sys
from pathlib import Path

from voiced.hearing.models import model_folder

SCENARIOS = ["leak", "cancel", "chatter", "speech"]
CHART = Path(__file__).parent.parent / "docs" / "versus.svg"


def figures(report):
    return {
        "Last request after voice onset": report["leak"]["last_request_ms"]["p50"],
        "Speaker quiet after onset": report["speech"]["quiet_ms"]["p50"],
        "End of question to model request": round(
            statistics.median(report[name]["ask_ms"]["p50"] for name in SCENARIOS)
        ),
        "Download closed after onset": report["cancel"]["close_after_onset_ms"]["p50"],
    }


def chart(reports):
    sides = {name: figures(report) for name, report in reports.items()}
    scale = 330 / max(value for side in sides.values() for value in side.values())
    survived = (
        f"{name} {report['chatter']['survived']} of {report['chatter']['running']}" for name, report in reports.items()
    )
    shapes = [f'<text x="10" y="236">Medians. Tasks that survive other speech: {", ".join(survived)}.</text>']
    for row, label in enumerate(sides["voiced"]):
        shapes.append(f'<text x="10" y="{36 + 52 * row}">{label}</text>')
        for lane, (name, colour) in enumerate(zip(sides, ("#1a6fb5", "#a5adb5"), strict=True)):
            top, value = 12 + 52 * row + 20 * lane, sides[name][label]
            shapes.append(f'<rect x="250" y="{top}" width="{value * scale:.0f}" height="17" fill="{colour}"/>')
            shapes.append(f'<text x="{256 + value * scale:.0f}" y="{top + 13}">{name} {value} ms</text>')
    head = '<svg xmlns="http://www.w3.org/2000/svg" width="710" height="250" font-family="sans-serif" font-size="13">'
    return "\n".join([head, '<rect width="710" height="250" fill="white"/>', *shapes, "</svg>\n"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rig", type=Path, required=True)
    parser.add_argument("--trials", default="20")
    parser.add_argument("--peer-trials", default="6")
    args = parser.parse_args()
    commands = {
        "voiced": ([sys.executable, "-m", "voiced", "run", "--config", "{config}"], args.trials),
        # The English copy of the model has the whole vocabulary.
        "Pipecat": ([args.rig / "peer_pipecat.py", "{config}", model_folder("base", "en")], args.peer_trials),
    }
    reports = {}
    for name, (command, trials) in commands.items():
        rig = [args.rig / "rig.py", shlex.join(map(str, command)), *SCENARIOS, "-n", trials]
        reports[name] = json.loads(subprocess.run(rig, check=True, stdout=subprocess.PIPE).stdout)
        print(name, json.dumps(reports[name]), flush=True)
    CHART.write_text(chart(reports))


if __name__ == "__main__":
    main()
