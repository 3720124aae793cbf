"""voiced say --output: the configured voice into a file, with no daemon."""

from contextlib import closing
from pathlib import Path

import anyio

from voiced.audio.files import wav_writer
from voiced.audio.playback import Player
from voiced.audio.samples import RATE_HZ, Samples
from voiced.audit.trace import Trace
from voiced.brake import Brake
from voiced.cli.ask import EXIT_CUT_SHORT
from voiced.cli.printing import print_json
from voiced.config import Config
from voiced.config_file import load_config
from voiced.errors import VoicedError
from voiced.speech.models import download_voice
from voiced.speech.sentences import speakable
from voiced.speech.voice import Voice

MAX_CHARS = 10_000


def say_into(file: Path, text: str, config_file: Path | None, *, as_json: bool) -> int:
    """Returns the exit code. The file is left alone unless all of the text was spoken."""
    config = load_config(config_file)
    if len(text) > MAX_CHARS or not speakable(text):
        raise VoicedError(f"The text must have words to say, and at most {MAX_CHARS} characters.")
    download_voice(config)
    if not (spoken := anyio.run(_speak, config, text)):
        return EXIT_CUT_SHORT
    engine, samples = spoken
    if config.voice.engine not in ("auto", engine):
        raise VoicedError(f"Nothing was written, since the config names the {config.voice.engine} voice.")
    with wav_writer(file) as write:
        write(samples)
    if as_json:
        print_json({"file": str(file), "engine": engine, "seconds": round(len(samples) / RATE_HZ, 2)})
    return 0


async def _speak(config: Config, text: str) -> tuple[str, Samples] | None:
    """The engine that spoke, and its sound."""
    if config.voice.engine != "server":
        return await _speak_with(Voice(Player(Brake()), config), text)
    # Only a server needs the gateway, which is slow to import.
    from voiced.cli.alone import command_task
    from voiced.daemon import voice_for

    async with command_task(config, "voiced say") as (assistant, task):
        return await _speak_with(voice_for(assistant.core), text, task.trace)
    return None


async def _speak_with(voice: Voice, text: str, trace: Trace | None = None) -> tuple[str, Samples]:
    with closing(voice):
        await voice.prepare_neural()
        samples = await voice.samples(text, trace=trace)
    return voice.engine, samples
