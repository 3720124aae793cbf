"""How often the spotter is right: python -m benchmarks.spotting --data D --corpus C

--only PATTERN picks rows, and --profile pi listens as a Pi does.
"""

import functools
import re
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

import anyio

from benchmarks.data import HOLDS_A_STOP, Clip, options
from benchmarks.rooms import EchoingRoom
from voiced.config_file import parse_config
from voiced.hearing.recognisers import load_spotter
from voiced.hearing.sounds import units
from voiced.hearing.spot_files import spot_recording

CONDITIONS = ("clean", "noise", "room", "offset", "hum", "headset", "echo")


@dataclass(frozen=True)
class Case:
    row: str
    clip: Clip
    condition: str = "clean"
    language: str = "zh"
    phrase: str | None = None
    take: int = 0  # each falls at another place in voiced's answer


def cases(data):
    for language in ("zh", "en"):
        for condition in ("clean", "shout"):
            for clip in data.clips("corpus", "stop", language)[condition == "shout" :: 2]:
                yield Case(f"stop: many wordings, {language}, {condition}", clip, condition, language)
    stops = data.clips("clips", "stop")
    for condition in CONDITIONS:
        yield from (Case(f"stop: clear clips, {condition}", clip, condition) for clip in stops)
    for clip in data.clips("clips", "stop", split="all"):
        if len(units(clip.text)) <= 2:
            yield from (Case("stop: echo, two syllables alone", clip, "echo", take=take) for take in range(1, 7))
    yield from (Case("stop: English, people", clip, language="en") for clip in data.clips("en_stop"))
    for clip in data.clips("zh_speech")[::3]:
        if phrase := own_phrase(clip):
            yield Case("stop: own phrase, people", clip, phrase=phrase)
    for clip in data.clips("zh_words", split="all"):
        yield Case(f"{'stop' if HOLDS_A_STOP.search(clip.text) else 'other'}: Mandarin words, a person", clip)
    yield from (Case("other: near misses, clear clips", clip) for clip in data.clips("clips", "other"))
    for language in ("zh", "en"):
        others = data.clips("corpus", "other", language)
        yield from (Case(f"other: many wordings, {language}", clip, language=language) for clip in others)
    yield from (Case("other: English words, people", clip, language="en") for clip in data.clips("en_other"))
    yield from (Case("other: English speech, people", clip, language="en") for clip in data.clips("en_speech"))
    for language in ("zh", "en"):
        yield from (Case(f"other: noise, {language}", clip, language=language) for clip in data.clips("noise"))
    yield from (Case("other: Mandarin speech, people", clip) for clip in data.sentences())


def own_phrase(clip):
    """3 or 4 syllables from a random place in the sentence."""
    text, random = re.sub(r"[\W\s]", "", clip.text), clip.random()
    size = int(random.integers(3, 5))
    start = int(random.integers(max(len(text) - size, 0) + 1))
    phrase = text[start : start + size]
    return phrase if re.fullmatch("[\u4e00-\u9fff]{3,4}", phrase) else None


@functools.lru_cache(4)
def spotter_for(profile, language, phrase):
    settings = {"profile": profile, "language": language, "stop": {"phrases": phrase and [phrase]}}
    return load_spotter(parse_config(settings, "benchmark"))


def judge(data, profile, case):
    spotter = spotter_for(profile, case.language, case.phrase)
    if case.condition == "echo":
        return anyio.run(EchoingRoom().run, spotter, case.clip.samples, case.clip.random(case.take))
    return anyio.run(spot_recording, spotter, data.spoil(case.clip, case.condition))


def main():
    data, args = options(__doc__, only="", profile="laptop")
    chosen = [case for case in cases(data) if re.search(args.only, case.row)]
    rows = {case.row: Counter() for case in chosen}
    with ProcessPoolExecutor() as pool:
        for case, verdicts in zip(chosen, pool.map(functools.partial(judge, data, args.profile), chosen), strict=True):
            verdict = "stop" if verdicts.stops else "unsure" if verdicts.unsure else "clear"
            rows[case.row][verdict] += 1
            if verdict != ("stop" if case.row.startswith("stop") else "clear"):
                print(f"{verdict}\t{case.row}\t{case.clip.path.name}\t{case.phrase or case.clip.text}", flush=True)
    print("| Set | Clips | Stop | Unsure | Clear |\n|---|---|---|---|---|")
    for row, counts in rows.items():
        print(f"| {row} | {counts.total()} | {counts['stop']} | {counts['unsure']} | {counts['clear']} |")


if __name__ == "__main__":
    main()
