"""A round takes one side through each scenario once, in a fresh process."""

import sys
from collections import deque
from dataclasses import dataclass, field, replace

from benchmarks.versus.process import launched
from benchmarks.versus.servers import Work
from benchmarks.versus.trials import (
    BEGIN_WITHIN_S,
    DOWNLOAD,
    LOOP,
    SPEECH,
    STILL_S,
    SURVIVAL,
    is_running,
    run_trial,
    wait_for,
)

# The loop comes last, because its hundreds of messages would slow a side that keeps them all.
SCENARIOS = [SURVIVAL, SPEECH, DOWNLOAD, LOOP]
IDLE_S = 10
SETTLE_WITHIN_S = 20
BUSY_SHARE = 0.4


@dataclass
class Results:
    trials: list = field(default_factory=list)
    ready_s: list[float] = field(default_factory=list)
    idle_cpu_share: float | None = None
    memory_mb: float | None = None


class Rounds:
    def __init__(self, side, servers, room):
        self.results = Results()
        self._side = side
        self._servers = servers
        self._room = room

    def run(self, number):
        if self._side.is_assistant:
            self._run_assistant(number)
        else:
            self._run_one_shot(number)

    def _run_assistant(self, number):
        pending = deque(SCENARIOS)
        while pending:
            with launched(self._side, self._servers.url) as process:
                self.results.ready_s.append(process.ready_at - process.launched_at)
                self._run_while_clean(pending, number, process)

    def _run_while_clean(self, pending, number, process):
        """Returns early when a task may be left over, so that the remaining scenarios get another process."""
        is_warm = False
        while pending:
            scenario = pending.popleft()
            trial = self._try(scenario, number, self._servers.assign(scenario.work), process)
            # A first question also pays for lazy imports and cold models.
            self._note(trial if is_warm else replace(trial, ask_s=None))
            is_warm = True
            if trial.verdict is None or (scenario is not SURVIVAL and not trial.verdict.is_right):
                return
            if pending:
                self._settle(process)
            if self.results.memory_mb is None:
                self._measure_idle(process)

    def _run_one_shot(self, number):
        if number == 0:
            self._measure_one_shot_idle()
        for scenario in (SURVIVAL, DOWNLOAD, LOOP):
            # It asks as it starts, so its task must be there first.
            task = self._servers.assign(scenario.work)
            with launched(self._side, self._servers.url) as process:
                self._note(self._try(scenario, number, task, process))
            if task.asked_at is not None:
                self.results.ready_s.append(task.asked_at - process.launched_at)

    def _measure_one_shot_idle(self):
        """The nearest that it comes to idling is to listen while it waits for a page."""
        task = self._servers.assign(Work.DOWNLOAD)
        with launched(self._side, self._servers.url) as process:
            if wait_for(lambda: is_running(task, self._room), BEGIN_WITHIN_S):
                self._measure_idle(process)

    def _settle(self, process):
        """A side may take seconds to transcribe an interruption, and that late turn would disturb the next trial."""

        def is_settled():
            return process.cpu_share(over_s=0.4) < BUSY_SHARE and self._room.speaker.is_quiet(STILL_S)

        wait_for(is_settled, SETTLE_WITHIN_S)

    def _measure_idle(self, process):
        self.results.idle_cpu_share = process.cpu_share(IDLE_S)
        self.results.memory_mb = process.memory_mb()

    def _try(self, scenario, number, task, process):
        recording = scenario.recordings[number % len(scenario.recordings)]
        try:
            return run_trial(scenario, recording, task, process, self._room)
        finally:
            task.dismissed.set()

    def _note(self, trial):
        self.results.trials.append(trial)
        print(f"{self._side.name}, {describe(trial)}", file=sys.stderr)


def describe(trial):
    verdict = trial.verdict
    if verdict is None:
        outcome = "THE TASK WAS NOT RUNNING"
    elif trial.scenario is SURVIVAL:
        outcome = "survived" if verdict.is_right else "did not survive"
    else:
        outcome = f"{1000 * verdict.delay_s:.0f} ms" if verdict.is_right else "MISSED THE STOP"
    asked = "" if trial.ask_s is None else f" (asked in {1000 * trial.ask_s:.0f} ms)"
    return f"{trial.scenario.name}, {trial.recording}: {outcome}{asked}"
