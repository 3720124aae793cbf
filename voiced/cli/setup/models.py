"""voiced models"""

import shutil
from pathlib import Path

from voiced import paths
from voiced.cli.printing import print_json
from voiced.config import Config
from voiced.errors import VoicedError
from voiced.evidence.models import fetch_reranker, wants_reranker
from voiced.hearing.models import SIZES, model_folder
from voiced.speech.auto import decide
from voiced.speech.models import install_voice, voice_name

_RERANKER = "reranker"


def installed() -> dict[str, Path]:
    """By names such as zh/openai--whisper-base, voices/kokoro-af_heart and downloads/openai--whisper-base."""
    folders = sorted(path for path in paths.model_folder().glob("*/[!.]*") if path.is_dir())
    return {f"{path.parent.name}/{path.name}": path for path in folders}


def list_models(*, as_json: bool) -> None:
    for name, folder in installed().items():
        size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
        is_unfinished = any(folder.rglob("*.part"))
        if as_json:
            print_json({"name": name, "bytes": size, "path": str(folder), "unfinished": is_unfinished})
        else:
            print(f"{size / 1e6:6.0f} MB  {name}{('  (unfinished)' if is_unfinished else '')}")
    if not as_json:
        print(f"`voiced models fetch` gets what the config needs, or any of: {', '.join(SIZES)}, {_RERANKER}.")


def fetch(config: Config, names: list[str]) -> None:
    speech_models = names or [config.stt.spotter_model, config.stt.model]
    found = {name: model_folder(name, config.language) for name in speech_models if name != _RERANKER}
    if not names and (voice := decide(config)).engine in ("kokoro", "piper"):
        found[voice_name(voice.config)] = install_voice(voice.config)
    if _RERANKER in names or (not names and wants_reranker(config)):
        found[_RERANKER] = fetch_reranker()
    for name, folder in found.items():
        print(f"{name}\t{folder}")


def remove(names: list[str]) -> None:
    """A size, such as base, stands for its download and its copy in each language."""
    known = installed()
    doomed = {
        name: [key for key in known if name in (key, key.partition("/")[2], key.rpartition("openai--whisper-")[2])]
        for name in names
    }
    if unknown := [name for name, keys in doomed.items() if not keys]:
        raise VoicedError(f"No model {unknown[0]} is installed, so nothing was removed. `voiced models` lists them.")
    for key in {key for keys in doomed.values() for key in keys}:
        shutil.rmtree(known[key])
        print(f"Removed {key}.")
