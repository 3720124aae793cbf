"""Keeps the sound of fixed phrases on disk. No other sentence is ever stored."""

import contextlib
import hashlib
import os
import secrets
from pathlib import Path

from voiced import paths


def phrase_file(engine: str, voice: str, speed: float, words: str) -> Path:
    key = hashlib.sha256(repr((voice, float(speed), words)).encode()).hexdigest()
    return paths.model_folder().with_name("phrases") / engine / f"{key[:32]}.wav"


def load(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except OSError:
        return None


def store(file: Path, sound: bytes) -> None:
    """The file appears whole or not at all. A cache that cannot be written costs only time."""
    draft = file.with_suffix(f".{secrets.token_hex(4)}")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as output:
            output.write(sound)
            output.flush()
            os.fsync(output.fileno())
        draft.replace(file)
    except OSError:
        discard(draft)


def discard(file: Path) -> None:
    with contextlib.suppress(OSError):
        file.unlink()
