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
_BATCH = 2


class Reranker:
    def __init__(self, folder: Path) -> None:
        threads = min(usable_cores(), _MAX_THREADS)
        # Batches run side by side, one thread each: threads that wait for each other crawl on a busy machine.
        self._encoder = Encoder(str(folder), compute_type="int8", inter_threads=threads, intra_threads=1)
        self._pool = ThreadPoolExecutor(threads)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._head = np.load(folder / HEAD_FILE)
        self._latest_question = ""
        self._latest_scores: dict[str, float] = {}

    def scores(self, question: str, passages: list[str]) -> NDArray[np.float64]:
        """Logits, from about -10 for a passage on another subject to 10 for a plain answer. Blocks."""
        # A lookup that reads further pages asks again about the passages of the first.
        known = self._latest_scores if question == self._latest_question else {}
        unknown = list(dict.fromkeys(passage for passage in passages if passage not in known))
        known |= zip(unknown, self._run(question, unknown), strict=True)
        self._latest_question, self._latest_scores = question, {passage: known[passage] for passage in passages}
        return np.array([known[passage] for passage in passages])

    def _run(self, question: str, passages: list[str]) -> NDArray[np.float64]:
        pairs = [self._tokenizer.encode(question, passage).ids for passage in passages]
        longest_first = sorted(range(len(pairs)), key=lambda at: -len(pairs[at]))
        batches = [longest_first[at : at + _BATCH] for at in range(0, len(pairs), _BATCH)]
        outputs = self._pool.map(self._encoder.forward_batch, ([pairs[at] for at in batch] for batch in batches))
        scores = np.zeros(len(pairs))
        for batch, output in zip(batches, outputs, strict=True):
            scores[batch] = np.array(output.pooler_output) @ self._head[:-1] + self._head[-1]
        return scores
