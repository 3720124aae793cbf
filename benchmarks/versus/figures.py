"""From each side's results to the figures, and their Markdown table."""

import math
import statistics

from benchmarks.versus.trials import DOWNLOAD, LOOP, NEVER, SPEECH, SURVIVAL

NO_FIGURE = "–"


def verdicts(results, *scenarios):
    return [trial.verdict for trial in results.trials if trial.scenario in scenarios and trial.verdict]


def delays_s(results):
    def in_scenario(scenario):
        return [verdict.delay_s for verdict in verdicts(results, scenario)]

    return {
        "Last request after voice onset": in_scenario(LOOP),
        "Speaker quiet after onset": in_scenario(SPEECH),
        "End of a question to the model request": [trial.ask_s for trial in results.trials if trial.ask_s is not None],
        "Download closed after onset": in_scenario(DOWNLOAD),
    }


def tally(results, *scenarios):
    judged = verdicts(results, *scenarios)
    right = [verdict for verdict in judged if verdict.is_right]
    return f"{len(right)} of {len(judged)}"


def milliseconds(seconds):
    return "missed" if seconds == NEVER else f"{1000 * seconds:,.0f} ms"


def spread(seconds):
    if not seconds:
        return NO_FIGURE
    # By nearest rank, which is the worst of fewer than 20.
    p95 = sorted(seconds)[math.ceil(0.95 * len(seconds)) - 1]
    return f"{milliseconds(statistics.median(seconds))} ({milliseconds(p95)}), n={len(seconds)}"


def column(results):
    rates = [verdict.requests_per_s for verdict in verdicts(results, LOOP)]
    unjudged = [trial for trial in results.trials if trial.verdict is None]
    was_idle = results.memory_mb is not None
    return {
        **{label: spread(seconds) for label, seconds in delays_s(results).items()},
        "Stops that took effect": tally(results, LOOP, DOWNLOAD, SPEECH),
        "Tasks that survived other speech": tally(results, SURVIVAL),
        "Idle CPU, of one core": f"{results.idle_cpu_share:.1%}" if was_idle else NO_FIGURE,
        "Memory, PSS of all processes": f"{results.memory_mb:.0f} MB" if was_idle else NO_FIGURE,
        "Ready": spread(results.ready_s),
        # A slow loop has its last request early by chance.
        "Requests a second in the loop": f"{statistics.median(rates):.0f}" if rates else NO_FIGURE,
        "Trials with no task running to judge": f"{len(unjudged)} of {len(results.trials)}",
    }


def table(results_by_side):
    columns = [column(results) for results in results_by_side.values()]
    rows = [[label, *(cells[label] for cells in columns)] for label in columns[0]]
    header = ["Median (p95)", *results_by_side]
    rule = "|---" * len(header) + "|"
    return "\n".join([line(header), rule, *map(line, rows)])


def line(cells):
    return f"| {' | '.join(cells)} |"
