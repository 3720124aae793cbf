"""Eight hours of audio with 500 turns and stops, faster than real time: python -m benchmarks.soak [TURNS].

The voices are synthetic, the room is faint noise with some talk in it, and the model is scripted.
"""

import gc
import os
import sys
import tempfile
from collections import Counter
from unittest.mock import patch

import anyio
import numpy as np
import psutil

from tests.stage import audit, live, sound
from tests.world import World, says
from voiced.audio.samples import FRAME_S, RATE_HZ, to_frames

TURN_S = 8 * 3600 / 500
STOPS = ["zh_brake", "zh_dont_look", "zh_brake_long"]
ANSWER = says("灵活就业人员可以在户籍地或者就业地办理参保登记。" * 10)


def use():
    gc.collect()
    own = psutil.Process()
    family = [own, *own.children(recursive=True)]
    megabytes = [round(process.memory_info().rss / 1e6) for process in family]
    return f"{megabytes[0]} MB, {own.num_threads()} threads, {own.num_fds()} handles; workers: {megabytes[1:]} MB"


async def soak(world, turns):
    room = np.random.default_rng(0).normal(0, 0.0005, round(TURN_S * RATE_HZ)).astype(np.float32)
    clips = {name: sound(name) for name in ["zh_question", "zh_talk", *STOPS]}
    async with live(world) as stage:
        daemon, frames, closed = stage.daemon, 0, 0

        async def hear(samples):
            nonlocal frames
            for frame in to_frames(samples):
                daemon.audio.hear_frame(frame, daemon.voice.player.pull())
                frames += 1
                await daemon.audio.listener.caught_up()
                if frames % 20 == 0:
                    await anyio.sleep(0.001 * daemon.assistant.core.turn.state.is_busy)

        for turn in range(turns):
            is_download = turn % 2 == 0
            world.script.clear()
            world.script += [world.fetches("/guide"), world.fetches("/slow") if is_download else ANSWER]
            await hear(np.concatenate([clips["zh_question"], room[:RATE_HZ]]))
            with anyio.move_on_after(5):
                while not (
                    "/slow" in world.paths or any(task.output.delivered for task in daemon.assistant.tasks.live)
                ):
                    await hear(room[: RATE_HZ // 50])
                    await anyio.sleep(0.002)
            await hear(clips[STOPS[turn % len(STOPS)]])
            if turn % 25 == 0:
                await hear(np.concatenate([room[: 15 * RATE_HZ], 0.3 * clips["zh_talk"]]))
            await hear(room[: max(round(((turn + 1) * TURN_S - frames * FRAME_S) * RATE_HZ), 0)])
            closed += len(world.hung_up)
            world.hung_up.clear()
            world.requests.clear()
            if (turn + 1) % max(turns // 10, 1) == 0:
                print(f"{frames * FRAME_S / 3600:.1f} h, {turn + 1} turns: {use()}", flush=True)
    events = audit()
    counts = Counter(event["event"] for event in events)
    print(
        f"{closed} downloads closed; tasks: "
        f"{dict(Counter(event['status'] for event in events if event['event'] == 'end'))}"
    )
    print(
        f"{len(events)} log lines: {counts['input']} inputs, {counts['end']} ends, "
        f"{counts['action']} actions, {counts['result']} results"
    )


if __name__ == "__main__":
    # The benchmark feeds the frames itself.
    with (
        tempfile.TemporaryDirectory() as os.environ["XDG_STATE_HOME"],
        World().running() as world,
        patch("voiced.daemon.every_frame", lambda tick: anyio.sleep_forever()),
    ):
        anyio.run(soak, world, int(sys.argv[1]) if sys.argv[1:] else 500)
