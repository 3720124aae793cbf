"""Downloads files from the model hub, and resumes a broken download. This alone goes around the gate.

The client's `hf_hub_download` begins a file afresh in each process. A stop or a short command ends the process that
downloads, so on a slow line a large model would never arrive.
"""

import hashlib
import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies

import filelock

from voiced import paths
from voiced.errors import VoicedError
from voiced.networks import is_local
from voiced.tuning import turn_off_telemetry

_SHA256_CHARS = 64
_SILENCE_S = 30

logger = logging.getLogger(__name__)


def download(repository: str, files: list[str], revision: str | None = None) -> Path:
    """The folder that now holds those of the files that the repository has."""
    folder = paths.model_folder() / "downloads" / repository.replace("/", "--")
    if all(_is_of(revision, folder / name) for name in files):
        return folder
    logger.info("Downloading %s, once.", repository)
    try:
        turn_off_telemetry()
        _keep_own_mirror_off_the_proxy()
        folder.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(folder / ".lock"):
            for name in files:
                if not _is_of(revision, folder / name):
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


def _keep_own_mirror_off_the_proxy() -> None:
    """The hub's client takes its proxy from the environment."""
    host = urlsplit(os.environ.get("HF_ENDPOINT", "")).hostname
    bypassed = getproxies().get("no", "").split(",")
    if host and is_local(host) and host not in bypassed:
        os.environ["no_proxy"] = ",".join(filter(None, [*bypassed, host]))


def _is_of(revision: str | None, file: Path) -> bool:
    """Without a revision, any copy will do."""
    return file.exists() and (revision is None or (_stamp(file).exists() and _stamp(file).read_text() == revision))


def _stamp(file: Path) -> Path:
    return file.with_name(f".{file.name}.revision")


def _fetch(repository: str, name: str, revision: str | None, target: Path) -> None:
    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_url

    try:
        facts = get_hf_file_metadata(hf_hub_url(repository, name, revision=revision))
    except errors.HfHubHTTPError as error:
        # Mirrors leave out the header that tells a missing file from a missing repository.
        if error.response.status_code == 404 and not isinstance(error, errors.RepositoryNotFoundError):
            target.unlink(missing_ok=True)
            return
        raise
    # A large file's tag is its SHA-256. Revisions often share their large files.
    if not (target.exists() and _sha256(target) == facts.etag):
        target.parent.mkdir(parents=True, exist_ok=True)
        # The tag in its name keeps the start of one version from meeting the end of another.
        part = target.with_name(f"{target.name}.{hashlib.sha256(str(facts.etag).encode()).hexdigest()[:12]}.part")
        _complete(part, facts.location, facts.size, name)
        if len(facts.etag or "") == _SHA256_CHARS and _sha256(part) != facts.etag:
            part.unlink()
            raise ValueError(f"{name} arrived damaged")
        part.rename(target)
    _stamp(target).write_text(revision or "")


def _complete(part: Path, url: str, size: int | None, name: str) -> None:
    """Goes on after a broken connection for as long as each try brings something."""
    import httpx2
    from huggingface_hub import get_session
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    progress = Progress(console=console, disable=not console.is_terminal, redirect_stdout=False)
    with part.open("ab") as file, progress:
        bar = progress.add_task(name, total=size)
        while (start := file.tell()) != size:
            headers = {"Accept-Encoding": "identity", **({"Range": f"bytes={start}-"} if start else {})}
            try:
                with get_session().stream("GET", url, headers=headers, timeout=_SILENCE_S) as response:
                    response.raise_for_status()
                    if response.status_code != 206:
                        file.seek(file.truncate(0))
                    for piece in response.iter_bytes():
                        file.write(piece)
                        progress.update(bar, completed=file.tell())
            except httpx2.TransportError:
                if file.tell() <= start:
                    raise
            else:
                if size not in (None, file.tell()):
                    raise ValueError(f"{name} arrived incomplete")
                return


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
