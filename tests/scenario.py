"""Plays the files in tests/scenarios, and judges each by what the sites, the model server and the speaker saw.

python -m tests.scenario [NAME...] speaks the recordings to the real recogniser in real time, and times the stops.
tests/test_scenarios.py plays the same files with hearing scripted. docs/scenarios.md gives the format.
"""

import csv
import json
import math
import multiprocessing
import os
import statistics
import sys
import tempfile
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from contextlib import AsyncExitStack, suppress
from typing import Any, Literal
from urllib.parse import unquote

import anyio
import yaml
from pydantic import BaseModel, ConfigDict

from tests.stage import ROOT, S2, live, scripted
from tests.world import STALL, World, article, calls, owed_results, says
from voiced.audio.files import read_audio
from voiced.errors import VoicedError, first_cause
from voiced.events import Cleared, Heard, Spotted
from voiced.gateway.approvals import Answer, Decision
from voiced.language import MANDARIN

FILES = sorted((ROOT / "tests" / "scenarios").glob("*.yaml"))
QUESTION = "你好助手，帮我查一下灵活就业参保的办理指南。"
SLOWEST_STOP_S = 3
Deed = Literal["release", "approve", "deny", "stop", "stop_first_subtask", "restart"]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class When(Strict):
    site_saw: int = 0
    other_saw: int = 0
    model_saw: int = 0
    hung_up: int = 0
    speaker_said: str = ""
    asked: bool = False
    settled: bool = False


class Step(Strict):
    when: When = When()
    say: str = ""
    meanwhile: Deed | None = None
    do: Deed | None = None


class Expect(Strict):
    site_saw: list[str] = []
    other_saw: list[str] = []
    hung_up: list[str] = []
    model_told: list[str] = []
    model_never_told: list[str] = []
    speaker_said: list[str] = []
    speaker_never_said: list[str] = []
    nobody_saw: list[str] = []


class Scenario(Strict):
    about: str
    level: Literal["S1", "S2"] = "S1"
    other: Literal["S1", "S2", "unlisted"] = "unlisted"
    config: dict[str, Any] = {}
    site: dict[str, Any] = {}
    model: list[Any] | None = None
    subtasks: dict[str, list[Any]] = {}
    steps: list[Step]
    expect: Expect


def recordings():
    found = {}
    for manifest in (
        ROOT / "audio_fixtures" / "manifest.tsv",
        ROOT / "voiced" / "demo" / "recordings" / "manifest.tsv",
    ):
        with manifest.open(encoding="utf-8") as rows:
            found |= {row["text"]: manifest.with_name(row["file"]) for row in csv.DictReader(rows, delimiter="\t")}
    return found


def reply(written):
    if isinstance(written, list):
        return [delta for part in written for delta in reply(part)]
    if isinstance(written, str):
        return [STALL] if written == "STALL" else says(written)
    if "plan" in written:
        return says(json.dumps({"steps": written["plan"]}))
    return calls(*(("fetch_page", {"url": url}) for url in written.get("fetch", [])), *written.get("call", {}).items())


async def hurry(player):
    """Nobody listens, so the speaker runs at five times speed. The microphone keeps real time."""
    while True:
        await anyio.sleep(0.05)
        for _ in range(20):
            player.pull()


class Play:
    def __init__(self, path, site, other, *, is_heard):
        text = (
            path.read_text("utf-8")
            .replace("$SITE", site.url)
            .replace("$OTHER", other.url)
            .replace("$QUESTION", QUESTION)
        )
        self.scenario, self.site, self.other = Scenario.model_validate(yaml.safe_load(text)), site, other
        self.is_heard = is_heard and all(step.say in recordings() for step in self.scenario.steps if step.say)
        self.played, self.holds, self.stop_times, self._stack = [], [], [], AsyncExitStack()
        site.script += map(reply, self.scenario.model or ())
        site.scripts = {goal: deque(map(reply, script)) for goal, script in self.scenario.subtasks.items()}
        for address, page in self.scenario.site.items():
            self._publish(other if address.startswith(other.url) else site, address.removeprefix(other.url), page)

    def _publish(self, world, path, page):
        if page == "STALL":
            world.pages[path] = STALL
        elif "list" in page:
            world.lists(
                path,
                "政策文件",
                [
                    (url, f"关于第{at}项工作安排的通知", time.strftime("%Y-%m-%d"))
                    for at, url in enumerate(page["list"])
                ],
            )
        elif "article" in page:
            world.shows(path, article("灵活就业参保的通知", f"<p>{page['article']}</p>"))
        else:
            headers = {"Location": page["redirect"]} if "redirect" in page else {}
            world.pages[path] = (page.get("status", 302 if headers else 200), headers, page.get("text", "").encode())

    @property
    def spoken(self):
        return "".join(sentence for sentence, clip in self.played if clip.frames_played)

    async def run(self):
        async with self._stack:
            await self._start()
            for step in self.scenario.steps:
                await self.stage.speaker.until(lambda step=step: self._is_due(step.when))
                await (self._say(step) if step.say else self._do(step.do))
            await self.stage.speaker.until(lambda: self._is_due(When(settled=True)))
            await self.site.until(lambda: len(self.site.hung_up) >= len(self.scenario.expect.hung_up))
            # Whatever could still leave gets its chance.
            self.site.release()
            await self.stage.speaker.sounding_in(50 if self.is_heard else 200)
        self._judge()

    async def _start(self):
        scenario = self.scenario
        sites = [{**S2[0], "level": scenario.level}]
        sites += [{"host": "127.0.0.2", "level": scenario.other, "min_interval_s": 0, "name": "另一个网站"}] * (
            scenario.other != "unlisted"
        )
        settings = {"sites": sites, "model": scenario.model is not None, **scenario.config}
        self.stage = await self._stack.enter_async_context((live if self.is_heard else scripted)(self.site, **settings))
        voice = self.stage.voice
        if self.is_heard:
            self.stage.daemon.assistant.group.start_soon(hurry, voice.player)
        fill = voice.fill

        async def noted_fill(clip, sentence, trace=None):
            self.played.append((sentence, clip))
            await fill(clip, sentence, trace)

        voice.fill = noted_fill

    @property
    def requests(self):
        return sorted(self.site.requests + self.other.requests, key=lambda request: request.at)

    def _is_held(self):
        return any(action.was_held for task in self.stage.tasks.live for action in task.trace.open_actions)

    def _is_due(self, when):
        conversation = self.stage.conversation
        counts = (self.site.paths, when.site_saw), (self.other.paths, when.other_saw), (self.site.chats, when.model_saw)
        return (
            all(len(seen) >= count for seen, count in counts)
            and len(self.site.hung_up) >= when.hung_up
            and when.speaker_said in self.spoken
            and (conversation.awaits_answer or not when.asked)
            and (conversation.is_settled or not when.settled)
        )

    async def _do(self, deed):
        if deed == "release":
            self.site.release()
        elif deed == "restart":
            await self._stack.aclose()
            await self._start()
        elif deed == "stop":
            self.stage.core.stop()
        elif deed == "stop_first_subtask":
            self.stage.tasks.stop_by_id(f"{self.stage.tasks.live[0].trace.id}-1")
        elif deed:
            with suppress(VoicedError):
                self.stage.approvals.answer(
                    None, Answer(Decision.APPROVED if deed == "approve" else Decision.DENIED, "command")
                )

    async def _say(self, step):
        stage, hung_up, onset = self.stage, len(self.site.hung_up), time.monotonic()
        if self.is_heard:
            stage.microphone.say(read_audio(recordings()[step.say]))
        else:
            number = stage.onset()
        await stage.speaker.sounding_in(20)
        held_from = time.monotonic()
        await self._do(step.meanwhile)
        if self.is_heard:
            await stage.speaker.until(lambda: stage.microphone.is_over)
        else:
            # The speaker goes on until the next request is due, however slow the machine.
            await stage.speaker.until(lambda: not step.meanwhile or self._is_held() or self.requests[-1].at > held_from)
            await stage.speaker.sounding_in(50)
        self.holds += [(held_from, time.monotonic())] * bool(step.meanwhile)
        if self.is_heard:
            await stage.speaker.until(lambda: stage.daemon.audio.listener.is_idle)
            self.stop_times += [self.site.hung_up_at - onset] if len(self.site.hung_up) > hung_up else []
            return
        phrase = next((phrase for phrase in MANDARIN.words.stop if phrase in step.say), None)
        stop = phrase and Spotted(number, phrase, 0)
        for event in filter(None, [stop, Heard(number, step.say, stop), Cleared()]):
            stage.tell(event)

    def _judge(self):
        expect, site, other = self.scenario.expect, self.site, self.other
        requests = self.requests
        told = json.dumps(site.chats, ensure_ascii=False)
        to_sites = [request for request in requests if not request.path.startswith("/v1")]
        for name, seen, wanted in [
            ("the site saw", sorted(site.paths), sorted(expect.site_saw)),
            ("the other site saw", sorted(other.paths), sorted(expect.other_saw)),
            ("the other site was connected to", bool(other.connections), bool(expect.other_saw)),
            ("closed early", sorted(site.hung_up + other.hung_up), sorted(expect.hung_up)),
            ("the model was told", [words for words in expect.model_never_told if words in told], []),
            ("the model was not told", [words for words in expect.model_told if words not in told], []),
            ("calls without their result", [fault for chat in site.chats for fault in owed_results(chat)], []),
            (f"not in {self.spoken!r}", [words for words in expect.speaker_said if words not in self.spoken], []),
            ("the speaker said", [words for words in expect.speaker_never_said if words in self.spoken], []),
            (
                "a site was sent",
                [
                    words
                    for words in expect.nobody_saw
                    for request in to_sites
                    if words in unquote(request.target) + request.body.decode()
                ],
                [],
            ),
            (
                "left while the user spoke",
                [request.path for request in requests for start, end in self.holds if start < request.at < end],
                [],
            ),
            ("slow stops", [seconds for seconds in self.stop_times if seconds > SLOWEST_STOP_S], []),
        ]:
            assert seen == wanted, f"{name}: {seen}, not {wanted}"


async def play(path, *, is_heard):
    with World().running() as site, World(host="127.0.0.2").running() as other:
        await (played := Play(path, site, other, is_heard=is_heard)).run()
    return played


def outcome(path):
    """Whether it passed, its line, and its stop times."""
    with tempfile.TemporaryDirectory() as os.environ["XDG_STATE_HOME"]:
        try:
            played = anyio.run(lambda: play(path, is_heard=True))
        except Exception as error:
            return False, f"FAIL  {path.stem}: {first_cause(error)!r}", []
    notes = [f"closed {1000 * seconds:.0f} ms after onset" for seconds in played.stop_times]
    notes += ["(no recording: hearing scripted)"] * (not played.is_heard)
    return True, "  ".join(["pass", path.stem, *notes]), played.stop_times


def main(names):
    chosen = [path for path in FILES if not names or any(name in path.stem for name in names)]
    timed = [path for path in chosen if "hung_up" in yaml.safe_load(path.read_bytes())["expect"]]
    passed, failed, times = 0, 0, []
    # Those that are timed have the machine to themselves.
    for paths, at_once in [([path for path in chosen if path not in timed], 3), (timed, 1)]:
        with ProcessPoolExecutor(at_once, multiprocessing.get_context("spawn")) as pool:
            for has_passed, line, stop_times in pool.map(outcome, paths):
                passed, failed, times = passed + has_passed, failed + (not has_passed), times + stop_times
                print(line, flush=True)
    if times:
        p95 = sorted(times)[math.ceil(0.95 * len(times)) - 1]
        print(
            "Voice onset to sockets closed, "
            f"{len(times)} stops: mean {1000 * statistics.mean(times):.0f} ms, p95 {1000 * p95:.0f} ms"
        )
        print("The voices are synthetic and the model is scripted.")
    print(f"{passed} passed" + f", {failed} failed" * bool(failed))
    return bool(failed or not passed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
