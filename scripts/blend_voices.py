"""Makes voiced's own voices from Kokoro's: python scripts/blend_voices.py [FOLDER]

FOLDER holds Kokoro's voice files. Without it they come from the hub. voiced/speech/voices/README.md says how the
blends were chosen.
"""

import argparse
from pathlib import Path

import numpy as np

from voiced.speech.models import OWN_VOICES, kokoro_styles
from voiced.speech.neural.jobs import STYLE_SIZE
from voiced.speech.neural.kokoro.model import MAX_SYMBOLS

BLENDS = {
    "voiced_zh": ("zf_xiaoxiao", "zf_xiaoyi"),
    "voiced_en": ("af_heart", "af_bella"),
}


def blend(files: list[Path]) -> bytes:
    """A voice has a style for each length of passage, and voiced never gives it one beyond MAX_SYMBOLS."""
    voices = [np.fromfile(file, "<f4").reshape(-1, STYLE_SIZE)[:MAX_SYMBOLS] for file in files]
    return np.mean(voices, axis=0).astype("<f4").tobytes()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    folder = parser.parse_args().folder
    for name, parts in BLENDS.items():
        files = [folder / f"{part}.bin" if folder else kokoro_styles(part) for part in parts]
        (OWN_VOICES / f"{name}.bin").write_bytes(blend(files))
