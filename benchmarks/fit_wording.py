"""Fits voiced/hearing/wording.json: python -m benchmarks.fit_wording

It uses clauses.tsv, which a model wrote and labelled. Each clause is also misspelled and run into others, as Whisper
does with them.
"""

import csv
import functools
import json
import random
from collections import Counter
from pathlib import Path

import numpy as np

from voiced.hearing.phrases import StopPhrases
from voiced.hearing.sounds import HALF_WRONG, sound_cost, units
from voiced.hearing.wording import LONGEST_CLAUSE, WEIGHTS_FILE, features
from voiced.language import LANGUAGES

CLAUSES_FILE = Path(__file__).with_name("clauses.tsv")
VARIANTS = 8
MISHEARD_SHARE = 0.25
DECAY = 4  # pulls each weight toward 0
STEPS = 300
SMALLEST_WEIGHT = 0.08


def spelled(text):
    return [unit.text for unit in units(text)]


class Variants:
    def __init__(self, clauses, words):
        self.dice = random.Random(0)
        self.clauses = clauses
        self.words = words
        self.vocabulary = sorted({word for some in clauses.values() for clause in some for word in clause})
        self.near = functools.cache(self._near)

    def _near(self, word):
        costs = {other: sound_cost(word, other) for other in self.vocabulary}
        near = [other for other, cost in costs.items() if cost <= 1.5 * HALF_WRONG]
        return near, [np.exp(-4 * costs[other]) for other in near]

    def of(self, clause, is_stop):
        dice = self.dice
        extra = dice.choice(self.clauses[is_stop])
        lead_in = spelled(dice.choice(self.words.lead_ins))
        trailer = spelled(dice.choice(self.words.trailers))
        joined = dice.choice(
            [clause, clause, clause + extra, lead_in + clause, clause + trailer, lead_in + clause + trailer]
        )
        if len(joined) > LONGEST_CLAUSE:
            joined = clause
        # A clause of one word that is misheard is just another word.
        share = MISHEARD_SHARE if len(clause) > 1 else 0
        return [
            dice.choices(*self.near(word))[0] if word in clause and dice.random() < share else word for word in joined
        ]


def fit(examples):
    """Logistic regression, by Adam. An example is a label and its features."""
    counts = Counter(feature for _, found in examples for feature in found)
    columns = {feature: at for at, feature in enumerate(feature for feature, count in counts.items() if count > 2)}
    cells = [(row, columns[name]) for row, (_, found) in enumerate(examples) for name in found if name in columns]
    rows, used = np.array(cells).T
    labels = np.array([label for label, _ in examples], float)
    weights, mean, spread = np.zeros((3, len(columns)))
    for step in range(STEPS):
        errors = 1 / (1 + np.exp(-np.bincount(rows, weights[used], len(labels)))) - labels
        slope = np.bincount(used, errors[rows], len(columns)) + DECAY * weights
        mean = 0.9 * mean + 0.1 * slope
        spread = 0.99 * spread + 0.01 * slope**2
        weights = weights - 0.05 * (1 - step / STEPS) * mean / (np.sqrt(spread) + 1e-8)
    return {name: round(float(weights[at]), 2) for name, at in columns.items() if abs(weights[at]) >= SMALLEST_WEIGHT}


def examples_of(language):
    with CLAUSES_FILE.open(encoding="utf-8") as lines:
        rows = [row for row in csv.DictReader(lines, delimiter="\t") if row["language"] == language]
    words = LANGUAGES[language].words
    stops = [row["text"] for row in rows if row["kind"] == "stop"] + list(StopPhrases(words.stop, words).every)
    others = [row["text"] for row in rows if row["text"] not in stops]
    clauses = {True: list(map(spelled, stops)), False: list(map(spelled, others))}
    variants = Variants(clauses, words)
    return [
        (is_stop, features(variant))
        for is_stop, some in clauses.items()
        for clause in some
        for variant in [clause, clause, *(variants.of(clause, is_stop) for _ in range(VARIANTS))]
    ]


if __name__ == "__main__":
    fitted = {language: fit(examples_of(language)) for language in LANGUAGES}
    WEIGHTS_FILE.write_text(
        json.dumps(fitted, ensure_ascii=False, separators=(",", ":"), sort_keys=True) + "\n", "utf-8"
    )
