"""Finds the files of a neural voice, and downloads them the first time."""

import os
import re
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from voiced import hub, paths
from voiced.config import Config
from voiced.errors import VoicedError

# models/README.md describes these. Piper's collection is not pinned, so that new voices can be named.
KOKORO = "onnx-community/Kokoro-82M-v1.0-ONNX"
KOKORO_REVISION = "1939ad2a8e416c0acfeecc08a694d14ef25f2231"
PIPER = "rhasspy/piper-voices"
DEFAULT_NAMES = {
    "kokoro": {"zh": "zf_xiaoxiao", "en": "af_heart"},
    "piper": {"zh": "zh_CN-huayan-medium", "en": "en_US-ljspeech-medium"},
    "server": {"zh": "alloy", "en": "alloy"},
}
KOKORO_STYLE_SIZE = 256
_MODULES = {"kokoro": "onnxruntime", "piper": "piper"}
_PIPER_NAME = re.compile(r"(?P<locale>(?P<family>[a-z]{2,3})_[A-Z]{2})-(?P<speaker>\w+)-(?P<quality>\w+)")


def voice_name(config: Config) -> str:
    engine = config.voice.engine
    default = config.locale.lines.voice if engine == "system" else DEFAULT_NAMES[engine][config.language]
    return config.voice.name or default


def fetch_voice(config: Config) -> dict[str, Path]:
    """Where the voice is, by its name, and for Kokoro the model that its voices share. A cached one contacts nobody."""
    engine = config.voice.engine
    name = voice_name(config)
    if engine not in _MODULES:
        return {}
    if not find_spec(_MODULES[engine]):
        remedy = f'{sys.executable} -m pip install "voiced[{engine}]"'
        raise VoicedError(f"The {engine} voice is not installed. Run: {remedy}")
    if engine == "piper":
        return {name: _piper_voice(name)}
    # The small file comes first, so that a wrong name costs no long download.
    voice = _kokoro_voice(name)
    model = _installed("kokoro", KOKORO, KOKORO_REVISION, ["onnx/model.onnx", "tokenizer.json"])
    return {name: voice, "kokoro": model}


def voice_file(config: Config, fetched: dict[str, Path]) -> Path:
    """The voice's main file, among what `fetch_voice` gave."""
    place = fetched[name := voice_name(config)]
    return place if place.is_file() else place / (name + (".bin" if config.voice.engine == "kokoro" else ".onnx"))


def _kokoro_voice(name: str) -> Path:
    if re.fullmatch("[a-z]{2}_[a-z]+", name):
        return _installed(f"kokoro-{name}", KOKORO, KOKORO_REVISION, [f"voices/{name}.bin"])
    file = _local_file(name, "a Kokoro voice such as zf_xiaoxiao or af_heart, or a .bin file")
    if not (size := file.stat().st_size) or size % (4 * KOKORO_STYLE_SIZE):
        raise VoicedError(f"{file} is not a Kokoro voice. Give voice.name a .bin file like those in {KOKORO}.")
    return file


def _piper_voice(name: str) -> Path:
    if parts := _PIPER_NAME.fullmatch(name):
        model = "{family}/{locale}/{speaker}/{quality}/".format_map(parts.groupdict()) + f"{name}.onnx"
        return _installed(f"piper-{name}", PIPER, None, [model, f"{model}.json"])
    file = _local_file(name, "a Piper voice such as en_US-ljspeech-medium, or an .onnx file")
    if not Path(f"{file}.json").is_file():
        raise VoicedError(f"{file}.json is missing. Put the voice's settings file beside its model.")
    return file


def _local_file(name: str, choices: str) -> Path:
    if not os.path.isfile(file := os.path.expanduser(name)):
        raise VoicedError(f'There is no voice "{name}". Set voice.name to {choices}.')
    return Path(file).absolute()


def _installed(name: str, repository: str, revision: str | None, files: list[str]) -> Path:
    """A folder with these files of the repository. It appears whole or not at all."""
    target = paths.model_folder() / "voices" / name
    if os.path.exists(target):
        if not all((target / Path(file).name).is_file() for file in files):
            raise VoicedError(f"{target} has lost a file. Delete the folder, and it will be downloaded again.")
        return target
    source = hub.download(repository, files, revision)
    if missing := [file for file in files if not (source / file).is_file()]:
        raise VoicedError(f"{repository} has no {missing[0]}. Set voice.name to one of its voices, or to a local file.")
    try:
        with hub.installing(target) as draft:
            for file in files:
                _link_or_copy((source / file).resolve(), draft / Path(file).name)
    except OSError as error:
        raise VoicedError(f"Cannot write {target}: {error.strerror}. Make room, or make it writable.") from error
    return target


def _link_or_copy(source: Path, target: Path) -> None:
    try:
        target.hardlink_to(source)
    except OSError:
        shutil.copyfile(source, target)
