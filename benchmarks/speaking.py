"""The voice within the whole daemon: python -m benchmarks.speaking PAGES QUESTIONS [NAME...] [--engine E] [--profile P]

The site and its search are on loopback, and a synthetic voice asks.
"""

import argparse
import itertools
import sys
import time
from contextlib import closing, suppress

import anyio
import psutil

from benchmarks.clarity import sentences_of
from benchmarks.lookups import serve
from benchmarks.running import run_each, spread
from benchmarks.saved_pages import SavedPages, rows
from tests.sound_server import SoundServer, running
from tests.stage import audit, live, sound, write_config
from tests.world import says
from voiced.audio.samples import FRAME_S
from voiced.brake import Stop
from voiced.config import Config
from voiced.language import MANDARIN
from voiced.speech.voice import Voice

QUESTIONS = 12
COLD_EVERY = 3
ANSWER_CHARS = 300  # about a minute
IDLE_S = 600


async def asked(count):
    """Questions, each with its sound, which ends with its last word."""
    with closing(Voice(None, Config())) as voice:
        await voice.prepare_neural()
        questions = [row["question"] for row in rows(options.questions) if row["file"]][::7][:count]
        clips = [await voice.samples(f"你好助手，{question}") for question in questions]
    return [
        (question, clip[: (abs(clip) > 0.01).nonzero()[0][-1]]) for question, clip in zip(questions, clips, strict=True)
    ]


def note_clips(voice):
    clips, fill = [], voice.fill

    async def noted_fill(clip, sentence, trace=None):
        if not clip.is_prompt and sentence != MANDARIN.lines.looking:
            clips.append(clip)
        await fill(clip, sentence, trace)

    voice.fill = noted_fill
    return clips


async def first_word(world):
    """From the end of a question to the answer itself, with no model. Cold: neither voice nor ranker was loaded."""
    serve(world, pages := SavedPages(options.pages))
    questions, delays = await asked(QUESTIONS), {"warm": [], "cold": []}
    async with live(world, model=False, **settings) as stage:
        await stage.voice.prepare_neural()
        clips = note_clips(stage.voice)
        for number, (question, samples) in enumerate(questions):
            if is_cold := number % COLD_EVERY == 0:
                stage.voice.close()
                await stage.daemon.assistant.ranker.aclose()
            world.finds(*((f"/{name}", "") for name in pages.search(question)))
            clips.clear()
            stage.microphone.say(samples)
            await stage.speaker.until(lambda: stage.microphone.is_over)
            ended = time.monotonic()
            with anyio.move_on_after(8):
                await stage.speaker.until(lambda: any(clip.frames_played for clip in clips))
                delays["cold" if is_cold else "warm"].append(time.monotonic() - ended)
            stage.core.stop(Stop("shutdown"))
            await stage.speaker.until(lambda: stage.conversation.is_settled)
    for name, seconds in delays.items():
        print(f"first word, {name}, {len(seconds)} answers: {spread(seconds)}")


async def gaps(world):
    """Frames in which the speaker had nothing to play, though the gate was open. Pauses are part of the sound."""
    world.script.append(says("".join(sentences_of([options.pages]))[:ANSWER_CHARS]))
    async with live(world, **settings) as stage:
        await stage.voice.prepare_neural()
        player, is_dry = stage.voice.player, []
        stage.microphone.say(sound("zh_question"))
        await stage.speaker.sound(1)
        while stage.tasks.live:
            is_dry.append(stage.core.brake.is_open and not player.is_sounding)
            await stage.speaker.sounding_in(1)
    runs = [(is_gap, len(list(frames))) for is_gap, frames in itertools.groupby(is_dry)]
    # After the last word, the task takes a moment to end.
    found = [round(1000 * length * FRAME_S) for is_gap, length in runs[:-1] if is_gap]
    print(f"gaps in {len(is_dry) * FRAME_S:.0f} s of speech, in ms: {found}")


async def memory(world):
    def megabytes():
        processes = [process := psutil.Process(daemon.process.pid), *process.children(recursive=True)]
        total = 0
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                total += process.memory_full_info().pss
        return round(total / 1e6)

    serve(world, pages := SavedPages(options.pages))
    write_config(world, model=False, **settings)
    questions = await asked(2)
    with SoundServer() as server:
        server.start()
        with running() as daemon:
            await anyio.sleep(5)
            before, most = megabytes(), 0
            for question, samples in questions:
                world.finds(*((f"/{name}", "") for name in pages.search(question)))
                await anyio.to_thread.run_sync(server.say, samples)
                for _ in range(150):
                    most = max(most, megabytes())
                    await anyio.sleep(0.2)
            print(f"memory: {before} MB at first, and at most {most} MB in {len(audit('end'))} answers", flush=True)
            await anyio.sleep(IDLE_S)
            print(f"memory after {IDLE_S} idle seconds: {megabytes()} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages")
    parser.add_argument("questions")
    parser.add_argument("names", nargs="*")
    parser.add_argument("--engine", default="auto")
    parser.add_argument("--profile", default="laptop")
    options = parser.parse_args()
    settings = {"voice": {"engine": options.engine}, "profile": options.profile}
    sys.argv[1:] = options.names
    run_each(first_word, gaps, memory)
