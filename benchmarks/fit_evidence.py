"""Fits voiced/evidence/weights.json: python -m benchmarks.fit_evidence PAGES [MORE_QUESTIONS.jsonl ...]

It fits on benchmarks/questions and any further files of questions or follow-ups. The figures that it prints are
cross-validated: each page's questions are answered with weights that were fitted without them.
"""

import json
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.saved_pages import OPENING_CHARS, SavedPages, holds, rows
from voiced.agent.builtin.lookup import PAGES_AT_ONCE
from voiced.evidence.models import fetch_reranker
from voiced.evidence.phrases import phrases, topic_of
from voiced.evidence.question import parse_question
from voiced.evidence.reranker import Reranker
from voiced.evidence.shortlist import Shortlist
from voiced.evidence.weighing import SURE, WEIGHTS_FILE, WORTH_SAYING, doubt_signals, in_order, quote_from

OWN = Path(__file__).with_name("questions")
FOLDS = 4
NEWTON_STEPS = 25
RANKING_DECAY = 0.3  # these pull each weight toward 0
DOUBT_DECAY = 0.3


@dataclass
class Case:
    row: dict
    fold: int
    documents: list
    shortlist: Shortlist

    @property
    def right(self):
        spoken = (candidate.passage.spoken for candidate in self.shortlist.candidates)
        return np.array([holds(text, self.row["facts"], OPENING_CHARS) for text in spoken])


def table(signals, names):
    rows = len(next(iter(signals.values())))
    return np.stack([signals.get(name, np.zeros(rows)) for name in names], axis=1)


def fit_choice(choices, decay):
    """Conditional logistic regression: each choice is a table of signals, and which of its rows are right."""
    weights = np.zeros(choices[0][0].shape[1])
    for _ in range(NEWTON_STEPS):
        slope = decay * weights
        spreads = []
        for signals, right in choices:
            scores = signals @ weights
            shares = np.exp(scores - scores.max()) + 1e-12
            mean = np.average(signals, axis=0, weights=shares)
            slope = slope + mean - np.average(signals[right], axis=0, weights=shares[right])
            spreads.append((signals - mean) * np.sqrt(shares / shares.sum())[:, None])
        spread = np.concatenate(spreads)
        step = np.linalg.solve(spread.T @ spread + decay * np.eye(len(weights)), slope)
        weights -= step / max(1, np.abs(step).max())
    return weights


def fit_ranking(cases):
    names = sorted({name for case in cases for name in case.shortlist.signals})
    choices = [(table(case.shortlist.signals, names), right) for case in cases if (right := case.right).any()]
    return dict(zip(names, fit_choice(choices, RANKING_DECAY), strict=True))


def fit_doubt(signals, are_right):
    """A choice between the quote and nothing."""
    names = sorted(signals[0])
    tables = (np.array([[one[name] for name in names], [0] * len(names)]) for one in signals)
    choices = [(both, np.array([is_right, not is_right])) for both, is_right in zip(tables, are_right, strict=True)]
    return dict(zip(names, fit_choice(choices, DOUBT_DECAY), strict=True))


def fold_weights(cases):
    return [fit_ranking([case for case in cases if case.fold != fold]) for fold in range(FOLDS)]


def fit_and_report(method, cases, by_fold):
    """Doubt is fitted on answers to questions that the ranking had not seen, as they will be in use."""
    signals, quotes = [], []
    for case in cases:
        shortlist = case.shortlist.best(case.shortlist.scores(by_fold[case.fold]))
        shortlist, findings = in_order(shortlist, shortlist.scores(by_fold[case.fold]))
        quote = quote_from(findings)
        signals.append(doubt_signals(shortlist, findings, quote))
        quotes.append("".join(finding.passage.spoken for finding in quote))
    folds = np.array([case.fold for case in cases])
    is_right = np.array([holds(quote, case.row["facts"]) for case, quote in zip(cases, quotes, strict=True)])
    chance = np.zeros(len(cases))
    for fold in range(FOLDS):
        doubt = fit_doubt([signals[at] for at in np.flatnonzero(folds != fold)], is_right[folds != fold])
        for at in np.flatnonzero(folds == fold):
            chance[at] = 1 / (1 + np.exp(-sum(doubt[name] * value for name, value in signals[at].items())))

    is_early = [holds(quote, case.row["facts"], OPENING_CHARS) for case, quote in zip(cases, quotes, strict=True)]
    kinds = np.array([_kind(case.row) for case in cases])
    for kind in dict.fromkeys(kinds):
        marks = {"answered": is_early & (chance >= WORTH_SAYING), "sure": chance >= SURE}
        marks |= {"misled": (chance >= SURE) & ~is_right, "nothing": chance < WORTH_SAYING}
        shares = ", ".join(f"{name} {mark[kinds == kind].mean():.1%}" for name, mark in marks.items())
        print(f"by {method}, {sum(kinds == kind)} {kind}: {shares}")
    return {method: fit_ranking(cases), f"{method}_doubt": fit_doubt(signals, is_right)}


def _kind(row):
    asked = "follow-ups" if "follow_up" in row else "questions" if row["file"] else "questions without an answer"
    return f"{asked} on {row['pages']} pages"


def cases_of(all_rows, sites):
    files = sorted({row["file"] for row in all_rows if row["file"]})
    folds = [files.index(row["file"]) % FOLDS if row["file"] else at % FOLDS for at, row in enumerate(all_rows)]
    cases = []
    for row, fold in zip(all_rows, folds, strict=True):
        question, pages = parse_question(row["question"]), sites[row["pages"]]
        hits = pages.search(phrases(topic_of(question))[0])[:PAGES_AT_ONCE]
        if documents := [pages.documents[name] for name in ([row["file"]] if "follow_up" in row else hits)]:
            cases.append(Case(row, fold, documents, Shortlist.of(question, documents)))
    return cases


def follow_up(case, weights, model):
    """After the answer that voiced itself would have given."""
    first = case.shortlist.best(case.shortlist.scores(weights["words"])).read_by(model)
    said = first.best(first.scores(weights["model"])).candidates[0].passage
    question = parse_question(case.row["follow_up"]).following(first.question)
    return replace(case, shortlist=Shortlist.of(question, case.documents, said))


def read_by_model(cases, by_fold, model):
    best = (case.shortlist.best(case.shortlist.scores(by_fold[case.fold])) for case in cases)
    return [replace(case, shortlist=shortlist.read_by(model)) for case, shortlist in zip(cases, best, strict=True)]


def fit(real_pages, more_files, model):
    """The two sets of pages are searched apart, since one may answer what was meant to have no answer in the other."""
    sites = {"real": SavedPages(real_pages), "invented": SavedPages(OWN / "invented")}
    files = {"real": [*sorted(OWN.glob("*.jsonl")), *more_files], "invented": sorted(OWN.glob("invented/*.jsonl"))}
    cases = cases_of([row | {"pages": name} for name in sites for row in rows(*files[name])], sites)
    questions = [case for case in cases if "follow_up" not in case.row]
    by_fold = fold_weights(questions)
    read = read_by_model(questions, by_fold, model)
    first = {"words": fit_ranking(questions), "model": fit_ranking(read)}
    follow_ups = [follow_up(case, first, model) for case in cases if "follow_up" in case.row]

    by_fold = fold_weights(questions + follow_ups)
    weights = fit_and_report("words", questions + follow_ups, by_fold)
    read += read_by_model(follow_ups, by_fold, model)
    weights |= fit_and_report("model", read, fold_weights(read))
    rounded = {part: {name: round(value, 3) for name, value in named.items()} for part, named in weights.items()}
    WEIGHTS_FILE.write_text(json.dumps(rounded, indent=1) + "\n")


if __name__ == "__main__":
    fit(sys.argv[1], sys.argv[2:], Reranker(fetch_reranker()))
