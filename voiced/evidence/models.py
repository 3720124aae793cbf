"""Finds the reranker, and downloads and converts it the first time. models/README.md describes it."""

import os
import shutil
from pathlib import Path

from voiced import hub, paths
from voiced.config import Config
from voiced.errors import VoicedError

RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
_REVISION = "1427fd652930e4ba29e8149678df786c240d8825"
_FILES = ["config.json", "tokenizer.json", "model.safetensors"]
_LEAST_MEMORY = 1.5e9  # bytes; converting it takes half of that


def reranker_folder() -> Path:
    return paths.model_folder() / "ranking" / "reranker"


def wants_reranker(config: Config) -> bool:
    if config.search.rerank is not None:
        return config.search.rerank
    return config.profile != "pi" and os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") >= _LEAST_MEMORY


def fetch_reranker() -> Path:
    """Blocks. A cached model contacts nobody."""
    if (target := reranker_folder()).exists():
        return target
    from safetensors import SafetensorError

    from voiced.evidence.convert import convert

    source = hub.download(RERANKER, _FILES, _REVISION)
    try:
        with hub.installing(target) as draft:
            convert(source, draft)
    except (OSError, KeyError, ValueError, SafetensorError) as error:
        raise VoicedError(
            f"Cannot make the reranker of {source} ({error!r}). Delete that folder, and make {target.parent} writable."
        ) from error
    # It is ten times the size of what was made of it.
    shutil.rmtree(source, ignore_errors=True)
    return target
