"""Kokoro and Piper, with their real models. Piper is the quicker, so it stands for both where either will do."""

import json
import os
import shutil
from contextlib import closing
from types import SimpleNamespace

import anyio
import numpy as np
import psutil
import pytest

from tests.stage import REAL_TIME, expect_heard, live, sound, voiced
from tests.test_voices import configured, played, speaking, until
from voiced import hub, paths
from voiced.audio.playback import Player
from voiced.audio.samples import RATE_HZ, level_db
from voiced.brake import Brake
from voiced.config import Config
from voiced.config_file import parse_config
from voiced.errors import VoicedError
from voiced.events import Cleared, Onset
from voiced.speech import auto, models
from voiced.speech.auto import decide
from voiced.speech.models import download_voice, install_voice
from voiced.speech.neural import process
from voiced.speech.neural.kokoro.model import FRAME_SAMPLES, MAX_SYMBOLS, Front, Kokoro
from voiced.speech.neural.session import Session
from voiced.speech.voice import Voice

pytestmark = pytest.mark.anyio

KOKORO = configured(engine="kokoro")


def synthesisers():
    commands = {child: child.as_dict(["cmdline"])["cmdline"] or [] for child in psutil.Process().children()}
    return [child for child, command in commands.items() if "voiced.speech.neural.synthesiser" in command]


@pytest.fixture(scope="module")
def kokoro_folder():
    return install_voice(KOKORO)


@pytest.fixture(scope="module")
def piper_config():
    return configured("en", engine="piper", name=str(install_voice(configured("en", engine="piper"))))


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty one, for this process and those that it starts."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "voiced"


@pytest.fixture
async def piper(piper_config, cache):
    with closing(Voice(Player(brake := Brake()), piper_config)) as voice:
        await voice.prepare(["Stopped."])
        yield voice, brake
    await until(lambda: not synthesisers())


@pytest.fixture
def costs(kokoro_folder, cache, monkeypatch):
    """Installs Kokoro as if it had been timed at this cost, on two cores."""
    monkeypatch.setattr(auto, "thread_count", lambda: 2)
    copy = paths.model_folder() / "voices" / kokoro_folder.name

    def install(cost):
        shutil.copytree(kokoro_folder, copy, copy_function=os.symlink, ignore=shutil.ignore_patterns("cost.txt"))
        (copy / "cost.txt").write_text(str(cost))

    return install


def test_say_writes_a_mandarin_voice_that_the_recogniser_understands(kokoro_folder, tmp_path):
    (config := tmp_path / "config.yaml").write_text("voice: {engine: kokoro}")
    result = voiced("say", "请带上身份证。", "--output", file := tmp_path / "out.wav", "--config", config, "--json")
    assert json.loads(result.stdout)["engine"] == "kokoro", result.stderr
    assert "身份证" in voiced("transcribe", file).stdout


def test_windows_join_into_the_sound_of_the_whole_and_no_silence_is_made(kokoro_folder):
    front = Front(Session(kokoro_folder / "front.onnx"), kokoro_folder)
    generator = Session(kokoro_folder / "generator.onnx")
    frames = front.frames(*front.passages("可以办理。"), speed=1)
    pieces = list(Kokoro(front, generator).sound_of(frames))
    whole = generator.run(None, frames.generator_inputs(0, len(frames.loudness)))[0].reshape(-1, FRAME_SAMPLES)
    speech = whole[frames.spoken].ravel()
    assert len(pieces) > 2
    assert level_db(np.concatenate(pieces) - speech) < level_db(speech) - 12
    assert level_db(speech) == pytest.approx(-20, abs=4)
    assert len(frames.spoken) < 0.7 * len(whole)
    assert np.abs(np.delete(whole, frames.spoken, axis=0)).max() < 0.005


def test_kokoro_gets_a_long_sentence_in_whole_passages_each_with_its_style(tmp_path):
    (tmp_path / "tokenizer.json").write_text(json.dumps({"model": {"vocab": {s: n for n, s in enumerate("$xau↓, ")}}}))
    np.arange(510, dtype="<f4").repeat(256).tofile(tmp_path / "voice.bin")
    runs = []
    front = Front(SimpleNamespace(run=lambda _, inputs: runs.append(inputs) or [np.zeros(1)] * 3), tmp_path)
    for passage in front.passages("好§，" * 50):
        front.frames(passage, 1.5)
    ids = [run["input_ids"][0].tolist() for run in runs]
    assert (len(runs), sum(passage.count(4) for passage in ids)) == (2, 50)
    for run, passage in zip(runs, ids, strict=True):
        assert (passage[:2], passage[-2:], run["speed"].tolist()) == ([0, 1], [5, 0], [1.5])
        assert run["style"].tolist() == [[len(passage) - 3] * 256]
        assert len(passage) <= MAX_SYMBOLS + 2


async def test_an_answer_begins_before_it_is_made_and_a_prompt_goes_ahead_of_it(costs, monkeypatch):
    monkeypatch.setattr(process, "PROMPT_PATIENCE_S", 60)
    costs(0.5)
    with closing(Voice(Player(brake := Brake()), Config())) as voice:
        await voice.prepare([])
        text = "灵活就业人员可以凭本人身份证在户籍所在地或者就业地参加职工基本养老保险和职工基本医疗保险。"
        async with speaking(voice, brake, text, is_prompt=False) as speech:
            await until(lambda: voice.player.pull().any())
            await voice.samples("好。", is_prompt=True)
            for _ in range(2000):
                voice.player.pull()
            assert 0 < len(speech.spoken) < len(text) / 2
            brake.stop()
        assert voice.engine == "kokoro"


@pytest.mark.parametrize(
    ("settings", "cost", "engine", "reason"),
    [
        ({}, None, "kokoro", "yet to be timed"),
        ({}, 0.6, "kokoro", "30% of 2"),
        ({}, 3, "system", "150% of 2"),
        ({"profile": "pi"}, 0.6, "system", "profile: pi"),
        ({"voice": {"name": "gmw/en-gb"}}, 0.6, "system", "voice.name"),
        ({"voice": {"name": "zm_yunxi"}}, None, "kokoro", "yet to be timed"),
        ({"voice": {"engine": "system"}}, 0.6, "system", "config names it"),
        ({"voice": {"engine": "kokoro"}, "profile": "pi"}, 3, "kokoro", "config names it"),
    ],
)
def test_auto_takes_kokoro_where_it_keeps_up(costs, settings, cost, engine, reason):
    if cost:
        costs(cost)
    decision = decide(parse_config(settings, "test"))
    assert (decision.engine, reason in decision.reason) == (engine, True), decision.reason


async def test_the_system_voice_speaks_when_kokoro_cannot_be_downloaded(cache, world, monkeypatch, caplog):
    monkeypatch.setenv("HF_ENDPOINT", world.url)
    await (voice := Voice(None, Config())).prepare(["已停止。"])
    assert world.requests == []
    assert not await voice.prepare_neural()
    assert (voice.engine, "HF_ENDPOINT" in caplog.text) == ("system", True)
    assert level_db(await voice.samples("已停止。还能说话。")) > -40


@REAL_TIME
async def test_the_model_loads_while_the_question_is_heard_and_leaves_the_cores_at_a_hold(world, piper_config):
    world.script.append(world.fetches("/slow"))
    async with live(world, voice=piper_config.voice.model_dump(), language="en") as stage:
        await stage.voice.prepare_neural()
        stage.voice.close()
        await until(lambda: not synthesisers())
        wakes = []
        stage.voice.wake = lambda wake=stage.voice.wake: wakes.append(list(stage.tasks.live)) or wake()
        stage.microphone.say(sound("en_question"))
        await stage.speaker.until(lambda: stage.microphone.is_over and stage.daemon.audio.listener.is_idle)
        expect_heard(wakes and wakes[0] == [] and stage.tasks.live, wakes)
        (synthesiser,) = synthesisers()
        stage.core.turn.send(Onset(100))
        await until(lambda: synthesiser.status() == psutil.STATUS_STOPPED)
        stage.core.turn.send(Cleared())
        await until(lambda: synthesiser.status() != psutil.STATUS_STOPPED)
    await until(lambda: not synthesisers())


async def test_fixed_phrases_need_no_model_once_they_are_made(piper, piper_config):
    voice, _ = piper
    stand_in = await voice.samples("Stopped.", is_prompt=True)
    assert await voice.prepare_neural()
    own = await voice.samples("Stopped.", is_prompt=True)
    voice.close()
    await until(lambda: not synthesisers())
    await (later := Voice(None, piper_config)).prepare(["Stopped."])
    assert await later.prepare_neural()
    assert np.array_equal(await later.samples("Stopped."), own)
    assert (np.array_equal(own, stand_in), synthesisers()) == (False, [])


async def test_a_model_outlives_a_stop_and_comes_back_after_a_crash_or_a_rest(piper, monkeypatch, caplog):
    voice, brake = piper
    await voice.samples("Yes.")
    (first,) = synthesisers()
    busy = first.cpu_times().user + 0.05
    async with speaking(voice, brake, "and on " * 11, is_prompt=False) as speech:
        await until(lambda: first.cpu_times().user > busy)
        brake.stop()
    assert speech.spoken == ""
    assert len(await voice.samples("Yes.")) < 1.5 * RATE_HZ
    assert (synthesisers(), caplog.text) == ([first], "")

    first.kill()
    await until(lambda: not first.is_running())
    monkeypatch.setattr(process, "IDLE_S", 0.01)
    assert level_db(await voice.samples("Back.")) > -40
    assert voice.engine == "piper"
    await until(lambda: not synthesisers())


async def test_an_early_answer_is_made_but_not_played_until_its_cue(piper):
    voice, brake = piper
    text = "You can apply online, and it is free of charge."
    async with speaking(voice, brake, text, cue := anyio.Event(), is_prompt=False) as speech:
        await until(synthesisers)
        # Sentences are made in order, so the answer has begun when these are done.
        await voice.samples("One. Two.")
        assert not voice.player.pull().any()
        cue.set()
        assert max(np.abs(voice.player.pull()).max() for _ in range(30)) > 0.01
        await played(voice, speech)
    assert speech.spoken == text


async def test_a_stalled_model_is_not_waited_for_but_a_hold_is(piper, monkeypatch, caplog):
    voice, _ = piper
    monkeypatch.setattr(process, "PROMPT_PATIENCE_S", 0.01)
    monkeypatch.setattr(process, "HUNG_AFTER_S", 0.01)
    voice.give_way(True)
    with anyio.move_on_after(0.3) as held:
        await voice.samples("Hello there.")
    assert held.cancelled_caught
    voice.give_way(False)
    synthesisers()[0].suspend()
    assert level_db(await voice.samples("Two never sent.", is_prompt=True)) > -40
    assert caplog.text == ""
    assert level_db(await voice.samples("Hello there.")) > -40
    assert "made no sound" in caplog.text
    await until(lambda: not synthesisers())


async def test_the_system_voice_stands_in_for_a_model_that_does_not_load(tmp_path, caplog):
    for name in ("bad.onnx", "bad.onnx.json"):
        (tmp_path / name).write_text("{}")
    await (voice := Voice(None, configured("en", engine="piper", name=str(tmp_path / "bad.onnx")))).prepare([])
    assert level_db(await voice.samples("Hello there.")) > -40
    assert "piper voice failed" in caplog.text
    assert "does not load" in caplog.text


@pytest.fixture
def downloads(cache, monkeypatch):
    """Stands in for a hub that has a voice for each engine."""
    piper = "zh/zh_CN/chaowen/medium/zh_CN-chaowen-medium.onnx"
    kokoro = ["onnx/model_quantized.onnx", "tokenizer.json", "voices/zm_yunxi.bin"]
    for name in [piper, f"{piper}.json", "en/en_US/half/low/en_US-half-low.onnx", *kokoro]:
        (file := cache / "hub" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(name)
    asked = []
    monkeypatch.setattr(hub, "download", lambda _, files, revision: asked.extend(files) or cache / "hub")
    return asked


def test_a_piper_voice_is_downloaded_once(downloads):
    file = install_voice(config := configured(engine="piper"))
    assert file.read_text() == downloads[0]
    downloads.clear()
    assert (install_voice(config), downloads) == (file, [])
    file.unlink()
    with pytest.raises(VoicedError, match="Delete the folder"):
        install_voice(config)


@pytest.mark.parametrize(("name", "voice_files"), [(None, []), ("zm_yunxi", ["voices/zm_yunxi.bin"])])
def test_only_a_voice_that_is_named_comes_from_the_hub(downloads, name, voice_files):
    download_voice(configured(engine="kokoro", name=name))
    assert downloads == [*voice_files, "onnx/model_quantized.onnx", "tokenizer.json"]


def test_a_damaged_model_is_refused_and_leaves_no_voice(downloads):
    with pytest.raises(VoicedError, match="download it again"):
        install_voice(KOKORO)
    assert not list(paths.model_folder().glob("voices/*"))


@pytest.mark.parametrize("engine", ["kokoro", "piper"])
@pytest.mark.parametrize("name", ["zf_nobody", "en_US-half-low", "../x", "*", "~nobody/x", "x" * 300, __file__])
def test_an_unknown_voice_is_refused_in_one_line_and_leaves_nothing(engine, name, downloads):
    with pytest.raises(VoicedError, match=r"^.*(voice\.name|settings file).*$"):
        download_voice(configured(engine=engine, name=name))
    assert not list(paths.model_folder().glob("voices/*"))
    assert "onnx/model_quantized.onnx" not in downloads


async def test_a_missing_extra_is_named_at_start(monkeypatch, downloads):
    monkeypatch.setattr(models, "find_spec", lambda _: None)
    with pytest.raises(VoicedError, match=r"pip install .voiced\[piper\]"):
        await Voice(None, configured(engine="piper")).prepare([])
    assert downloads == []
