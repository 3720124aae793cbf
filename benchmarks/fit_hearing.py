"""Fits voiced/hearing/weights.json: python -m benchmarks.fit_hearing CORPUS [stop] [clause] [wake]

It uses only the `fit` split of the synthetic corpus, spoiled in made-up rooms, so it sees no person's voice.
A clip is labelled, and its windows are not. So a clip's chance is that of its likeliest proposal in any window.
"""

import csv
import functools
import itertools
import json
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import anyio
import numpy as np

from benchmarks.rooms import CONDITIONS, hear, spoiled
from voiced.audio.files import read_audio
from voiced.audio.samples import RATE_HZ
from voiced.config_file import parse_config
from voiced.hearing.grammar import Verdict
from voiced.hearing.recognisers import load_spotter, load_transcriber
from voiced.hearing.scoring import WEIGHTS_FILE
from voiced.hearing.spotter import Judgement

TAKES = 2
DECAY = 0.3  # pulls each weight toward 0
STEPS = 1500
# A small corpus could teach that a worse match is likelier, so each weight keeps the sign that its meaning gives it.
AGAINST = {"cost", "inexact_and_unlisted", "rival_log_prob"}
EITHER = {"bias", "is_english"}


class Recorder:
    """Stands in for the spotter, and keeps the windows that it would have been given."""

    def __init__(self, spotter):
        self.hop_frames = spotter.hop_frames
        self.window_frames = spotter.window_frames
        self.words = spotter.words
        self.wake_phrases = spotter.wake_phrases
        self.windows = []
        self.clauses = []  # each in its first window, and in that of the second look

    def judge(self, window):
        self.windows.append(window)
        return Judgement(Verdict.CLEAR, None, "")

    def judge_again(self, window, first):
        self.clauses.append((self.windows[-1], window))
        return first


@functools.lru_cache(4)
def config_for(language, phrase=None):
    return parse_config({"language": language, "stop": {"phrases": phrase and [phrase]}}, "fit")


def proposals_in(spotter, windows):
    return [
        [proposal.signals for proposal in spotter.propose(window)[1] if proposal.highest >= Verdict.UNSURE]
        for window in windows
    ]


def recorded(spotter, samples, dice):
    recorder = Recorder(spotter)
    condition = dice.choice(CONDITIONS)
    anyio.run(hear, recorder, spoiled(samples, condition, dice), condition, dice)
    return recorder


def stop_examples(row, samples, dice):
    """Each is a label, and the signals of all the proposals that could bear it out."""
    spotter = load_spotter(config_for(row["language"]))
    windows = recorded(spotter, samples, dice).windows
    found = proposals_in(spotter, windows)
    is_stop = row["kind"] == "stop"
    examples = [(is_stop, list(itertools.chain(*found)))]
    if is_stop and row["text"].startswith(config_for("zh").stop_phrases) and re.search("，[^，]{4,}$", row["text"]):
        # Where more words follow, the stop must not wait for the last of them.
        examples.append((True, list(itertools.chain(*found[:-2]))))
    letters = re.sub(r"\W", "", row["text"])
    if not is_stop and row["language"] == "zh" and len(letters) > 5:
        # Some words of the sentence stand in for a user's own phrase.
        size = dice.integers(3, 5)
        start = dice.integers(len(letters) - size + 1)
        own = load_spotter(config_for("zh", letters[start : start + size]))
        examples.append((True, list(itertools.chain(*proposals_in(own, windows[::-2])))))
    return examples


def clause_examples(row, samples, dice):
    """Only the clips that the first look leaves undecided."""
    spotter = load_spotter(config_for(row["language"]))
    looks = [(spotter.judge(first), second) for first, second in recorded(spotter, samples, dice).clauses]
    if any(first.verdict is Verdict.STOP for first, _ in looks):
        return []
    findings = [spotter.second_look.weigh(window, first.partial, first.chance) for first, window in looks]
    return [(row["kind"] == "stop", [found.signals for found in findings if found.highest > Verdict.CLEAR])]


def wake_examples(row, samples, dice):
    transcriber = load_transcriber(config_for(row["language"]))
    samples = spoiled(samples, dice.choice([name for name in CONDITIONS if name != "echo"]), dice)
    signals = transcriber.wake_signals(samples)
    return [(row["kind"] == "wake", [signals] if signals else [])]


# In this order, since a second look weighs the chance that the first gave.
EXAMPLES = {"stop": stop_examples, "clause": clause_examples, "wake": wake_examples}


def examples_of(corpus, kind, row):
    if (kind == "wake") != (row["kind"] in ("wake", "near_wake")):
        return []
    samples = read_audio(corpus / row["file"])
    dice = np.random.default_rng(list(row["file"].encode()))
    takes = 2 * TAKES if kind == "wake" else TAKES if len(samples) < 2.5 * RATE_HZ else 1
    return [found for _ in range(takes) for found in EXAMPLES[kind](row, samples, dice)]


def fit(examples):
    """Logistic regression on each example's best proposal, by Adam."""
    examples = [(label, proposals) for label, proposals in examples if proposals]
    names = sorted({name for _, proposals in examples for signals in proposals for name in signals})
    rows = np.array([[signals.get(name, 0) for name in names] for _, found in examples for signals in found], float)
    scale = np.sqrt((rows**2).mean(axis=0)) + 1e-9
    rows /= scale
    owner = np.repeat(np.arange(len(examples)), [len(found) for _, found in examples])
    labels = np.array([label for label, _ in examples], float)
    signs = np.array([0 if name in EITHER else -1 if name in AGAINST else 1 for name in names])
    weights, mean, spread = np.zeros((3, len(names)))
    for _ in range(STEPS):
        scores = rows @ weights
        best = np.full(len(examples), -np.inf)
        np.maximum.at(best, owner, scores)
        # Proposals that come close to the best share in its error.
        shares = np.exp(3 * (scores - best[owner]))
        shares /= np.bincount(owner, shares)[owner]
        errors = 1 / (1 + np.exp(-best)) - labels
        slope = (errors[owner] * shares) @ rows + DECAY * weights
        mean = 0.9 * mean + 0.1 * slope
        spread = 0.99 * spread + 0.01 * slope**2
        weights = weights - 0.02 * mean / (np.sqrt(spread) + 1e-8)
        weights[weights * signs < 0] = 0
    return {name: round(float(weight), 3) for name, weight in zip(names, weights / scale, strict=True)}


def gather(corpus, kind):
    with (corpus / "manifest.tsv").open(encoding="utf-8") as manifest:
        rows = [row for row in csv.DictReader(manifest, delimiter="\t") if row["split"] == "fit"]
    with ProcessPoolExecutor() as pool:
        return list(itertools.chain(*pool.map(functools.partial(examples_of, corpus, kind), rows)))


def main(corpus, kinds):
    for kind in kinds or EXAMPLES:
        weights = json.loads(WEIGHTS_FILE.read_bytes()) | {kind: fit(gather(corpus, kind))}
        WEIGHTS_FILE.write_text(json.dumps(weights, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
