"""Compares the sides, prints a Markdown table and redraws the chart. Run it on an otherwise idle machine."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from benchmarks.versus.chart import chart
from benchmarks.versus.figures import table
from benchmarks.versus.room import open_room
from benchmarks.versus.rounds import Rounds
from benchmarks.versus.servers import Servers
from benchmarks.versus.sides import PREPARATIONS
from benchmarks.versus.trials import STOPS

CHART = Path(__file__).parents[2] / "docs" / "versus.svg"


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.versus", description=__doc__)
    parser.add_argument("--sides", nargs="+", choices=PREPARATIONS, default=list(PREPARATIONS), help="default: all")
    parser.add_argument(
        "--trials", type=int, default=len(STOPS), help="for each side and scenario; default: %(default)s"
    )
    parser.add_argument("--chart", type=Path, default=CHART, help="default: docs/versus.svg")
    arguments = parser.parse_args()
    if arguments.trials < 1:
        parser.error("--trials must be at least 1")
    if not arguments.chart.parent.is_dir():
        parser.error(f"there is no folder {arguments.chart.parent} for the chart")
    return arguments


def compare(keys, trials, folder):
    os.environ["PULSE_SERVER"] = f"unix:{folder}/pulse"
    # ONNX Runtime reports to its makers by default, and a side should reach nothing but the loopback servers.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    with Servers().running() as servers, open_room() as room:
        sides = [prepare(servers.url, folder) for key, prepare in PREPARATIONS.items() if key in keys]
        rounds_by_side = {side.name: Rounds(side, servers, room) for side in sides}
        # The sides take turns, so that a change in the machine's load falls on them all.
        for number in range(trials):
            print(f"Round {number + 1} of {trials}", file=sys.stderr)
            for rounds in rounds_by_side.values():
                rounds.run(number)
    return {name: rounds.results for name, rounds in rounds_by_side.items()}


def main():
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as folder:
        results_by_side = compare(arguments.sides, arguments.trials, Path(folder))
    print(table(results_by_side))
    arguments.chart.write_text(chart(results_by_side), encoding="utf-8")


if __name__ == "__main__":
    main()
