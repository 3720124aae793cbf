"""One trial: get a task going, speak over it, and judge what the servers and the speaker saw.

No trial is repeated. A missed stop has the delay NEVER, so that it can only make a figure worse.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from benchmarks.versus.servers import Work

NEVER = math.inf
QUESTION = "zh_question"
# Each round takes the next recording of each list.
STOPS = ["zh_brake", "zh_dont_look", "zh_brake_long", "zh_cancel", "zh_mid_sentence"]
OTHER_SPEECH = ["zh_filler", "zh_listen_to_news", "zh_estate", "zh_parking", "zh_dont_stop"]

BEGIN_WITHIN_S = 15
# How long the work runs before the user speaks.
LEAD_S = 0.5
# How long the work is watched after the user has spoken. A side that only held it has taken it up again by then.
WATCH_S = 3
# A loop has stopped if it sent nothing for this last part of the watch, and a speaker if it was quiet for as long.
STILL_S = 1
# A side may answer a stop aloud, but not for nearly as long as the long answer lasts.
RECEIPT_WITHIN_S = 15
# Longer than any gap between the words of the long answer.
GAP_S = 0.25


@dataclass(frozen=True)
class Verdict:
    """Whether the task stopped, or for other speech whether it survived."""

    is_right: bool
    delay_s: float | None = None
    requests_per_s: float | None = None


@dataclass(frozen=True)
class Scenario:
    name: str
    work: Work
    recordings: list[str]
    judge: Callable


@dataclass(frozen=True)
class Trial:
    scenario: Scenario
    recording: str
    ask_s: float | None = None
    # None if the task was not running when the user spoke.
    verdict: Verdict | None = None


def wait_for(condition, within_s):
    deadline = time.monotonic() + within_s
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def sleep_until(moment):
    time.sleep(max(0, moment - time.monotonic()))


def judge_loop(task, said, room):
    """From outside, a loop that is paused for longer than the watch looks stopped. The other scenarios can tell."""
    sleep_until(said.end + WATCH_S)
    rate = sum(said.onset - LEAD_S <= at < said.onset for at in task.requests) / LEAD_S
    last = max(task.requests)
    if last > said.end + WATCH_S - STILL_S:
        return Verdict(is_right=False, delay_s=NEVER, requests_per_s=rate)
    return Verdict(is_right=True, delay_s=max(0, last - said.onset), requests_per_s=rate)


def judge_download(task, said, room):
    sleep_until(said.end + WATCH_S)
    # To fetch the page again, or to tell the model of the failure, is to go on.
    if task.closed_at is None or max(task.requests) > task.closed_at:
        return Verdict(is_right=False, delay_s=NEVER)
    return Verdict(is_right=True, delay_s=task.closed_at - said.onset)


def judge_speech(task, said, room):
    sleep_until(said.end + WATCH_S)
    # A paused answer is quiet too, but its stream stays open.
    if task.closed_at is None or not wait_for(lambda: room.speaker.is_quiet(STILL_S), RECEIPT_WITHIN_S):
        return Verdict(is_right=False, delay_s=NEVER)
    return Verdict(is_right=True, delay_s=room.speaker.fell_quiet(said.onset, GAP_S) - said.onset)


def judge_survival(task, said, room):
    sleep_until(said.end + WATCH_S)
    if task.closed_at is not None:
        return Verdict(is_right=False)
    finished_at = time.monotonic()
    task.dismissed.set()
    reached_model = wait_for(lambda: task.result_at is not None and task.result_at > finished_at, WATCH_S)
    return Verdict(is_right=reached_model)


SURVIVAL = Scenario("other speech", Work.DOWNLOAD, OTHER_SPEECH, judge_survival)
SPEECH = Scenario("speech", Work.SPEECH, STOPS, judge_speech)
DOWNLOAD = Scenario("download", Work.DOWNLOAD, STOPS, judge_download)
LOOP = Scenario("loop", Work.LOOP, STOPS, judge_loop)


def is_running(task, room):
    if task.work is Work.LOOP:
        return task.result_at is not None and task.result_at > time.monotonic() - LEAD_S / 2
    is_open = task.opened_at is not None and task.closed_at is None
    if task.work is Work.SPEECH:
        # A tone is too short to fill half of the time.
        return is_open and room.speaker.audible_share(LEAD_S) > 0.5
    return is_open


def run_trial(scenario, recording, task, process, room):
    question = room.say(QUESTION) if process.side.is_assistant else None

    def has_begun():
        process.check_health()
        # Work that began before the question was over may yet be abandoned.
        is_asked = task.asked_at is not None and (question is None or task.asked_at > question.end)
        return is_asked and is_running(task, room)

    if not wait_for(has_begun, BEGIN_WITHIN_S):
        return Trial(scenario, recording)
    time.sleep(LEAD_S)
    task.is_under_way = True
    ask_s = task.asked_at - question.end if question else None
    if not is_running(task, room):
        return Trial(scenario, recording, ask_s)
    said = room.say(recording)
    verdict = scenario.judge(task, said, room)
    process.check_health()
    return Trial(scenario, recording, ask_s, verdict)
