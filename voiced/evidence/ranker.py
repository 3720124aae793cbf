"""The daemon's side of ranking. The work runs in a process of its own, which a stop kills and idleness ends."""

import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal, TypeVar, TypeVarTuple

import anyio

from voiced.config import Config
from voiced.errors import VoicedError
from voiced.evidence import jobs
from voiced.evidence.models import fetch_reranker, reranker_folder, wants_reranker
from voiced.evidence.passages import Passage
from voiced.evidence.question import Question, parse_question
from voiced.evidence.weighing import Evidence
from voiced.lexicon.homophones import respelled, term_spelling
from voiced.reading.document import Document
from voiced.resident import ResidentWorker

IDLE_S = 90  # long enough for a follow-up
_RETRY_S = 900

Lack = Literal["downloading", "missing", "broken", "small_board"]  # why there is no reranker
_Args = TypeVarTuple("_Args")
_Result = TypeVar("_Result")

logger = logging.getLogger(__name__)


class Ranker:
    def __init__(self, config: Config) -> None:
        self._is_wanted = wants_reranker(config)
        self._is_turned_off = config.search.rerank is False
        self._spelling = term_spelling(config.place, config.vocabulary)
        self._worker = ResidentWorker(IDLE_S)
        self._is_downloading = False
        self._is_broken = False
        self._lack: Lack | None = None
        self._has_told_lack = False

    def understand(self, text: str) -> Question:
        return parse_question(text, lambda words: respelled(words, self._spelling))

    async def weigh(self, question: Question, documents: list[Document], said: Passage | None = None) -> Evidence:
        return await self._run(jobs.find_evidence, question, documents, said)

    async def excerpt(self, question: str, document: Document, max_chars: int) -> str:
        if len(document.text) <= max_chars or not question:
            return document.text[:max_chars]
        return await self._run(jobs.find_excerpt, self.understand(question), document, max_chars)

    async def warm_up(self) -> None:
        """Loads the model while the pages are still on their way."""
        with suppress(VoicedError, anyio.BrokenWorkerProcess):
            await self._worker.run(jobs.load, self._model_folder())

    def take_lack(self) -> Lack | None:
        """Why passages were ranked without the model, the first time that they were."""
        if self._has_told_lack or not self._lack:
            return None
        self._has_told_lack = True
        return self._lack

    async def fetch_model(self) -> None:
        """Until it succeeds. Questions are answered meanwhile."""
        while self._is_wanted and not reranker_folder().exists():
            logger.info("Downloading the reranker (490 MB), once. Until then, lookups are less accurate.")
            downloader = ResidentWorker(IDLE_S)
            self._is_downloading = True
            try:
                await downloader.run(fetch_reranker)
                return
            except (VoicedError, anyio.BrokenWorkerProcess) as error:
                logger.warning("%s", str(error) or "The reranker's download crashed.")
            finally:
                self._is_downloading = False
                await downloader.aclose()
            await anyio.sleep(_RETRY_S)

    async def aclose(self) -> None:
        await self._worker.aclose()

    def _model_folder(self) -> Path | None:
        return reranker_folder() if self._is_wanted and not self._is_broken and reranker_folder().exists() else None

    def _cause_of_lack(self) -> Lack | None:
        if not self._is_wanted:
            return None if self._is_turned_off else "small_board"
        return "broken" if self._is_broken else "downloading" if self._is_downloading else "missing"

    async def _run(self, job: Callable[[Path | None, *_Args], _Result], *args: *_Args) -> _Result:
        if folder := self._model_folder():
            try:
                return await self._worker.run(job, folder, *args)
            except (jobs.RerankerError, anyio.BrokenWorkerProcess) as error:
                logger.warning("%s", str(error) or "The reranker crashed.")
                self._is_broken = True
        self._lack = self._cause_of_lack()
        try:
            return await self._worker.run(job, None, *args)
        except anyio.BrokenWorkerProcess as error:
            raise VoicedError("The process that ranks passages crashed. Is the machine short of memory?") from error
