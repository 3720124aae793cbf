"""Finds speech models, and downloads and converts one the first time."""

from pathlib import Path

from voiced import hub, paths
from voiced.config import Config
from voiced.errors import VoicedError

# models/README.md describes these.
REVISIONS = {
    "openai/whisper-tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "openai/whisper-small": "973afd24965f72e36ca33b3055d56a652f456b4d",
}
SIZES = ("tiny", "base", "small", "medium", "large-v2", "large-v3", "large-v3-turbo")
_FILES = ["config.json", "generation_config.json", "preprocessor_config.json", "tokenizer.json", "vocabulary.json"]
_FILES += ["vocabulary.txt", "model.bin", "model.safetensors"]


def fetch_models(config: Config) -> dict[str, Path]:
    return {name: model_folder(name, config.language) for name in (config.stt.spotter_model, config.stt.model)}


def model_folder(name: str, language: str) -> Path:
    """The CTranslate2 model for a size, a hub name or a folder. A cached model contacts nobody."""
    if name not in SIZES and (folder := Path(name).expanduser()).is_dir():
        # Without its own tokenizer, faster-whisper would download one.
        if not (folder / "tokenizer.json").exists():
            raise VoicedError(f"{folder} has no tokenizer.json. Give the folder of a whole Whisper model.")
        return folder if (folder / "model.bin").exists() else _converted(folder, language)
    if name not in SIZES and (name.count("/") != 1 or name.startswith(("/", ".", "~"))):
        raise VoicedError(f'There is no speech model "{name}". Give {", ".join(SIZES)}, a hub name or a folder.')
    repository = _repository(name)
    target = _target(name, language)
    if not target.exists():
        _install(hub.download(repository, _FILES, REVISIONS.get(repository)), target, language)
    return target


def is_installed(name: str, language: str) -> bool:
    return _target(name, language).exists() or (name not in SIZES and Path(name).expanduser().is_dir())


def _repository(name: str) -> str:
    return f"openai/whisper-{name}" if name in SIZES else name


def _target(name: str, language: str) -> Path:
    return paths.model_folder() / language / _repository(name).replace("/", "--")


def _converted(folder: Path, language: str) -> Path:
    if not (weights := folder / "model.safetensors").exists():
        raise VoicedError(f"{folder} has neither model.bin nor model.safetensors. Give the folder of a Whisper model.")
    stamp = weights.stat()
    target = paths.model_folder() / language / f"{folder.resolve().name}-{stamp.st_ino}-{stamp.st_mtime_ns}"
    if not target.exists():
        _install(folder, target, language)
    return target


def _install(source: Path, target: Path, language: str) -> None:
    import shutil

    from safetensors import SafetensorError

    from voiced.hearing.convert import convert

    try:
        with hub.installing(target) as draft:
            if (source / "model.bin").exists():
                shutil.copytree(source, draft, dirs_exist_ok=True)
            else:
                convert(source, draft, language)
    except (OSError, KeyError, ValueError, SafetensorError) as error:
        raise VoicedError(
            f"Cannot make a speech model of {source} ({error!r})."
            f" It must be a whole Whisper model, and {target.parent} writable."
        ) from error
