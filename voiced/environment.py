"""The file of keys, proxy and mirror. The service and the commands both read it."""

import os
import re
from collections.abc import Mapping

from voiced import paths
from voiced.errors import VoicedError


def load() -> None:
    """What is already set wins."""
    if not paths.environment_file().exists():
        return
    from dotenv import load_dotenv

    try:
        load_dotenv(paths.environment_file(), interpolate=False, encoding="utf-8-sig")
    except (OSError, ValueError) as error:
        raise VoicedError(
            f"Cannot read {paths.environment_file()}: {error}. Save it as UTF-8 lines of NAME=value."
        ) from error


def store(values: Mapping[str, str]) -> None:
    """Other lines stay as they are."""
    from dotenv import set_key

    path = paths.environment_file()
    # systemd and dotenv agree on single quotes, but not on what is escaped within them.
    if odd := [name for name, value in values.items() if re.search(r"['\\\n\r]", value)]:
        raise VoicedError(f"{odd[0]} holds a quote, a backslash or a line break. Put it in {path} yourself.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o600)
    for name, value in values.items():
        set_key(path, name, value)
        os.environ[name] = value
    path.chmod(0o600)
