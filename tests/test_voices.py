import json
import logging
import subprocess
import sys
from contextlib import asynccontextmanager
from types import SimpleNamespace

import anyio
import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypinyin.contrib.tone_convert import to_tone3
from pypinyin.pinyin_dict import pinyin_dict

from voiced import hub, paths
from voiced.audio.playback import Player
from voiced.audio.samples import RATE_HZ, level_db, silence, to_pcm16, to_wav
from voiced.brake import Brake, Reason
from voiced.config_file import parse_config
from voiced.errors import FetchError, VoicedError
from voiced.speech import engines, models
from voiced.speech.models import fetch_voice, voice_file
from voiced.speech.neural.kokoro import MAX_SYMBOLS, Kokoro
from voiced.speech.neural.phonemes import phonemes, syllable
from voiced.speech.neural.pinyin import words_in_pinyin
from voiced.speech.neural.piper import pinyin_ids
from voiced.speech.polyphones import unambiguous
from voiced.speech.sound import amplified, hastened
from voiced.speech.voice import Speech, Voice

pytestmark = pytest.mark.anyio

SERVER = {"engine": "server", "base_url": "http://127.0.0.1:9/v1", "model": "tts", "name": "nova"}
TRACE = SimpleNamespace(id="trace")


def configured(language="zh", **voice):
    return parse_config({"language": language, "voice": voice}, "test")


def tone(seconds, amplitude=0.3):
    return (amplitude * np.sin(np.arange(round(seconds * RATE_HZ)) * 2 * np.pi * 400 / RATE_HZ)).astype(np.float32)


def wav(samples):
    return to_wav(to_pcm16(samples))


def share_at_400_hz(samples):
    power = np.abs(np.fft.rfft(samples)) ** 2
    return power[abs(np.fft.rfftfreq(len(samples), 1 / RATE_HZ) - 400) < 20].sum() / power.sum()


def synthesisers():
    commands = {child: child.as_dict(["cmdline"])["cmdline"] or [] for child in psutil.Process().children()}
    return {child for child, command in commands.items() if "voiced.speech.neural.synthesiser" in command}


async def until(condition):
    with anyio.fail_after(60):
        while not condition():  # noqa: ASYNC110
            await anyio.sleep(0.005)


@pytest.fixture(scope="module")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="module")
async def one_loop():
    """The tests share an event loop, and so the system voice's worker."""


@pytest.fixture(scope="module")
def piper_file():
    config = configured("en", engine="piper")
    return str(voice_file(config, fetch_voice(config)))


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch, one_loop):
    monkeypatch.setattr(paths, "model_folder", lambda: tmp_path / "models")
    return tmp_path


class Server:
    def __init__(self, *replies):
        self.requests, self._replies = [], list(replies)

    async def __call__(self, trace, body):
        self.requests.append((trace, body))
        reply = self._replies.pop(0) if self._replies else wav(np.concatenate([silence(1), tone(0.5), silence(1)]))
        if isinstance(reply, Exception):
            raise reply
        return reply


@asynccontextmanager
async def speaking(voice, brake, text, **options):
    speech = Speech(voice, brake.token(), **options)
    speech.write(text)
    speech.close()
    async with anyio.create_task_group() as group:
        group.start_soon(speech.play)
        yield speech


async def played(voice, speech):
    frames = []
    await until(lambda: frames.extend(voice.player.pull() for _ in range(100)) or speech.is_over)
    return np.concatenate(frames)


async def test_mandarin_is_read_as_mandarin():
    # An English voice says "Chinese letter" for each character, which takes about a second.
    assert 1.5 < len(await Voice(None, configured()).samples("灵活就业人员可以参保")) / RATE_HZ < 4.5


async def test_english_within_mandarin_is_spoken_without_a_gap():
    voice = Voice(None, configured())
    plain, mixed = await voice.samples("请打开应用。"), await voice.samples("请打开open应用。")
    assert 0.15 < (len(mixed) - len(plain)) / RATE_HZ < 0.7


async def test_quick_changes_of_voice_and_speed_lose_no_words():
    voice, lengths = Voice(None, configured()), {1: [], 2: []}
    for voice.speed in [1, 2] * 6:
        lengths[voice.speed].append(len(await voice.samples("打开app和web。")))
    assert all(max(same) < 1.1 * min(same) for same in lengths.values())


@pytest.mark.parametrize(("written", "said"), [("银行地址", "银航弟址"), ("进行业务还是还款", "进行业务还是环款")])
def test_a_misread_character_gets_a_stand_in(written, said):
    assert unambiguous(written) == said


async def test_an_unknown_system_voice_is_refused_at_start():
    with pytest.raises(VoicedError, match=r'no system voice "nobody".*espeak-ng --voices'):
        await Voice(None, configured(name="nobody")).prepare([])


def test_the_default_voice_imports_nothing_heavy():
    code = "import sys, voiced.speech.voice; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "voiced.speech.engines" in loaded
    assert not {"onnxruntime", "piper", "rjieba", "pypinyin", "cn2an", "huggingface_hub", "httpx"} & set(loaded)


async def test_fixed_phrases_are_kept_across_starts_and_nothing_else_is(cache, monkeypatch):
    first, jobs, in_worker = Voice(None, configured()), [], engines.in_worker
    await first.prepare(["已停止。要停下吗？"])
    await first.samples("这是私事。")
    assert len(list(cache.glob("phrases/system/*"))) == 2

    monkeypatch.setattr(engines, "in_worker", lambda *call: jobs.append(call[1].__name__) or in_worker(*call))
    await (second := Voice(None, configured())).prepare(["已停止。"])
    assert np.array_equal(await second.samples("已停止。"), await first.samples("已停止。"))
    assert jobs == ["warm_up"]
    await Voice(None, configured(speed=1.5)).prepare(["已停止。"])
    assert jobs[-1] == "synthesise"


async def test_a_damaged_or_unwritable_cache_is_no_obstacle(cache):
    await Voice(None, configured()).prepare(["已停止。"])
    (file,) = cache.glob("phrases/system/*")
    file.write_bytes(b"RIFF")
    await Voice(None, configured()).prepare(["已停止。"])
    assert file.stat().st_size > 10_000

    file.unlink()
    file.parent.rmdir()
    file.parent.touch()
    await (voice := Voice(None, configured())).prepare(["已停止。"])
    assert level_db(await voice.samples("已停止。")) > -40


@pytest.mark.parametrize("sentence", ["已经停止了。", "可以在网上办理。"])
async def test_later_sentences_follow_speed_and_volume(sentence):
    await (voice := Voice(None, configured())).prepare(["已经停止了。"])
    usual = await voice.samples(sentence)
    voice.speed = 0.7
    slow = await voice.samples(sentence)
    voice.speed, voice.volume = 1, 2.5
    loud = await voice.samples(sentence)
    assert 1.25 < len(slow) / len(usual) < 1.7
    assert level_db(loud) - level_db(usual) > 4
    assert np.abs(loud).max() < 1


@given(st.floats(0.05, 1), st.floats(0.1, 2.5))
def test_a_gain_never_distorts(amplitude, gain):
    louder = amplified(tone(0.1, amplitude), gain)
    assert np.abs(louder).max() == pytest.approx(min(1, amplitude * gain), abs=0.011)
    assert share_at_400_hz(louder) > 0.999


@pytest.mark.parametrize("factor", [0.25, 0.8, 4])
def test_a_change_of_pace_keeps_the_pitch(factor):
    changed = hastened(tone(2), factor)
    assert len(changed) == pytest.approx(2 * RATE_HZ / factor, rel=0.1)
    assert share_at_400_hz(changed) > 0.9


async def test_an_answer_goes_to_the_server_as_it_is_said_and_is_reported_as_written():
    voice = Voice(Player(brake := Brake()), configured(**SERVER, speed=1.2), server := Server())
    async with speaking(voice, brake, "**手机**138****5678。\n---\n", is_prompt=False, trace=TRACE) as speech:
        sound = await played(voice, speech)
    words = "手机幺三八星星星星五六七八。"
    body = {"model": "tts", "voice": "nova", "response_format": "wav", "input": words, "speed": 1.2}
    assert (server.requests, speech.spoken) == ([(TRACE, body)], "**手机**138****5678。\n---\n")
    assert share_at_400_hz(sound) > 0.9


async def test_the_silence_around_a_reply_is_cut():
    samples = await Voice(None, configured(**SERVER), Server()).samples("好。", trace=TRACE)
    assert np.abs(samples[:800]).max() > 0.05
    assert len(samples) < RATE_HZ


@pytest.mark.parametrize("options", [{"is_prompt": True, "trace": TRACE}, {"is_prompt": True}])
async def test_a_prompt_plays_while_the_gate_is_shut_and_never_goes_to_the_server(options):
    voice = Voice(Player(brake := Brake()), configured(**SERVER), server := Server())
    await voice.prepare(["已暂停。"])
    brake.shut(Reason.PAUSE)
    async with speaking(voice, brake, "已暂停。此前已搜索2次。", **options) as speech:
        assert np.abs(await played(voice, speech)).max() > 0.1
    await voice.samples("没有任务。")
    assert server.requests == []


async def test_the_server_is_asked_for_a_fixed_phrase_once():
    server = Server()
    for _ in range(2):
        await (voice := Voice(None, configured(**SERVER), server)).prepare(["正在查。"])
        assert share_at_400_hz(await voice.samples("正在查。", trace=TRACE)) > 0.9
    assert len(server.requests) == 1


async def test_the_system_voice_stands_in_for_a_failing_server_and_that_is_logged_once(caplog):
    faults = [FetchError("HTTP 500"), b"", b'{"error": "no"}', wav(silence(1))]
    voice = Voice(None, configured(**SERVER), Server(*faults))
    *stand_ins, recovered = [await voice.samples("可以办理。", trace=TRACE) for _ in range(len(faults) + 1)]
    assert all(level_db(sound) > -40 and share_at_400_hz(sound) < 0.5 for sound in stand_ins)
    assert share_at_400_hz(recovered) > 0.9
    assert [record.levelno for record in caplog.records if "HTTP 500" in record.message] == [logging.WARNING]
    assert len(caplog.records) == 1


async def test_a_server_that_was_slow_to_fail_is_left_alone(monkeypatch):
    monkeypatch.setattr("voiced.speech.choice._SLOW_FAILURE_S", 0)
    voice = Voice(None, configured(**SERVER), server := Server(FetchError("timed out")))
    for _ in range(2):
        assert level_db(await voice.samples("好的。", trace=TRACE)) > -40
    assert len(server.requests) == 1


async def test_piper_makes_phrases_when_idle_outlives_a_stop_and_recovers_from_a_crash(piper_file, cache, caplog):
    others = synthesisers()
    voice = Voice(Player(brake := Brake()), configured("en", engine="piper", name=piper_file))
    await voice.prepare(["Stopped."])
    (process,) = synthesisers() - others
    process.suspend()
    # Neither a fixed phrase nor a prompt waits for a model that is loading.
    stand_in = await voice.samples("Stopped.", is_prompt=True)
    assert level_db(await voice.samples("Two never sent.", is_prompt=True)) > -40
    process.resume()

    await until(lambda: list(cache.glob("phrases/piper/*.wav")))
    assert not np.array_equal(await voice.samples("Stopped."), stand_in)

    busy = process.cpu_times().user + 0.05
    async with speaking(voice, brake, "and on " * 11, is_prompt=False) as speech:
        await until(lambda: process.cpu_times().user > busy)
        brake.stop()
    assert speech.spoken == ""
    assert len(await voice.samples("Yes.")) < 1.5 * RATE_HZ
    assert synthesisers() - others == {process}

    text = "You can apply online, and it is free of charge."
    async with speaking(voice, brake, text, is_prompt=False) as speech:
        assert level_db(await played(voice, speech)) > -50
    assert (speech.spoken, caplog.text) == (text, "")

    process.kill()
    for _ in range(2):
        assert level_db(await voice.samples("Back.")) > -40
    assert len(synthesisers() - others - {process}) == 1


async def test_a_hung_model_is_killed_and_the_system_voice_stands_in(piper_file, monkeypatch, caplog):
    monkeypatch.setattr(engines, "_HUNG_AFTER_S", 0.05)
    others = synthesisers()
    await (voice := Voice(None, configured("en", engine="piper", name=piper_file))).prepare([])
    (process,) = synthesisers() - others
    process.suspend()
    assert level_db(await voice.samples("Hello there.")) > -40
    assert "made no sound" in caplog.text
    await until(lambda: process not in synthesisers())


async def test_the_system_voice_stands_in_for_a_model_that_does_not_load(cache, caplog):
    for name in ("bad.onnx", "bad.onnx.json"):
        (cache / name).write_text("{}")
    voice = Voice(None, configured("en", engine="piper", name=str(cache / "bad.onnx")))
    assert level_db(await voice.samples("Hello there.")) > -40
    assert "piper voice failed" in caplog.text
    assert "does not load" in caplog.text


@pytest.fixture
def downloads(cache, monkeypatch):
    """Stands in for a hub that has two Kokoro voices and one for Piper."""
    piper = "zh/zh_CN/huayan/medium/zh_CN-huayan-medium.onnx"
    kokoro = ["onnx/model.onnx", "tokenizer.json", "voices/zf_xiaoxiao.bin", "voices/zm_yunxi.bin"]
    for name in [piper, f"{piper}.json", "en/en_US/half/low/en_US-half-low.onnx", *kokoro]:
        (file := cache / "hub" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(name)
    asked = []
    monkeypatch.setattr(hub, "download", lambda _, files, revision: asked.extend(files) or cache / "hub")
    return asked


@pytest.mark.parametrize("engine", ["kokoro", "piper"])
def test_a_voice_is_downloaded_once(engine, downloads):
    fetched = fetch_voice(config := configured(engine=engine))
    assert set(fetched.values()) == set((paths.model_folder() / "voices").iterdir())
    assert voice_file(config, fetched).read_text() == downloads[0]
    downloads.clear()
    assert (fetch_voice(config), downloads) == (fetched, [])
    voice_file(config, fetched).unlink()
    with pytest.raises(VoicedError, match="Delete the folder"):
        fetch_voice(config)


def test_kokoro_voices_share_their_model(downloads, cache):
    fetch_voice(configured(engine="kokoro"))
    downloads.clear()
    (own := cache / "own.bin").write_bytes(bytes(1024))
    assert fetch_voice(configured(engine="kokoro", name=str(own)))[str(own)] == own
    fetch_voice(configured(engine="kokoro", name="zm_yunxi"))
    assert downloads == ["voices/zm_yunxi.bin"]


@pytest.mark.parametrize("engine", ["kokoro", "piper"])
@pytest.mark.parametrize("name", ["zf_nobody", "en_US-half-low", "../x", "*", "~nobody/x", "x" * 300, __file__])
def test_an_unknown_voice_is_refused_in_one_line_and_leaves_nothing(engine, name, downloads):
    with pytest.raises(VoicedError, match=r"^.*(voice\.name|settings file).*$"):
        fetch_voice(configured(engine=engine, name=name))
    assert not list(paths.model_folder().glob("voices/*"))
    assert "onnx/model.onnx" not in downloads


async def test_a_missing_extra_is_named_at_start(monkeypatch, downloads):
    monkeypatch.setattr(models, "find_spec", lambda _: None)
    with pytest.raises(VoicedError, match=r"pip install .voiced\[kokoro\]"):
        await Voice(None, configured(engine="kokoro")).prepare([])
    assert (fetch_voice(configured()), fetch_voice(configured(**SERVER)), downloads) == ({}, {}, [])


@pytest.mark.parametrize(
    ("hanzi", "pinyin"),
    [("银行行政", "yin2 hang2 xing2 zheng4"), ("重新还款", "chong2 xin1 huan2 kuan3"), ("我的绿卡", "wo3 de5 lv4 ka3")],
)
def test_a_character_is_read_as_its_word_wants(hanzi, pinyin):
    assert [syllable for word in words_in_pinyin(hanzi) for syllable in word] == pinyin.split()


@pytest.mark.parametrize(
    ("text", "accent", "symbols"),
    [
        ("银行，是《PDF》吗？", "en-us", "i↗nxa↗ŋ, ʂɨ↘ “pˌidˌiˈɛf” ma?"),
        ("Go, change!", "en-us", "ɡˈO, ʧˈAnʤ!"),
        ("Go", "en-gb", "ɡˈQ"),
    ],
)
def test_text_becomes_kokoros_symbols(text, accent, symbols):
    assert phonemes(text, accent) == symbols


def test_every_mandarin_syllable_has_its_sounds_and_one_tone():
    readings = {reading for listed in pinyin_dict.values() for reading in listed.split(",")}
    for pinyin in (to_tone3(reading, neutral_tone_with_five=True) for reading in readings):
        tones = sum(map(syllable(pinyin).count, "→↗↓↘"))
        assert len(syllable(pinyin)) > tones == (pinyin[-1] != "5")


def test_kokoro_gets_a_long_sentence_in_whole_passages_each_with_its_style(cache):
    (cache / "tokenizer.json").write_text(json.dumps({"model": {"vocab": {s: n for n, s in enumerate("$xau↓, ")}}}))
    np.arange(510, dtype="<f4").repeat(256).tofile(cache / "voice.bin")
    runs = []
    session = SimpleNamespace(run=lambda _, inputs: runs.append(inputs) or [tone(0.1)[None]])
    clips = list(Kokoro(session, cache / "tokenizer.json", cache / "voice.bin").speak("好§，" * 70, 1.5))
    ids = [run["input_ids"][0].tolist() for run in runs]
    assert (len(clips), sum(passage.count(4) for passage in ids)) == (2, 70)
    for run, passage in zip(runs, ids, strict=True):
        assert (passage[:2], passage[-2:], run["speed"].tolist()) == ([0, 1], [5, 0], [1.5])
        assert run["style"].tolist() == [[len(passage) - 3] * 256]
        assert len(passage) <= MAX_SYMBOLS + 2


def test_a_piper_voice_trained_on_pinyin_gets_initials_finals_and_tones():
    symbols = "^ $ _ Ø y h l in ang v er 2 4 ，".split()
    ids = pinyin_ids("银行，绿二！", {symbol: [number] for number, symbol in enumerate(symbols)})
    assert " ".join(symbols[number] for number in ids) == "^ y in 2 _ h ang 2 _ ， _ l v 4 _ Ø er 4 _ $"
