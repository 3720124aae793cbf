"""The whole daemon in real time, on loopback: python -m benchmarks.live --data D --corpus C [--only WORD].

Recordings stand in for the microphone, so a sound device's own delay is not in these times.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager

import anyio
import numpy as np

from benchmarks.data import at_level, options
from benchmarks.running import spread
from tests.stage import live, sound
from tests.world import GUIDE, World
from voiced.audio.samples import RATE_HZ
from voiced.conversation.askers import TerminalAsker
from voiced.hearing.sounds import closest, units

USER_LEVEL = 0.1
TALK_LEVEL = USER_LEVEL * 10 ** (-10 / 20)


def begin_task(stage, world, *replies):
    world.script.clear()
    world.script += replies
    return stage.daemon.assistant.tasks.submit("查一下", TerminalAsker([], None))


def crawl(world, path):
    """Each address differs, or the supervisor would end the task as a loop."""
    return [world.fetches(f"{path}?{number}") for number in range(20)]


async def calm_down(stage):
    await stage.speaker.until(lambda: stage.microphone.is_over and stage.daemon.audio.listener.is_idle)
    stage.core.stop()


async def closing(data, world):
    """Clips that are one stop phrase, so that its end is known: alone, and with other words straight after it."""
    phrases = [clip for clip in data.clips("clips", "stop", split="all") if "，" not in clip.text]
    tails = {clip.speaker: clip.samples for clip in data.clips("clips", "other", split="all") if "日期" in clip.text}
    sentences = [(clip, tails[clip.speaker]) for clip in phrases[::2] if clip.speaker in tails]
    async with live(world) as stage:
        for name, trials in (("alone", [(clip, []) for clip in phrases]), ("mid-speech", sentences)):
            after_onset, after_end = [], []
            for clip, tail in trials:
                asked, closed = len(world.paths), len(world.hung_up)
                task = begin_task(stage, world, world.fetches("/slow"))
                await world.until(lambda asked=asked: len(world.paths) > asked)
                stage.microphone.say(np.concatenate([phrase := clip.samples, tail], dtype=np.float32))
                onset = time.monotonic()
                with anyio.move_on_after((len(phrase) + len(tail)) / RATE_HZ + 1):
                    await task.done.wait()
                    await world.until(lambda closed=closed: len(world.hung_up) > closed)
                    after_onset.append(time.monotonic() - onset)
                    after_end.append(after_onset[-1] - len(phrase) / RATE_HZ)
                await calm_down(stage)
                await world.until(lambda closed=closed: len(world.hung_up) > closed)
            print(f"socket closed, {name}, {len(after_end)} of {len(trials)}: after onset {spread(after_onset)}")
            print(f"    after the phrase's end {spread(after_end)}")


@contextmanager
def busy_cores(count):
    spinners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(count)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


async def holding(data, world):
    large = GUIDE.replace("</article>", "<p>灵活就业人员可以在<b>户籍地</b>办理参保登记。</p>" * 60_000 + "</article>")
    world.pages["/large"] = (200, {"Content-Type": "text/html"}, large.encode())
    loads = [("idle", 0, "/slow"), ("all cores busy", os.cpu_count(), "/slow"), ("a 4 MB page", 0, "/large")]
    async with live(world, budget={"max_rounds": 100}) as stage:
        brake, held_at = stage.daemon.assistant.core.brake, []
        brake.watch(lambda: held_at.append(time.monotonic()))
        for name, spinners, path in loads:
            times = []
            with busy_cores(spinners):
                for number, clip in enumerate(data.clips("clips", "stop")[:12]):
                    begin_task(stage, world, *crawl(world, path))
                    await anyio.sleep(0.02 + 0.03 * number)
                    held_at.clear()
                    stage.microphone.say(clip.samples)
                    onset = time.monotonic()
                    await calm_down(stage)
                    times.append(held_at[0] - onset)
            print(f"hold, {name}: {spread(times)}")


async def talking(data, world):
    talk = data.talk(TALK_LEVEL)
    questions = [clip for clip in data.clips("corpus", "wake") if "，" in clip.text] * 2
    sites = [{"host": "127.0.0.1", "level": "S1", "min_interval_s": 0.5}]
    async with live(world, sites=sites, budget={"max_rounds": 100}) as stage:

        async def task_s():
            began = time.monotonic()
            await (task := begin_task(stage, world, *crawl(world, "/guide"))).done.wait()
            assert task.status == "done", task.status
            return round(time.monotonic() - began, 1)

        quiet_s = await task_s()
        stage.microphone.say(talk[: 80 * RATE_HZ])
        print(f"a {quiet_s} s task takes {await task_s()} s as talk begins, then {[await task_s() for _ in range(3)]}")
        began, cpu = time.monotonic(), time.process_time()
        await stage.speaker.until(lambda: stage.microphone.is_over)
        print(
            f"CPU under constant talk: {100 * (time.process_time() - cpu) / (time.monotonic() - began):.0f}% of a core"
        )

        before, answered = len(world.questions), 0
        for number, clip in enumerate(questions):
            scene = talk[(80 + 8 * number) * RATE_HZ :][: 8 * RATE_HZ].copy()
            scene[2 * RATE_HZ :][: len(clip.samples)] += at_level(clip.samples, USER_LEVEL)
            asked, sounded = len(world.questions), stage.speaker.sounding_frames
            stage.microphone.say(scene)
            await stage.speaker.until(lambda: stage.microphone.is_over)
            wanted = clip.text.partition("，")[2]
            heard = [closest(wanted, units(question)) for question in world.questions[asked:]]
            is_asked = any(match and match.cost <= len(wanted) / 3 for match in heard)
            answered += is_asked and stage.speaker.sounding_frames > sounded
        print(f"questions over talk answered: {answered} of {len(questions)}; the model got", world.questions[before:])


async def asker_talks_on(data, world):
    """The asker goes on talking for 10 s while pages are fetched, and then says stop."""
    sites = [{"host": "127.0.0.1", "level": "S1", "min_interval_s": 0.2}]
    talk = data.talk(USER_LEVEL)
    stop = at_level(sound("zh_dont_look"), USER_LEVEL)
    async with live(world, sites=sites, budget={"max_rounds": 200, "max_pages": 200}) as stage:
        for number in range(3):
            world.script.clear()
            world.script += [world.fetches(f"/guide?{number}.{page}") for page in range(100)]
            asked = len(world.paths)
            stage.microphone.say(at_level(sound("zh_question"), USER_LEVEL))
            await world.until(lambda asked=asked: len(world.paths) > asked + 10)
            stage.microphone.say(np.concatenate([talk[number * 10 * RATE_HZ :][: 10 * RATE_HZ], stop]))
            onset = time.monotonic()
            await stage.daemon.played_out(stage.microphone)
            last_ms = 1000 * (world.requests[-1].at - onset)
            print(f"the last request left {last_ms:.0f} ms after the talk began; {stage.tasks.last_ended.status}")


def main():
    data, args = options(__doc__, only="")
    with tempfile.TemporaryDirectory() as os.environ["XDG_STATE_HOME"]:
        for benchmark in (closing, holding, talking, asker_talks_on):
            if args.only in benchmark.__name__:
                with World().running() as world:
                    anyio.run(benchmark, data, world)


if __name__ == "__main__":
    main()
