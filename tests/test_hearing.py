"""The real recogniser on synthetic recordings. Audio time stands still during each pass."""

import functools
import gc
import tracemalloc
import wave

import anyio
import numpy as np
import pytest
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.stage import sound
from voiced.audio.files import read_audio
from voiced.audio.samples import FRAME_S, RATE_HZ, silence, to_frames, to_pcm16
from voiced.config import Config
from voiced.config_file import parse_config
from voiced.events import Cleared, Expectation, Heard, Onset, Spotted
from voiced.hearing.grammar import Verdict, Window
from voiced.hearing.listener import Listener
from voiced.hearing.phrases import StopPhrases
from voiced.hearing.recognisers import load_spotter, load_transcriber
from voiced.hearing.recognition import Recognition
from voiced.hearing.segmenter import Utterance
from voiced.hearing.spot_files import Verdicts, spot_recording
from voiced.hearing.spotter import Judgement, Spotter
from voiced.hearing.whisper import Decoding

pytestmark = pytest.mark.anyio
QUIET = silence(FRAME_S)
SHOUTS = ["zh_stutter", "zh_halt_thrice", "zh_say_no_more", "zh_forget_it", "en_shut_up"]


def in_room(*parts):
    samples = np.concatenate([silence(0.5), *parts, silence(0.3)])
    return samples + noise(len(samples) / RATE_HZ, 0.0005)[: len(samples)]


def noise(seconds, level):
    return np.random.default_rng(0).normal(0, level, round(seconds * RATE_HZ)).astype(np.float32)


def clatter(seconds):
    """Knocks and hums of many pitches and lengths."""
    random, time = np.random.default_rng(1), np.arange(RATE_HZ) / RATE_HZ
    bursts = [
        (np.sin(2 * np.pi * random.uniform(100, 1500) * time) + random.normal(0, random.random(), RATE_HZ))
        * np.exp(-time * random.uniform(2, 30))
        for _ in range(seconds)
    ]
    return (0.2 * np.concatenate(bursts)).astype(np.float32)


class Notes(Verdicts):
    def __init__(self):
        super().__init__()
        self.frame, self.events, self.held = 0, [], []

    def note(self, event):
        self.events.append((self.frame, event))
        super().note(event)

    def of(self, kind):
        return [(frame, event) for frame, event in self.events if isinstance(event, kind)]

    @property
    def is_held(self):
        return bool(moves := self.of(Onset | Cleared)) and isinstance(moves[-1][1], Onset)


async def listen(samples, spotter=None, transcriber=None):
    notes = Notes()
    async with anyio.create_task_group() as group:
        listener = Listener(group, spotter or load_spotter(Config()), transcriber, notes.note)
        for notes.frame, frame in enumerate(to_frames(np.concatenate([samples, silence(1.5)]))):
            listener.hear(frame, QUIET)
            await listener.caught_up()
            notes.held.append(notes.is_held)
    return notes


async def spot(name, **changes):
    config = parse_config({"language": name[:2], **changes}, "test")
    return await spot_recording(load_spotter(config), in_room(sound(name)))


@pytest.mark.parametrize("profile", ["laptop", "pi"])
@pytest.mark.parametrize("name", ["zh_brake", "zh_dont_look", "zh_cancel", "zh_brake_thrice", "en_stop", *SHOUTS])
async def test_a_stop_phrase_stops_once(name, profile):
    assert len((await spot(name, profile=profile)).stops) == 1


@pytest.mark.parametrize("name", ["zh_brake_long", "zh_mid_sentence", "zh_brake_then_ask", "en_never_mind"])
async def test_a_pi_hears_a_stop_among_other_words(name):
    assert len((await spot(name, profile="pi")).stops) == 1


@pytest.mark.parametrize("name", ["zh_brake_long", "zh_mid_sentence", "zh_brake_then_ask", "en_never_mind"])
async def test_the_stop_comes_before_the_sentence_ends(name):
    (stop,) = (await spot(name)).stops
    assert stop.at_s < 0.5 + len(sound(name)) / RATE_HZ - 0.4


@pytest.mark.parametrize(
    "name",
    "zh_filler zh_dont_stop zh_listen_to_news zh_estate zh_parking zh_wait zh_follow_up zh_wake "
    "en_other en_dont_stop".split(),
)
async def test_other_speech_is_cleared(name):
    assert await spot(name) == Verdicts()


async def test_a_users_own_phrase_replaces_the_defaults():
    own = {"stop": {"phrases": ["芝麻关门"]}}
    assert [stop.phrase for stop in (await spot("zh_own_phrase", **own)).stops] == ["芝麻关门"]
    assert not (await spot("zh_brake", **own)).stops


@pytest.mark.parametrize("name", ["zh_leave_it_there", "en_heard_enough"])
async def test_words_that_no_list_has_stop_unless_the_user_replaced_the_phrases(name):
    assert len((await spot(name)).stops) == 1
    assert await spot(name, stop={"phrases": ["芝麻关门", "pineapple"]}) == Verdicts()


async def test_the_gate_stays_shut_until_the_second_look_has_stopped():
    notes = await listen(in_room(sound("zh_leave_it_there")))
    ((stopped_at, _),) = notes.of(Spotted)
    assert all(notes.held[55:stopped_at])


@pytest.mark.parametrize("name", ["zh_yes", "zh_no", "zh_resume", "zh_later", "zh_progress", "zh_refuse"])
async def test_an_answer_or_a_command_is_not_taken_for_a_stop(name):
    assert not (await spot(name)).stops


class ScriptedWhisper:
    def __init__(self, careful, hinted):
        self.careful, self.hinted = careful, hinted

    def encode(self, samples, window_s):
        return None

    def read(self, encoded, prompt, max_tokens):
        return Decoding(self.hinted if prompt else self.careful, -0.5)

    def log_prob(self, encoded, prompt, text):
        return -2


@pytest.mark.parametrize(
    ("careful", "hinted", "verdict"),
    [("大珠", "打住", Verdict.UNSURE), ("我们", "停止", Verdict.CLEAR), ("还有", "停", Verdict.CLEAR)],
)
def test_a_prompt_may_mend_a_spelling_and_may_not_invent_a_stop(careful, hinted, verdict):
    language = Config().locale
    spotter = Spotter(ScriptedWhisper(careful, hinted), StopPhrases(language.words.stop, language.words), language, 1)
    window = Window(silence(1), starts_mid_speech=False, ends_in_pause=True, starts_in_echo=False)
    again = spotter.judge_again(window, Judgement(Verdict.CLEAR, None, careful))
    assert min(again.verdict, Verdict.UNSURE) is verdict


@pytest.mark.parametrize(
    ("voiced_to", "is_talk", "is_asked"),
    [(90, False, True), (300, False, True), (500, False, False), (90, True, False)],
)
def test_a_doubt_lapses_in_long_talk(voiced_to, is_talk, is_asked):
    recognition = Recognition(Utterance(1, 0, [QUIET] * 600, [0], False, is_talk, 0, voiced_to), hop=15)
    recognition.accept(Judgement(Verdict.UNSURE, "打住", "大珠"), 100)
    recognition.settle()
    assert bool(recognition.unsure) == is_asked


async def test_a_soft_hiss_out_of_stillness_holds_at_once():
    hiss = np.diff(noise(0.15, 0.002), n=3).astype(np.float32)
    notes = await listen(in_room(silence(1.5), hiss, sound("zh_brake")), Tally())
    assert not any(notes.held[100:200])
    assert all(notes.held[202:240])


async def test_the_hold_comes_within_five_frames_and_lasts_through_the_speech():
    notes = await listen(in_room(speech := sound("zh_estate")))
    assert not any(notes.held[:50])
    assert all(notes.held[55 : 50 + len(to_frames(speech))])
    assert not notes.held[-1]


async def test_a_minute_of_noise_gives_no_stop_no_words_and_only_short_holds():
    samples = np.concatenate([clatter(40), noise(20, 0.05)])
    notes = await listen(samples, transcriber=load_transcriber(Config()))
    assert (notes.stops, notes.unsure) == ([], [])
    assert not any(event.text for _, event in notes.of(Heard))
    assert np.mean(notes.held) < 0.35
    assert load_transcriber(Config()).transcribe_recording(samples) == ""


async def test_a_soft_first_syllable_is_kept():
    speech = sound("zh_question")
    speech[: RATE_HZ // 4] *= 0.12
    ((_, heard),) = (await listen(in_room(speech), transcriber=load_transcriber(Config()))).of(Heard)
    assert heard.text.startswith("你好助手")


async def test_a_hesitation_does_not_end_the_utterance():
    notes = await listen(in_room(sound("zh_wake"), silence(0.55), sound("zh_follow_up")))
    assert len(notes.of(Heard)) == 1


async def test_endless_talk_becomes_background_and_a_louder_stop_is_still_heard():
    samples = np.tile(sound("zh_talk"), 2) * 0.3
    at, stop = 20 * RATE_HZ, sound("zh_dont_look")
    samples[at : at + len(stop)] += stop
    notes = await listen(in_room(samples))
    assert all(notes.held[60:500])
    assert np.mean(notes.held[1000:2000]) < 0.2
    assert [20.5 < stop.at_s < 23 for stop in notes.stops] == [True]


def test_transcripts_are_simplified_and_spell_the_users_terms():
    def transcript(**stt):
        return load_transcriber(parse_config({"stt": stt}, "test")).transcribe(in_room(sound("zh_question")))

    assert "灵活就业参保的办理指南" in transcript()
    assert "凌霍就业" in transcript(vocabulary=["凌霍就业"])
    assert "医保" not in transcript(vocabulary=["医保"])


class Tally:
    """Stands in for the recogniser where only the scheduling is under test."""

    window_frames, words, wake_phrases = 260, Config().locale.words, ()

    def __init__(self, hop_frames=15):
        self.hop_frames, self.windows = hop_frames, []

    def judge(self, window):
        self.windows = [*self.windows[-50:], window]
        return Judgement(Verdict.CLEAR, None, "")

    def judge_again(self, window, first):
        return first

    def transcribe(self, samples):
        self.windows_before_transcript = len(self.windows)
        return ""


@functools.cache
def pieces():
    return [sound("zh_brake"), sound("zh_estate"), clatter(1), silence(0.15), silence(0.5), silence(1)]


@settings(max_examples=20)
@given(st.lists(st.integers(0, 5), min_size=1, max_size=5))
async def test_every_hold_ends_and_utterances_come_in_order(order):
    notes = await listen(in_room(*(pieces()[number] for number in order)), Tally())
    numbers = [event.utterance for _, event in notes.of(Heard)]
    assert numbers == sorted(set(numbers))
    assert bool(numbers) or min(order) > 1
    assert not notes.held[-1]


async def listen_late(speech, recogniser, notes):
    async with anyio.create_task_group() as group:
        listener = Listener(group, recogniser, recogniser, notes.note)
        # No pass can finish while the event loop is kept busy.
        for frame in to_frames(in_room(speech, silence(2))):
            listener.hear(frame, QUIET)
        assert notes.is_held
        await listener.caught_up()
    assert not notes.is_held


@pytest.mark.parametrize(("hop_frames", "longest_hop_s"), [(15, 0.6), (100, 1)])
async def test_slow_hearing_lengthens_the_hold_and_skips_no_audio(hop_frames, longest_hop_s):
    await listen_late(speech := sound("zh_question"), spotter := Tally(hop_frames), Notes())
    assert len(spotter.windows) >= len(speech) / RATE_HZ / longest_hop_s


@pytest.mark.parametrize(
    ("pauses", "clause_starts", "is_urgent", "judged"),
    [
        ([150, 200, 240], [0], False, [240]),
        ([150, 200, 240], [0], True, [135, 150, 200, 240]),
        ([150, 300], [0], False, [150, 300]),
        ([150, 240], [0, 190], False, [150, 240]),
    ],
)
def test_with_nothing_to_stop_late_hearing_judges_near_pauses_of_one_clause_together(
    pauses, clause_starts, is_urgent, judged
):
    frames = [QUIET] * pauses[-1]
    utterance = Utterance(1, 0, frames, clause_starts, False, False, 0, pauses[-1] - 10, pauses, is_speech=True)
    review, ends = Recognition(utterance, hop=100), []
    while end := review.next_window_end(is_urgent=is_urgent):
        review.passes.append(end)
        review.note(Judgement(Verdict.CLEAR, None, ""), end, is_urgent=False)
        ends.append(end)
    assert (ends, review.is_spotted) == (judged, True)


async def test_on_one_core_the_transcript_waits_for_the_spotter(monkeypatch):
    monkeypatch.setattr("voiced.hearing.listener.usable_cores", lambda: 1)
    await listen_late(sound("zh_question"), recogniser := Tally(), Notes())
    assert recogniser.windows_before_transcript == len(recogniser.windows) > 5


async def test_endless_talk_becomes_background_on_one_core(monkeypatch):
    monkeypatch.setattr("voiced.hearing.listener.usable_cores", lambda: 1)
    notes = await listen(in_room(np.tile(sound("zh_talk"), 2) * 0.3), recogniser := Tally(100), recogniser)
    assert all(notes.held[60:500])
    assert np.mean(notes.held[1000:2000]) < 0.2


async def test_memory_levels_off_under_endless_talk():
    talk, sizes = to_frames(np.concatenate([sound("zh_talk")] * 3 + [clatter(4)])), []
    async with anyio.create_task_group() as group:
        listener = Listener(group, Tally(), None, Verdicts().note)
        tracemalloc.start()
        for _ in range(3):
            for frame in talk:
                listener.hear(frame.copy(), QUIET)
                await listener.caught_up()
            gc.collect()
            sizes.append(tracemalloc.get_traced_memory()[0])
        tracemalloc.stop()
    assert sizes[2] - sizes[1] < talk.nbytes / 10


@pytest.mark.parametrize("fault", ["offset", "hum", "headset", "opposite phase"])
async def test_a_poor_microphone_still_hears_a_stop(fault, tmp_path):
    samples = in_room(silence(1.5), 0.1 * sound("zh_dont_look"))
    if fault == "offset":
        samples += 0.03
    elif fault == "hum":
        samples += 0.05 * np.sin(2 * np.pi * 50 * np.arange(len(samples)) / RATE_HZ)
    elif fault == "headset":
        samples = soxr.resample(soxr.resample(samples, RATE_HZ, 8000), 8000, RATE_HZ)
    else:
        with wave.open(str(tmp_path / "stereo.wav"), "wb") as file:
            file.setparams((2, 2, RATE_HZ, 0, "NONE", ""))
            file.writeframes(to_pcm16(np.stack([samples, -samples], axis=1)))
        samples = read_audio(tmp_path / "stereo.wav")
    assert len((await spot_recording(load_spotter(Config()), samples)).stops) == 1


@pytest.mark.parametrize(
    ("name", "gap_s", "questions"), [("zh_parcel", 0.5, 1), ("zh_parcel", 2, 1), ("zh_parcel", 7, 0), ("zh_yes", 2, 0)]
)
async def test_a_short_word_that_is_soon_said_again_is_asked_about(name, gap_s, questions):
    verdicts = await spot_recording(load_spotter(Config()), in_room(sound(name), silence(gap_s), sound(name)))
    assert (verdicts.stops, len(verdicts.unsure)) == ([], questions)


@pytest.mark.parametrize(("gain", "is_background"), [(1, False), (0.7, False), (0.25, True)])
async def test_talk_becomes_background_only_if_it_is_clearly_quieter_than_the_asker(gain, is_background):
    def note(event):
        notes.note(event)
        if isinstance(event, Heard) and event.utterance == 1:
            listener.claim(1, is_request=True)
            listener.expect(Expectation(can_stop=True, has_asker=True))

    notes, talk = Notes(), sound("zh_talk")
    async with anyio.create_task_group() as group:
        listener = Listener(group, Tally(), None, note)
        for frame in to_frames(in_room(talk[: 3 * RATE_HZ], silence(1.5), gain * np.tile(talk, 3))):
            listener.hear(frame, QUIET)
            await listener.caught_up()
            notes.held.append((notes.is_held, listener.holds_for_talk))
    held, explained = np.mean(notes.held[1400:-100], axis=0)
    assert held < 0.2 if is_background else (held, explained > 0.9) == (1, True)


def test_the_wake_phrase_is_not_invented():
    assert "助手" not in load_transcriber(Config()).transcribe(in_room(sound("zh_near_wake")))
