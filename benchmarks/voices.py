"""Delay, pace, memory and clarity of each installed voice: python -m benchmarks.voices [ENGINE:LANGUAGE[:NAME]]...

With --pages, the Mandarin sentences are 30 from saved pages. Those are the test: tune with --skip 30.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import anyio
import numpy as np
import psutil
from jellyfish import levenshtein_distance

from benchmarks.clarity import score, sentences_of
from voiced.audio.files import wav_writer
from voiced.audio.playback import Player
from voiced.audio.samples import FRAME_S, RATE_HZ
from voiced.brake import Brake
from voiced.config_file import parse_config
from voiced.errors import VoicedError
from voiced.speech.models import download_voice, voice_name
from voiced.speech.numerals.aloud import read_aloud
from voiced.speech.voice import Speech, Voice

SENTENCES = {
    "zh": [
        "灵活就业人员可以参加养老保险，也可以在网上办理。",
        "请带上身份证和居住证，到附近的银行重新申请。",
        "这项政策从2026年3月2日起执行，有效期是2年。",
        "每月最低缴费1,309元，比例是20%。",
        "如果还有问题，可以拨打12345热线。",
        "材料齐全的话，一般3-5个工作日就能办好。",
    ],
    "en": [
        "Freelancers can join the pension scheme, and they can apply online.",
        "Please bring your passport and your permit to the nearest bank.",
        "The rule applies from 2026-03-02, and it lasts for 2 years.",
        "The lowest payment is $1,309 a month, which is 20% of the base.",
        "If you have more questions, call 12345.",
        "With all the papers in order, it takes 3-5 working days.",
    ],
}
# The least that a model needs to write its first sentence.
THINKING_S = 0.5


async def first_sound_s(voice, brake, sentence, thinking_s=0):
    """From the sentence's text to the first audible frame of a speaker that keeps real time."""
    speech = Speech(voice, token := brake.token(), is_prompt=False)
    async with anyio.create_task_group() as group:
        group.start_soon(speech.play)
        await anyio.sleep(thinking_s)
        began = time.perf_counter()
        speech.write(sentence)
        speech.close()
        while np.abs(voice.player.pull()).max() < 0.01:  # noqa: ASYNC110
            await anyio.sleep(FRAME_S)
        delay_s = time.perf_counter() - began
        token.cancel()
    # The player fades the clip out.
    voice.player.pull()
    return delay_s


async def stop_in_synthesis(voice, brake, text):
    with brake.token().scope():
        async with anyio.create_task_group() as group:
            group.start_soon(voice.samples, text)
            await anyio.sleep(0.02)
            brake.stop()


def memory_mb():
    return sum(child.memory_info().rss for child in psutil.Process().children()) / 1e6


def letters(text, language):
    """Numbers are spelled out on both sides, since a transcript may write them either way."""
    words = read_aloud(text, language)
    return "".join(filter(str.isalnum, words)).lower()


def error_percent(clips, language):
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{number}.wav") for number in range(len(clips))]
        for file, clip in zip(files, clips, strict=True):
            with wav_writer(file) as write:
                write(clip)
        command = [sys.executable, "-m", "voiced", "transcribe", *files, "--language", language, "--json"]
        lines = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
    heard = [letters(json.loads(line)["text"], language) for line in lines]
    said = [letters(sentence, language) for sentence in SENTENCES[language]]
    # Whisper may repeat itself without end on speech that it cannot follow.
    errors = (min(len(words), levenshtein_distance(words, text)) for words, text in zip(said, heard, strict=True))
    return 100 * sum(errors) / sum(map(len, said))


async def measure(config, sentences):
    brake = Brake()
    with closing(Voice(Player(brake), config)) as voice:
        await voice.prepare([])
        await voice.prepare_neural()
        began = time.perf_counter()
        await voice.samples(config.locale.lines.paused)
        print(f"  loaded and spoke in {time.perf_counter() - began:.2f} s")

        began = time.perf_counter()
        clips = [await voice.samples(sentence) for sentence in sentences]
        factor = (time.perf_counter() - began) * RATE_HZ / sum(map(len, clips))
        print(f"  real-time factor {factor:.3f}; workers hold {memory_mb():.0f} MB")
        await print_delays(voice, brake, sentences)
    return clips


async def print_delays(voice, brake, sentences):
    for label, stops, thinking_s in [("first sound", False, THINKING_S), ("first sound, just after a stop", True, 0)]:
        delays_ms = []
        for sentence in sentences:
            if stops:
                await stop_in_synthesis(voice, brake, sentences[0])
            delays_ms.append(1000 * await first_sound_s(voice, brake, sentence, thinking_s))
        print(f"  {label}: median {statistics.median(delays_ms):.0f} ms, worst {max(delays_ms):.0f} ms")


def main():
    # Workers would import this file and all that it imports, which the daemon's do not.
    del sys.modules["__main__"].__file__
    every = [f"{engine}:{language}" for engine in ("system", "piper", "kokoro") for language in SENTENCES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("voices", nargs="*", default=every)
    parser.add_argument("--pages", nargs="+")
    parser.add_argument("--skip", type=int, default=0)
    options = parser.parse_args()
    if options.pages:
        SENTENCES["zh"] = sentences_of(options.pages)[options.skip :][:30]
    for choice in options.voices:
        engine, language, name = [*choice.split(":", 2), None][:3]
        config = parse_config({"language": language, "voice": {"engine": engine, "name": name}}, choice)
        print(f"{engine}, {language}, {voice_name(config)}")
        try:
            download_voice(config)
        except VoicedError as error:
            print(f"  not available: {error}")
            continue
        clips = anyio.run(measure, config, SENTENCES[language])
        if language == "zh":
            print(f"  misheard by Whisper small: {score(SENTENCES[language], clips)}")
        else:
            print(f"  characters that Whisper base gets wrong: {error_percent(clips, language):.1f}%")


if __name__ == "__main__":
    main()
