"""voiced spot and voiced transcribe, on files."""

import sys
from collections.abc import Callable
from multiprocessing.pool import ThreadPool
from pathlib import Path

import anyio

from voiced.audio.files import read_audio
from voiced.audio.samples import Samples
from voiced.cli.printing import plain, print_json
from voiced.config import Config
from voiced.config_file import load_config, parse_config
from voiced.errors import VoicedError
from voiced.events import Spotted
from voiced.hearing.recognisers import load_spotter, load_transcriber
from voiced.hearing.spot_files import spot_recording
from voiced.hearing.whisper import WORKERS
from voiced.workers import usable_cores


def settings(
    config_file: Path | None, language: str | None, phrases: list[str] | None = None, model: str | None = None
) -> Config:
    """The config, with the command's options in place of its own."""
    config = load_config(config_file)
    values = config.model_dump()
    if language and language != config.language:
        # The config's own phrases and terms are in its own language.
        values |= {"language": language, "stop": {}, "stt": {**values["stt"], "vocabulary": None}}
    if phrases:
        values["stop"] = {"phrases": phrases}
    if model:
        values["stt"]["model"] = model
    return parse_config(values, "The options")


def spot_files(config: Config, files: list[Path], *, as_json: bool) -> int:
    spotter = load_spotter(config)

    def spot(samples: Samples) -> tuple[dict[str, object], str]:
        verdicts = anyio.run(spot_recording, spotter, samples)
        found = [f"stop {stop.phrase} at {stop.at_s} s" for stop in verdicts.stops]
        found += [f"unsure of {unsure.phrase} at {unsure.at_s} s" for unsure in verdicts.unsure]
        fields = {"stops": list(map(place, verdicts.stops)), "unsure": list(map(place, verdicts.unsure))}
        return dict(fields), "; ".join(found) or "no stop"

    return _print_each(files, spot, as_json=as_json)


def transcribe_files(config: Config, files: list[Path], *, as_json: bool) -> int:
    transcriber = load_transcriber(config)

    def transcribe(samples: Samples) -> tuple[dict[str, object], str]:
        text = transcriber.transcribe_recording(samples)
        return {"text": text}, text

    return _print_each(files, transcribe, as_json=as_json)


def place(spotted: Spotted) -> dict[str, object]:
    return {"phrase": spotted.phrase, "at_s": spotted.at_s}


def _print_each(
    files: list[Path], examine: Callable[[Samples], tuple[dict[str, object], str]], *, as_json: bool
) -> int:
    """One unreadable file does not cost the others. Returns the exit code."""

    def outcome(file: Path) -> tuple[dict[str, object], str] | VoicedError:
        try:
            return examine(read_audio(file))
        except VoicedError as error:
            return error

    code = 0
    # Unlike an executor's threads, these do not outlive Ctrl-C.
    with ThreadPool(min(usable_cores(), WORKERS)) as pool:
        for file, result in zip(files, pool.imap(outcome, files), strict=True):
            if isinstance(result, VoicedError):
                print(f"voiced: {result}", file=sys.stderr)
                code = 1
            elif as_json:
                print_json({"file": str(file), **result[0]})
            else:
                print(plain(f"{file}: {result[1]}"), flush=True)
    return code
