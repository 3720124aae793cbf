"""voiced spot and voiced transcribe, on files."""

import sys
from collections.abc import Callable
from pathlib import Path

import anyio

from voiced.audio.files import read_audio
from voiced.audio.samples import Samples
from voiced.cli.printing import print_json
from voiced.config import Config, load_config, parse_config
from voiced.errors import VoicedError
from voiced.events import Spotted
from voiced.hearing.recognisers import load_spotter, load_transcriber
from voiced.hearing.spot_files import spot_recording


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

    def spot(file: Path, samples: Samples) -> None:
        verdicts = anyio.run(spot_recording, spotter, samples)
        if as_json:
            print_json(
                {
                    "file": str(file),
                    "stops": list(map(place, verdicts.stops)),
                    "unsure": list(map(place, verdicts.unsure)),
                }
            )
        else:
            found = [f"stop {stop.phrase} at {stop.at_s} s" for stop in verdicts.stops]
            found += [f"unsure of {unsure.phrase} at {unsure.at_s} s" for unsure in verdicts.unsure]
            print(f"{file}: {'; '.join(found) or 'no stop'}", flush=True)

    return _for_each(files, spot)


def transcribe_files(config: Config, files: list[Path], *, as_json: bool) -> int:
    transcriber = load_transcriber(config)

    def transcribe(file: Path, samples: Samples) -> None:
        text = transcriber.transcribe_recording(samples)
        if as_json:
            print_json({"file": str(file), "text": text})
        else:
            print(f"{file}: {text}", flush=True)

    return _for_each(files, transcribe)


def place(spotted: Spotted) -> dict[str, object]:
    return {"phrase": spotted.phrase, "at_s": spotted.at_s}


def _for_each(files: list[Path], handle: Callable[[Path, Samples], None]) -> int:
    """One unreadable file does not cost the others. Returns the exit code."""
    code = 0
    for file in files:
        try:
            handle(file, read_audio(file))
        except VoicedError as error:
            print(f"voiced: {error}", file=sys.stderr)
            code = 1
    return code
