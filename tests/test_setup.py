"""voiced init, doctor, models and service."""

import hashlib
import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.sound_server import SoundServer
from tests.stage import REAL_TIME, VOICED, expect_heard, sound, voiced, write_config
from tests.world import calls, says
from voiced import environment, paths
from voiced.audio.samples import silence
from voiced.cli.setup import service
from voiced.cli.setup.template import config_text
from voiced.config import Config
from voiced.config_file import load_config
from voiced.errors import VoicedError


def loaded(tmp_path, chosen):
    (path := tmp_path / "c.yaml").write_text(config_text(chosen), "utf-8")
    return load_config(path)


def test_a_config_with_nothing_chosen_is_the_default_and_keeps_the_comments(tmp_path):
    assert loaded(tmp_path, {}) == Config()
    assert "# the longest silence in a reply" in config_text({})


@given(st.text("广州: #'\"\\[*&a", min_size=1, max_size=9).filter(lambda text: text == text.strip()))
def test_an_answer_stays_text(tmp_path_factory, place):
    assert loaded(tmp_path_factory.mktemp("init"), {"place": place}).place == place


def test_init_by_flags_never_loses_a_config():
    flags = ["--profile", "pi", "--place", "广州", "--site", "rsj.example.gov.cn", "--allow", "any", "--search", "none"]
    assert voiced("init", *flags).returncode == 0
    config, first = load_config(None), paths.config_file().read_bytes()
    assert (config.search.sources, config.search.provider, config.sites[0].host) == (
        ["https://rsj.example.gov.cn"],
        None,
        "*",
    )
    assert (config.sites[0].level, config.budget.max_parallel_calls) == ("S2", 2)
    assert "--force" in voiced("init").stderr
    assert "both base_url and model" in voiced("init", "--force", "--model", "m").stderr
    assert voiced("init", "--force").returncode == 0
    assert [path.read_bytes() for path in paths.config_file().parent.glob("config.yaml.*")] == [first]


@REAL_TIME
def test_init_asks_finds_ollama_and_lets_the_user_try(world):
    world.answers("/api/tags", {"models": [{"name": "small"}, {"name": "large"}]})
    world.script.append(says("五个工作日。"))
    answers = [
        "1",
        "",
        "",
        "",
        "２",
        "广州",
        "not an address",
        world.url,
        "bocha",
        "secret-key",
        "1",
        "y",
        "居住证怎么办理",
    ]
    pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
    with SoundServer() as server:
        server.start()
        with subprocess.Popen(
            [*VOICED, "init", "--ask"], env={**os.environ, "OLLAMA_HOST": world.url}, encoding="utf-8", **pipes
        ) as init:
            print(*answers, sep="\n", file=init.stdin)
            init.stdin.close()
            assert any("Listening for" in line for line in init.stdout)
            for _ in range(4):
                if not world.chats:
                    server.say(np.concatenate([silence(1), sound("zh_dont_look"), silence(1)]))
            rest = init.stdout.read()
    expect_heard("stop   " in rest, rest)
    assert (init.returncode, "五个工作日。" in rest) == (0, True)
    config = load_config(None)
    assert (config.llm.model, config.llm.server, config.search.sources) == ("large", "ollama", [world.url])
    assert ("secret-key" in paths.environment_file().read_text(), "secret-key" in paths.config_file().read_text()) == (
        True,
        False,
    )
    assert paths.environment_file().stat().st_mode & 0o077 == 0


def doctor(*options):
    result = voiced("doctor", "--json", *options)
    return result.returncode, {
        line["check"]: f"{line['outcome']}: {line['detail']}" for line in map(json.loads, result.stdout.splitlines())
    }


@REAL_TIME
def test_the_doctor_in_a_working_room(world):
    write_config(world)
    world.script.append(calls(("ping", {})))
    world.finds(("/guide", "居住证办理指南"))
    with SoundServer(echo=True) as server:
        server.start()
        _, found = doctor()
    expect_heard("kept out" in found["echo"], found["echo"])
    assert "pure silence" in found.pop("level"), "a virtual room has no noise"
    assert all(outcome.startswith("ok") for outcome in found.values()), found
    assert [message["role"] for message in world.chats[-1]] == ["system", "user", "assistant", "tool"]


def test_the_doctor_gives_a_remedy_for_each_failure(world):
    speech = {"engine": "server", "base_url": world.url, "model": "m"}
    write_config(
        world, stt={"model": "large-v3", "base_url": world.url}, voice=speech, audio={"input": "gone", "output": "gone"}
    )
    world.answers("/search", {}, 403)
    code, found = doctor()
    remedies = {
        "voice": "voice settings",
        "models": "voiced models fetch",
        "model server": "Choose a model",
        "search": "search.formats",
        "transcript server": "stt.base_url",
    }
    assert [name for name, remedy in remedies.items() if remedy not in found[name]] == []
    assert (code, found["microphone"][:6], found["speaker"][:6], found["echo"][:7]) == (
        1,
        "failed",
        "failed",
        "skipped",
    )


class FlakyHub(BaseHTTPRequestHandler):
    """Sends half of the file, and is then down until `is_mended`."""

    content = bytes(range(256)) * 100_000

    def log_message(self, *args):
        pass

    def do_HEAD(self):
        self.send_response(200 if self.path.endswith("model.bin") else 404)
        for name, value in {
            "ETag": self.server.digest,
            "X-Repo-Commit": "0" * 40,
            "Content-Length": len(self.content),
        }.items():
            self.send_header(name, str(value))
        self.end_headers()

    def do_GET(self):
        if not self.path.endswith("model.bin"):
            return self.send_error(404)
        start = int(self.headers.get("Range", "=0-").partition("=")[2].partition("-")[0])
        self.server.starts.append(start)
        if start and not self.server.is_mended:
            return self.send_error(403)
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(self.content) - start))
        self.end_headers()
        return self.wfile.write(self.content[start : None if self.server.is_mended else len(self.content) // 2])


def test_a_broken_download_is_taken_up_checked_listed_and_removed(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with ThreadingHTTPServer(("127.0.0.1", 0), FlakyHub) as server:
        server.starts, server.is_mended, server.digest = [], False, hashlib.sha256(FlakyHub.content).hexdigest()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        env = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}

        def fetch():
            return voiced(
                "models", "fetch", "some/model", env={**env, "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
            )

        assert "goes on from here" in fetch().stderr
        assert json.loads(voiced("models", "--json").stdout)["unfinished"]
        server.starts, server.is_mended = [], True
        assert fetch().returncode == 0
        assert (len(server.starts), server.starts[0] > 0) == (1, True)
        assert (paths.model_folder() / "zh" / "some--model" / "model.bin").read_bytes() == FlakyHub.content
        assert voiced("models", "remove", "some--model").stdout.count("Removed") == 2
        server.digest = "f" * 64
        assert "damaged" in fetch().stderr
        server.shutdown()


def test_service_install_and_uninstall(world, tmp_path):
    write_config(world)
    # Stand-ins that note their arguments: a test must not touch the user's own systemd.
    for name in ("systemctl", "loginctl", "journalctl"):
        (tmp_path / name).write_text(f'#!/bin/sh\necho {name} "$@" >> {tmp_path}/ran\n')
        (tmp_path / name).chmod(0o755)
    paths.environment_file().write_text("# mine\r\nMY_KEY=kept\r\n", "utf-8-sig")
    env = {
        **os.environ,
        "PATH": f"{tmp_path}:{os.environ['PATH']}",
        "OPENAI_API_KEY": "sk-$a b",
        "HF_ENDPOINT": world.url,
    }
    for arguments in (["install", "--linger"], ["status"], ["logs"]):
        assert voiced("service", *arguments, env=env).returncode == 0
    stored = paths.environment_file().read_text("utf-8-sig")
    assert all(line in stored for line in ("MY_KEY=kept", "OPENAI_API_KEY='sk-$a b'", f"HF_ENDPOINT='{world.url}'"))
    assert "sk-" not in service.unit_file().read_text()
    assert voiced("service", "uninstall", env=env).returncode == 0
    ran = (tmp_path / "ran").read_text()
    assert all(command in ran for command in ("enable-linger", "--user enable voiced", "--user-unit", "disable --now"))
    assert not service.unit_file().exists()


def test_systemd_accepts_the_unit_with_awkward_paths(tmp_path):
    (unit := tmp_path / service.UNIT).write_text(service.unit_text(tmp_path / '我的 100% "$HOME".yaml'), "utf-8")
    command = ["systemd-analyze", "--user", "verify", unit]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, service.UNIT in result.stderr) == (0, False), result.stderr
    parsed = subprocess.run(command, capture_output=True, text=True, env={**os.environ, "SYSTEMD_LOG_LEVEL": "debug"})
    assert '100% \\"\\$\\$HOME\\".yaml' in parsed.stdout


def test_a_key_that_the_file_could_not_hold_is_refused():
    with pytest.raises(VoicedError, match="holds a quote"):
        environment.store({"MY_KEY": "a\nLD_PRELOAD=b"})
