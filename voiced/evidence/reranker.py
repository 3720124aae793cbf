"""The cross-encoder, which reads a question and a passage together and scores how well one answers the other."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from ctranslate2 import Encoder
from numpy.typing import NDArray
from tokenizers import Tokenizer

from voiced.workers import usable_cores

HEAD_FILE = "head.npy"  # the last layer, which CTranslate2 has no place for: its weights, then its bias
_MAX_TOKENS = 192
_MAX_THREADS = 4


class Reranker:
    def __init__(self, folder: Path) -> None:
        threads = min(usable_cores(), _MAX_THREADS)
        # Passages run side by side, one thread each: threads that wait for each other crawl on a busy machine.
        self._encoder = Encoder(str(folder), compute_type="int8", inter_threads=threads, intra_threads=1)
        self._pool = ThreadPoolExecutor(threads)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._head = np.load(folder / HEAD_FILE)
        self._latest_question = ""
        self._latest_rows: dict[str, NDArray[np.float64]] = {}

    def read(self, question: str, passages: list[str]) -> NDArray[np.float64]:
        """A row for each passage: its score, then the mean of the last layer's states. Blocks.

        The score is a logit, from about -10 for a passage on another subject to 10 for a plain answer.
        """
        # A lookup that reads further pages asks again about the passages of the first.
        known = self._latest_rows if question == self._latest_question else {}
        known |= self._run(question, list({passage for passage in passages if passage not in known}))
        self._latest_question = question
        self._latest_rows = {passage: known[passage] for passage in passages}
        return np.array([known[passage] for passage in passages])

    def _run(self, question: str, passages: list[str]) -> dict[str, NDArray[np.float64]]:
        tokens = {passage: self._tokenizer.encode(question, passage).ids for passage in passages}
        longest_first = sorted(passages, key=lambda passage: -len(tokens[passage]))
        return dict(
            zip(longest_first, self._pool.map(self._row, [tokens[passage] for passage in longest_first]), strict=True)
        )

    def _row(self, tokens: list[int]) -> NDArray[np.float64]:
        output = self._encoder.forward_batch([tokens])
        score = np.array(output.pooler_output)[0] @ self._head[:-1] + self._head[-1]
        return np.append(score, np.array(output.last_hidden_state)[0].mean(axis=0)).astype(np.float64)
