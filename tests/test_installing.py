"""What set-up installs, and from where. Stand-ins take the place of the system's programs and of the hub."""

import hashlib
import os
import shutil
import subprocess
import sys
from http.server import BaseHTTPRequestHandler

import pytest

from tests.stage import ROOT
from tests.world import World
from voiced.cli.setup import service


@pytest.mark.parametrize(
    ("servers", "package"),
    [
        (["pulseaudio"], "libasound2-plugins"),
        (["pipewire-pulse"], "pipewire-alsa"),
        (["pulseaudio", "pipewire-pulse"], "libasound2-plugins"),
        ([], None),
    ],
)
def test_a_sound_server_gets_its_alsa_plugin(tmp_path, servers, package):
    programs = {"uname": "echo Linux", "id": "echo 0", "ldconfig": "echo libportaudio.so.2 libespeak-ng.so.1"}
    for name, script in (programs | dict.fromkeys(["find", "apt-get", "python3", *servers], "")).items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    for name in ("sh", "grep"):
        (tmp_path / name).symlink_to(shutil.which(name))
    printed = subprocess.check_output([tmp_path / "sh", ROOT / "scripts/system-packages.sh"], env={"PATH": tmp_path})
    assert printed.decode() == (f"Installing system packages: {package}\n" if package else "")


def test_every_package_is_installed_by_its_hash():
    plan = subprocess.check_output(["make", "--dry-run", "--always-make", "run", "lint"], cwd=ROOT, text=True)
    installs = [line for line in plan.splitlines() if "pip install" in line]
    (unchecked,) = (line for line in installs if "--require-hashes" not in line)
    assert unchecked.endswith("--no-deps --editable .")


def test_the_service_finds_the_programs_that_the_shell_does(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", "/opt/my node/bin:.:/usr/bin")
    assert f'\nEnvironment="PATH=/opt/my node/bin:/usr/bin:{tmp_path}/.local/bin"\n' in service.unit_text(None)


class RevisedHub(BaseHTTPRequestHandler):
    """same.bin is the same in all revisions, and the other file holds its revision's name."""

    def log_message(self, *args):
        pass

    def do_HEAD(self):
        *_, revision, name = self.path.split("/")
        content = b"same" if name == "same.bin" else revision.encode()
        self.send_response(200)
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        if self.command == "GET":
            self.server.requests.append(f"{revision}/{name}")
            self.wfile.write(content)

    do_GET = do_HEAD  # noqa: N815


DOWNLOADS = """
from voiced import hub
for revision in ("one", "one", "two"):
    print((hub.download("some/model", ["same.bin", "other.bin"], revision) / "other.bin").read_text())
"""


def test_a_download_follows_the_revision_and_a_mirror_on_loopback_gets_no_proxy(world, tmp_path):
    world.RequestHandlerClass = RevisedHub
    env = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    env |= {"HF_ENDPOINT": world.url, "XDG_CACHE_HOME": str(tmp_path)}
    with World().running() as proxy:
        env |= {"HTTP_PROXY": proxy.url}
        printed = subprocess.check_output([sys.executable, "-c", DOWNLOADS], env=env, text=True)
    assert (printed.split(), proxy.connections) == (["one", "one", "two"], 0)
    assert world.requests == ["one/same.bin", "one/other.bin", "two/other.bin"]
