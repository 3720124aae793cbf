import logging
import os
import shutil
import subprocess
import sys
from contextlib import asynccontextmanager
from types import SimpleNamespace

import anyio
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.stage import voiced, write_config
from voiced import paths
from voiced.audio.files import read_audio
from voiced.audio.playback import Clip, Player
from voiced.audio.samples import FRAME, RATE_HZ, level_db, silence, to_pcm16, to_wav
from voiced.brake import Brake, Reason, Token
from voiced.config_file import parse_config
from voiced.errors import FetchError, VoicedError
from voiced.speech import engines
from voiced.speech.loudness import amplified
from voiced.speech.polyphones import unambiguous
from voiced.speech.sound import hastened
from voiced.speech.voice import Speech, Voice

pytestmark = pytest.mark.anyio

SERVER = {"engine": "server", "base_url": "http://127.0.0.1:9/v1", "model": "tts", "name": "nova"}
TRACE = SimpleNamespace(id="trace")


def configured(language="zh", **voice):
    return parse_config({"language": language, "voice": {"engine": "system", **voice}}, "test")


def tone(seconds, amplitude=0.3):
    return (amplitude * np.sin(np.arange(round(seconds * RATE_HZ)) * 2 * np.pi * 400 / RATE_HZ)).astype(np.float32)


def wav(samples):
    return to_wav(to_pcm16(samples))


def share_at_400_hz(samples):
    power = np.abs(np.fft.rfft(samples)) ** 2
    return power[abs(np.fft.rfftfreq(len(samples), 1 / RATE_HZ) - 400) < 20].sum() / power.sum()


async def until(condition):
    with anyio.fail_after(60):
        while not condition():  # noqa: ASYNC110
            await anyio.sleep(0.005)


@pytest.fixture(scope="module")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="module")
async def one_loop(anyio_backend):
    """The tests share an event loop, and so the system voice's worker."""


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
async def speaking(voice, brake, text, cue=None, **options):
    speech = Speech(voice, brake.token(), **options)
    speech.write(text)
    speech.close()
    async with anyio.create_task_group() as group:
        group.start_soon(speech.play, cue)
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
    assert not {"onnx", "onnxruntime", "piper", "rjieba", "pypinyin", "cn2an", "huggingface_hub", "httpx"} & set(loaded)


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


async def test_nothing_goes_to_the_server_before_the_turn_has_ended():
    voice = Voice(Player(brake := Brake()), configured(**SERVER), server := Server())
    async with speaking(voice, brake, "可以。", cue := anyio.Event(), is_prompt=False, trace=TRACE) as speech:
        await voice.samples("这段时间足够发出请求。")
        assert server.requests == []
        cue.set()
        assert share_at_400_hz(await played(voice, speech)) > 0.9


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
    assert (share_at_400_hz(recovered) > 0.9, voice.engine) == (True, "system")
    assert [record.levelno for record in caplog.records if "HTTP 500" in record.message] == [logging.WARNING]
    assert len(caplog.records) == 1


async def test_a_server_that_was_slow_to_fail_is_left_alone(monkeypatch):
    monkeypatch.setattr("voiced.speech.choice._SLOW_FAILURE_S", 0)
    voice = Voice(None, configured(**SERVER), server := Server(FetchError("timed out")))
    for _ in range(2):
        assert level_db(await voice.samples("好的。", trace=TRACE)) > -40
    assert len(server.requests) == 1


def test_mandarin_is_spoken_by_an_espeak_that_has_no_pinyin_voice(world, tmp_path):
    data = subprocess.check_output(["espeak-ng", "--version"], text=True).split("Data at:")[1].strip()
    shutil.copytree(data, tmp_path / "espeak-ng-data", ignore=shutil.ignore_patterns("cmn-Latn-pinyin"))
    write_config(world)
    result = voiced("say", "你好。", "--output", tmp_path / "out.wav", env=os.environ | {"ESPEAK_DATA_PATH": tmp_path})
    assert (result.returncode, result.stderr) == (0, "")
    assert level_db(read_audio(tmp_path / "out.wav")) > -40


def test_say_writes_a_servers_voice_and_never_another_in_its_place(world, tmp_path):
    write_config(world, voice={**SERVER, "base_url": world.url})
    file = tmp_path / "out.wav"
    refused = voiced("say", "你好。", "--output", file)
    assert (refused.returncode, "Nothing was written" in refused.stderr, file.exists()) == (1, True, False)
    world.pages["/audio/speech"] = (200, {"Content-Type": "audio/wav"}, wav(tone(0.5)))
    assert voiced("say", "你好。再见。", "--output", file).returncode == 0
    assert share_at_400_hz(read_audio(file)) > 0.9


@pytest.mark.parametrize(
    ("text", "file", "remedy"),
    [("……", "out.wav", "words to say"), ("好" * 10_001, "out.wav", "at most"), ("好", "no/out.wav", "writable")],
    ids=["no words", "too long", "no folder"],
)
def test_say_refuses_in_one_line(world, tmp_path, text, file, remedy):
    write_config(world)
    result = voiced("say", text, "--output", tmp_path / file)
    assert (result.returncode, result.stderr.count("\n"), remedy in result.stderr) == (1, 1, True)
    assert not (tmp_path / file).exists()


@given(st.lists(st.tuples(st.integers(0, 700), st.integers(0, 8)), max_size=8))
async def test_a_growing_clip_is_played_whole_and_in_order_however_late_its_pieces_come(steps):
    player = Player(Brake())
    player.queue(clip := Clip(Token(), is_prompt=False))
    after = player.add(-np.ones(FRAME, np.float32), Token(), is_prompt=False)
    sound = np.arange(1, 1 + FRAME + sum(length for length, _ in steps) + 1, dtype=np.float32)
    clip.extend(sound[: (made := FRAME)], 0.1)
    heard = []
    for length, pulls in [*steps, (1, 50)]:
        clip.extend(sound[made : (made := made + length)], made / len(sound))
        for _ in range(pulls):
            before = clip.frames_played
            player.pull()
            heard += clip.frames[before : clip.frames_played].ravel().tolist()
            assert clip.share_played == 1 or not after.frames_played
    assert (heard[: len(sound)], after.frames_played) == (sound.tolist(), 1)


async def test_a_clip_that_has_run_dry_waits_for_a_good_stretch():
    player = Player(Brake())
    player.queue(clip := Clip(Token(), is_prompt=False))
    played_s = []
    for share in (0.2, 0.4, 0.6, 0.8):
        clip.extend(tone(1), share)
        for _ in range(400):
            player.pull()
        played_s.append(round(clip.frames_played / 100))
    assert played_s == [1, 1, 1, 4]
