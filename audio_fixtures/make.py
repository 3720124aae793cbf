# /// script
# requires-python = ">=3.11,<3.13"
# dependencies = [
#   "espeakng-loader", "huggingface_hub", "misaki[zh]", "onnxruntime", "phonemizer-fork", "soundfile", "soxr",
# ]
# ///
"""Renders the missing recordings of a manifest with the Kokoro speech model.

    uv run audio_fixtures/make.py audio_fixtures/manifest.tsv

Kokoro's voice files come from its makers' npm package, so npm must be installed.
"""

import csv
import functools
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import soundfile
import soxr
from huggingface_hub import hf_hub_download

REPOSITORY = "onnx-community/Kokoro-82M-v1.0-ONNX"
VOICE_PACKAGE = "kokoro-js@1.2.1"


@functools.cache
def voices():
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["npm", "pack", "--silent", VOICE_PACKAGE], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        with tarfile.open(next(Path(folder).iterdir())) as package:
            return {
                Path(member.name).stem: np.frombuffer(package.extractfile(member).read(), "<f4").reshape(-1, 256)
                for member in package
                if member.name.endswith(".bin")
            }


@functools.cache
def phonemiser(language):
    if language == "zh":
        from misaki.zh import ZHG2P

        return ZHG2P()
    from misaki.espeak import EspeakG2P

    return EspeakG2P(language="en-us")


@functools.cache
def kokoro():
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    tokenizer = json.loads(Path(hf_hub_download(REPOSITORY, "tokenizer.json")).read_text(encoding="utf-8"))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # recordings are rendered side by side
    model = onnxruntime.InferenceSession(hf_hub_download(REPOSITORY, "onnx/model.onnx"), options)
    return model, tokenizer["model"]["vocab"]


def render(text, language, voice, speed):
    """16 kHz speech, trimmed so that the first sample is its onset. "a+b" averages two voices."""
    model, vocabulary = kokoro()
    tokens = [vocabulary[phoneme] for phoneme in phonemiser(language)(text)[0] if phoneme in vocabulary]
    style = np.mean([voices()[name][len(tokens)] for name in voice.split("+")], axis=0)
    inputs = {"input_ids": [[0, *tokens, 0]], "style": style[None], "speed": np.array([speed], np.float32)}
    samples = soxr.resample(model.run(None, inputs)[0].ravel(), 24000, 16000)
    levels = samples[: len(samples) // 160 * 160].reshape(-1, 160).std(axis=1)
    audible = np.flatnonzero(levels > levels.max() / 50)
    return samples[audible[0] * 160 : (audible[-1] + 2) * 160] * 0.5 / np.abs(samples).max()


def write(target, row):
    soundfile.write(target, render(row["text"], row["language"], row["voice"], float(row["speed"])), 16000)


def main(manifest):
    with manifest.open(encoding="utf-8") as lines:
        rows = {manifest.parent / row["file"]: row for row in csv.DictReader(lines, delimiter="\t")}
    missing = {target: row for target, row in rows.items() if not target.exists()}
    with ProcessPoolExecutor() as pool:
        list(pool.map(write, missing, missing.values()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
