"""The wording model, on sentences that it was not fitted on."""

import csv
import random

import pytest

from tests.stage import ROOT
from voiced.hearing.wording import stop_odds


def sentences(language, kind):
    fitted_on = {line.split("\t")[2] for line in (ROOT / "benchmarks/clauses.tsv").read_text("utf-8").splitlines()}
    with (ROOT / "benchmarks/sentences/fit.tsv").open(encoding="utf-8") as lines:
        rows = [
            row for row in csv.DictReader(lines, delimiter="\t") if (row["language"], row["kind"]) == (language, kind)
        ]
    return [row["text"] for row in rows if row["text"].lower().strip("。！？.!?") not in fitted_on]


@pytest.mark.parametrize("language", ["zh", "en"])
def test_it_tells_stops_from_other_words(language):
    stops, others = (
        [stop_odds(text, language) > 0 for text in sentences(language, kind)] for kind in ("stop", "other")
    )
    assert sum(stops) > 0.85 * len(stops) > 0
    assert sum(others) < 0.1 * len(others)


@pytest.mark.parametrize("text", ["取校搜索", "不用往下毒了", "散了不用了", "别再输了好嘛"])
def test_it_bears_with_a_misheard_word(text):
    assert stop_odds(text, "zh") > 0


def test_a_stutter_or_another_clause_never_lowers_the_odds():
    dice = random.Random(0)
    others = sentences("zh", "other")
    for text in sentences("zh", "stop"):
        assert stop_odds(text[0] * dice.randint(1, 2) + text, "zh") >= stop_odds(text, "zh")
        assert stop_odds(f"{dice.choice(others)}，{text}", "zh") >= stop_odds(text, "zh")


@pytest.mark.parametrize("text", ["", "……", "🙂", "ß 12 ٣", "停车" * 50])
def test_odd_readings_are_no_stop(text):
    assert stop_odds(text, "zh") < 0
    assert stop_odds(text, "en") < 0
