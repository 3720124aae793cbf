"""Downloads files from the model hub. This alone goes around the gate."""

import logging
from pathlib import Path

from voiced.errors import VoicedError

logger = logging.getLogger(__name__)


def download(repository: str, patterns: list[str], revision: str | None = None) -> Path:
    """The folder that now holds the repository's files that match. It always asks the hub."""
    from huggingface_hub import snapshot_download

    logger.info("Downloading %s, once.", repository)
    try:
        return Path(snapshot_download(repository, revision=revision, allow_patterns=patterns))
    # The hub's client lets errors of many unrelated types through.
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:160]
        raise VoicedError(
            f"Cannot download {repository} ({cause}). Check the name and the network, or set HF_ENDPOINT to a mirror."
        ) from error
