"""Downloads files from the model hub, and resumes a broken download. This alone goes around the gate."""

import hashlib
import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from voiced import paths
from voiced.errors import VoicedError

_SHA256_CHARS = 64

logger = logging.getLogger(__name__)


def download(repository: str, files: list[str], revision: str | None = None) -> Path:
    """The folder that now holds those of the files that the repository has."""
    folder = paths.model_folder() / "downloads" / repository.replace("/", "--")
    if all((folder / name).exists() for name in files):
        return folder
    logger.info("Downloading %s, once.", repository)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(folder / ".lock"):
            for name in files:
                if not (folder / name).exists():
                    _fetch(repository, name, revision, folder / name)
        if not any((folder / name).exists() for name in files):
            raise FileNotFoundError(f"the hub has no {files[0]} there")
    # The hub's client lets errors of many unrelated types through.
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:160]
        raise VoicedError(
            f"Cannot download {repository} ({cause}). Check the name and the network, or set HF_ENDPOINT to a mirror."
            " The next try goes on from here."
        ) from error
    return folder


@contextmanager
def installing(target: Path) -> Iterator[Path]:
    """Gives an empty folder to fill. `target` then appears whole, or not at all."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as scratch:
        (draft := Path(scratch, target.name)).mkdir()
        yield draft
        try:
            draft.rename(target)
        except OSError:
            # Another process may have installed it meanwhile.
            if not target.exists():
                raise


def _fetch(repository: str, name: str, revision: str | None, target: Path) -> None:
    # The client's own cache begins a file afresh in each process.
    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_url
    from huggingface_hub.file_download import http_get

    try:
        facts = get_hf_file_metadata(hf_hub_url(repository, name, revision=revision))
    except errors.HfHubHTTPError as error:
        # Mirrors leave out the header that tells a missing file from a missing repository.
        if error.response.status_code == 404 and not isinstance(error, errors.RepositoryNotFoundError):
            return
        raise
    target.parent.mkdir(parents=True, exist_ok=True)
    # The tag in its name keeps the start of one version from meeting the end of another.
    part = target.with_name(f"{target.name}.{hashlib.sha256(str(facts.etag).encode()).hexdigest()[:12]}.part")
    with part.open("ab") as file:
        http_get(facts.location, file, resume_size=file.tell(), expected_size=facts.size, displayed_filename=name)
    with part.open("rb") as file:
        is_damaged = (
            len(facts.etag or "") == _SHA256_CHARS and hashlib.file_digest(file, "sha256").hexdigest() != facts.etag
        )
    if is_damaged:
        part.unlink()
        raise ValueError(f"{name} arrived damaged")
    part.rename(target)
