"""voiced service: the systemd user unit."""

import os
import re
import subprocess
import sys
from pathlib import Path

import platformdirs

from voiced import environment, paths
from voiced.config import Config
from voiced.config_file import load_config
from voiced.errors import VoicedError

UNIT = "voiced.service"
_CARRIED = ("HF_ENDPOINT", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
# The daemon and the commands must agree on where the socket and the models are.
_FOLDERS = ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME")


def unit_file() -> Path:
    return platformdirs.user_config_path("systemd") / "user" / UNIT


def unit_text(config_file: Path | None) -> str:
    # -P keeps a folder named voiced in the home folder from being taken for the package.
    command = [
        sys.executable,
        "-P",
        "-m",
        "voiced",
        "run",
        *(["--config", str(config_file.resolve())] if config_file else []),
    ]
    folders = "".join(
        f"\nEnvironment={_quoted(f'{name}={os.environ[name]}')}" for name in _FOLDERS if os.environ.get(name)
    )
    programs = dict.fromkeys(filter(os.path.isabs, [*os.get_exec_path(), str(Path.home() / ".local" / "bin")]))
    values = {
        "ExecStart": " ".join([_quoted(command[0]), *(_quoted(word).replace("$", "$$") for word in command[1:])]),
        "Environment": _quoted(f"PATH={os.pathsep.join(programs)}"),
        "EnvironmentFile": f"-{str(paths.environment_file()).replace('%', '%%')}{folders}",
    }
    return re.sub(rf"(?m)^({'|'.join(values)})=.*", lambda line: f"{line[1]}={values[line[1]]}", paths.template(UNIT))


def install(config_file: Path | None, *, linger: bool | None) -> None:
    from voiced.lifecycle import fetch_all

    # A bad config or a failed download is better seen here than in the journal.
    config = fetch_all(load_config(config_file))
    environment.store(_variables(config))
    unit_file().parent.mkdir(parents=True, exist_ok=True)
    unit_file().write_text(unit_text(config_file), "utf-8")
    print(f"Wrote {unit_file()}. Keys, proxy and mirror are in {paths.environment_file()}.")
    # Without a desktop, the service would end with this login.
    if not os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"} if linger is None else linger:
        try:
            _run("loginctl", "enable-linger")
            print("It will start at boot, without a login.")
        except VoicedError:
            print("To start at boot, without a login, run: sudo loginctl enable-linger $USER")
    for arguments in (["daemon-reload"], ["enable", UNIT], ["restart", UNIT]):
        _run("systemctl", "--user", *arguments)
    print("voiced is running. `voiced service logs` shows what it does.")


def uninstall() -> None:
    if not unit_file().exists():
        raise VoicedError(f"There is no {unit_file()}, so there is nothing to uninstall.")
    _run("systemctl", "--user", "disable", "--now", UNIT)
    unit_file().unlink()
    _run("systemctl", "--user", "daemon-reload")
    print("Removed. The config, keys and log stay. Lingering stays too; `loginctl disable-linger` ends it.")


def status() -> int:
    return _call(["systemctl", "--user", "status", "--no-pager", UNIT]).returncode


def logs(*, follow: bool) -> int:
    return _call(
        ["journalctl", "--user-unit", UNIT, "--no-pager", "--lines", "200", *(["--follow"] if follow else [])]
    ).returncode


def _variables(config: Config) -> dict[str, str]:
    """Those of this shell that the daemon needs, since a service inherits none."""
    names = [*_CARRIED, *map(str.lower, _CARRIED[1:]), *config.secret_variables]
    return {name: os.environ[name].strip() for name in names if os.environ.get(name)}


def _quoted(word: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", word).replace("%", "%%") + '"'


def _run(*command: str) -> None:
    if (result := _call(list(command), capture=True)).returncode:
        cause = " ".join(result.stderr.split())
        remedy = "Log in as this user, not through su or sudo" if "bus" in cause else "See `voiced service logs`"
        raise VoicedError(f"`{' '.join(command)}` failed: {cause.rstrip('.')}. {remedy}.")


def _call(command: list[str], *, capture: bool = False) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(command, capture_output=capture, text=True, errors="replace")
    except FileNotFoundError as error:
        raise VoicedError(f"This system has no {command[0]}. Start `voiced run` by other means.") from error
