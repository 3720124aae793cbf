"""Character errors, and how many wake phrases are heard: python -m benchmarks.transcripts --data D --corpus C."""

import functools
from concurrent.futures import ThreadPoolExecutor

from faster_whisper import WhisperModel
from jellyfish import levenshtein_distance
from opencc import OpenCC

from benchmarks.data import options
from voiced.config import Config
from voiced.hearing.models import model_folder
from voiced.hearing.recognisers import load_transcriber
from voiced.turns.routing import Router


def characters(text):
    return "".join(filter(str.isalnum, OpenCC("t2s").convert(text))).lower()


def error_percent(clips, transcribe):
    with ThreadPoolExecutor(2) as pool:
        heard = pool.map(transcribe, (clip.samples for clip in clips))
        pairs = [(characters(clip.text), characters(text)) for clip, text in zip(clips, heard, strict=True)]
    return 100 * sum(levenshtein_distance(*pair) for pair in pairs) / sum(len(said) for said, _ in pairs)


def on_full_window(model, samples):
    segments, _ = model.transcribe(samples, language="zh", beam_size=1, temperature=0, without_timestamps=True)
    return "".join(segment.text for segment in segments)


def main():
    data, _ = options(__doc__)
    config, clips = Config(), data.clips("zh_speech")
    transcriber, router = load_transcriber(config), Router.of(config)
    # The English copy of the model has the whole vocabulary.
    whole = WhisperModel(str(model_folder("base", "en")), "cpu", compute_type="int8", cpu_threads=1, num_workers=2)
    print(f"character errors in {len(clips)} sentences: {error_percent(clips, transcriber.transcribe_recording):.1f}%")
    print(f"faster-whisper on 30 s windows: {error_percent(clips, functools.partial(on_full_window, whole)):.1f}%")
    for condition in ("clean", "noise", "room"):
        for kind in ("wake", "near_wake"):
            said = [data.spoil(clip, condition) for clip in data.clips("corpus", kind)]
            woken = sum(router.is_woken(transcriber.transcribe_recording(samples)) for samples in said)
            print(f"{kind}, {condition}: {woken} of {len(said)} were taken for the wake phrase")


if __name__ == "__main__":
    main()
