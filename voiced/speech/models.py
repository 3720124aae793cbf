"""Finds the files of a neural voice, and downloads and converts them the first time. The engine here is never auto."""

import hashlib
import os
import re
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from voiced import hub, paths
from voiced.config import Config
from voiced.errors import VoicedError
from voiced.speech.neural.jobs import STYLE_SIZE

# models/README.md describes these. Piper's collection is not pinned, so that new voices can be named.
KOKORO = "onnx-community/Kokoro-82M-v1.0-ONNX"
KOKORO_REVISION = "1939ad2a8e416c0acfeecc08a694d14ef25f2231"
KOKORO_MB = 92
PIPER = "rhasspy/piper-voices"
OWN_VOICES = Path(__file__).with_name("voices")
DEFAULT_NAMES = {
    "kokoro": {"zh": "voiced_zh", "en": "voiced_en"},
    "piper": {"zh": "zh_CN-chaowen-medium", "en": "en_US-ljspeech-medium"},
    "server": {"zh": "alloy", "en": "alloy"},
}
_KOKORO_FILES = ["onnx/model_quantized.onnx", "tokenizer.json"]
_KOKORO_NAME = re.compile("[a-z][fm]_[a-z]+")
_PIPER_NAME = re.compile(r"(?P<locale>(?P<family>[a-z]{2,3})_[A-Z]{2})-(?P<speaker>\w+)-(?P<quality>\w+)")
_CONVERSION = 1  # raise it when `convert` changes what it writes
_COST_FILE = "cost.txt"


def voice_name(config: Config) -> str:
    engine = config.voice.engine
    default = config.locale.lines.voice if engine == "system" else DEFAULT_NAMES[engine][config.language]
    return config.voice.name or default


def is_kokoro_name(name: str) -> bool:
    return name in DEFAULT_NAMES["kokoro"].values() or name.endswith(".bin") or bool(_KOKORO_NAME.fullmatch(name))


def download_voice(config: Config) -> None:
    """Checks the name, and gets what `install_voice` needs. A cached voice contacts nobody."""
    if config.voice.engine == "piper":
        install_voice(config)
    elif config.voice.engine == "kokoro" and kokoro_cost(config) is None:
        _kokoro_sources(voice_name(config))


def install_voice(config: Config) -> Path:
    """What the synthesiser loads: Piper's model, or Kokoro's folder. Converting Kokoro takes time and memory."""
    name = voice_name(config)
    if config.voice.engine == "piper":
        return _piper_voice(name)
    folder = _kokoro_folder(config)
    if kokoro_cost(config) is None:
        from voiced.speech.neural.kokoro.convert import convert, measure_cost

        sources = _kokoro_sources(name)
        shutil.rmtree(folder, ignore_errors=True)
        try:
            with hub.installing(folder) as draft:
                convert(*sources, config.language, draft)
                (draft / _COST_FILE).write_text(f"{measure_cost(draft, config.language):.3f}")
        # ONNX's errors share no base class.
        except Exception as error:
            raise VoicedError(
                f"Cannot make the voice {name} ({error!r:.160}). Make room in {folder.parent},"
                f" and delete {sources[1].parent} to download it again."
            ) from error
    return folder


def kokoro_cost(config: Config) -> float | None:
    """The seconds of one core that a second of speech took here. None: the voice is not installed."""
    try:
        return float((_kokoro_folder(config) / _COST_FILE).read_text())
    except (OSError, ValueError):
        return None


def kokoro_styles(name: str) -> Path:
    if _KOKORO_NAME.fullmatch(name):
        return _installed(f"kokoro-{name}", KOKORO, KOKORO_REVISION, [f"voices/{name}.bin"]) / f"{name}.bin"
    if name in DEFAULT_NAMES["kokoro"].values():
        return OWN_VOICES / f"{name}.bin"
    file = _local_file(name, "a Kokoro voice such as zf_xiaoxiao or af_heart, or a .bin file")
    if not (size := file.stat().st_size) or size % (4 * STYLE_SIZE):
        raise VoicedError(f"{file} is not a Kokoro voice. Give voice.name a .bin file like those in {KOKORO}.")
    return file


def _kokoro_folder(config: Config) -> Path:
    name = voice_name(config)
    # A file may change under its name, which a voice on the pinned hub cannot.
    styles = b"" if _KOKORO_NAME.fullmatch(name) else kokoro_styles(name).read_bytes()
    digest = hashlib.sha256(f"{_CONVERSION} {config.language}".encode() + styles).hexdigest()
    return paths.model_folder() / "voices" / f"kokoro-{Path(name).stem}-{digest[:8]}"


def _kokoro_sources(name: str) -> tuple[Path, Path, Path]:
    """The model, its tokenizer and the voice's styles."""
    # The small file comes first, so that a wrong name costs no long download.
    styles = kokoro_styles(name)
    folder = hub.download(KOKORO, _KOKORO_FILES, KOKORO_REVISION)
    model, tokenizer = (folder / file for file in _KOKORO_FILES)
    return model, tokenizer, styles


def _piper_voice(name: str) -> Path:
    if not find_spec("piper"):
        raise VoicedError(f'The piper voice is not installed. Run: {sys.executable} -m pip install "voiced[piper]"')
    if parts := _PIPER_NAME.fullmatch(name):
        model = "{family}/{locale}/{speaker}/{quality}/".format_map(parts.groupdict()) + f"{name}.onnx"
        return _installed(f"piper-{name}", PIPER, None, [model, f"{model}.json"]) / f"{name}.onnx"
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
