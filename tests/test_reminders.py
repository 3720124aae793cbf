"""Reminders over time: how they ring, repeat and are kept, and how the model and the commands reach them."""

import json
import sqlite3
import time
from contextlib import closing
from datetime import datetime, timedelta

import anyio
import pytest

from tests.stage import REAL_TIME, audit, live, scripted, tool_result, typed, voiced
from tests.world import calls
from voiced import paths
from voiced.audit.store import open_store
from voiced.brake import Token
from voiced.conversation.askers import TerminalAsker
from voiced.errors import VoicedError
from voiced.events import Cleared, Draft, Heard, Onset
from voiced.tools.reminders import MAX_REMINDERS, Reminders

pytestmark = pytest.mark.anyio

VERSION_1 = """
CREATE TABLE tasks (trace_id TEXT PRIMARY KEY, run_id, began_at, question, status, ended_at, answer);
CREATE INDEX running_tasks ON tasks (run_id) WHERE status = 'running';
CREATE TABLE stops (trace_id, at, source, phrase, after_onset_ms);
CREATE TABLE requests (day, host, sent, held, kept_back, PRIMARY KEY (day, host));
CREATE TABLE approvals (trace_id, action_id, at, host, method, decision, scope, channel, reason);
CREATE TABLE remembered (host, method, PRIMARY KEY (host, method));
CREATE TABLE allowed_hosts (host TEXT PRIMARY KEY, level);
CREATE TABLE writes (key TEXT PRIMARY KEY, digest, at, outcome);
CREATE INDEX writes_by_digest ON writes (digest);
CREATE TABLE reminders (id INTEGER PRIMARY KEY AUTOINCREMENT, due_at, label);
CREATE TABLE settings (name TEXT PRIMARY KEY, value);
INSERT INTO remembered VALUES ('example.gov.cn', 'GET');
PRAGMA user_version = 1;
"""


def first_releases_database(*reminders):
    paths.state_folder().mkdir(exist_ok=True)
    with closing(sqlite3.connect(paths.state_folder() / "voiced.db")) as database, database:
        database.executescript(VERSION_1)
        rows = [(time.time() + ahead_s, label) for ahead_s, label in reminders]
        database.executemany("INSERT INTO reminders VALUES (NULL, ?, ?)", rows)


@pytest.fixture
def reminders():
    with open_store(paths.state_folder()) as store:
        yield Reminders(store.database)


@pytest.fixture
def new_york(monkeypatch):
    with monkeypatch.context() as changes:
        changes.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
        time.tzset()
        yield
    time.tzset()


async def labels(reminders):
    return [reminder.label for reminder in await reminders.all()]


async def test_the_first_releases_database_migrates_whole_even_if_several_open_it_at_once(world):
    def open_it():
        with open_store(paths.state_folder()) as store:
            assert store.remembered() == [("example.gov.cn", "GET")]

    first_releases_database((3600, "开会"), (7200, ""))
    async with anyio.create_task_group() as group:
        for _ in range(4):
            group.start_soon(anyio.to_thread.run_sync, open_it)
    async with typed(world) as stage:
        kept = [
            (one.id, one.label, one.kind, round(one.due_at.timestamp() - time.time(), -3))
            for one in await stage.reminders.all()
        ]
        assert kept == [(1, "开会", "reminder", 4000), (2, "", "alarm", 7000)]
        await stage.ask("取消闹钟")
        await stage.ask("每天八点提醒我吃药")
        assert sorted(reminder.id for reminder in await stage.reminders.all()) == [1, 3]


@pytest.mark.parametrize(
    ("first", "rule", "rings"),
    [
        ("2026-03-07 07:00", "FREQ=DAILY", "03-07 07:00 -05|03-08 07:00 -04|03-09 07:00 -04"),
        ("2026-03-07 02:30", "FREQ=DAILY", "03-07 02:30 -05|03-08 03:30 -04|03-09 02:30 -04"),
        ("2026-03-08 02:30", "FREQ=WEEKLY", "03-08 03:30 -04|03-15 02:30 -04"),
        ("2026-10-31 01:30", "FREQ=DAILY", "10-31 01:30 -04|11-01 01:30 -04|11-02 01:30 -05"),
        ("2026-03-08 00:30", "FREQ=HOURLY;INTERVAL=2", "03-08 00:30 -05|03-08 03:30 -04"),
        ("2026-03-06 08:00", "FREQ=WEEKLY;BYDAY=MO,FR;INTERVAL=2", "03-06 08:00 -05|03-16 08:00 -04|03-20 08:00 -04"),
        ("2026-03-07 08:00", "rrule:freq=daily;byday=mo,tu", "03-09 08:00 -04|03-10 08:00 -04|03-16 08:00 -04"),
        ("2027-01-30 09:00", "FREQ=MONTHLY", "01-30 09:00 -05|02-28 09:00 -05|03-30 09:00 -04"),
        ("2028-02-29 09:00", "FREQ=YEARLY", "02-29 09:00 -05|02-28 09:00 -05"),
    ],
)
async def test_repeats_keep_the_wall_clock_through_daylight_saving_and_short_months(
    new_york, reminders, first, rule, rings
):
    reminders.now = (datetime.fromisoformat(first) - timedelta(1)).astimezone
    await reminders.add(at=datetime.fromisoformat(first), repeat=rule)
    for expected in rings.split("|"):
        (reminder,) = await reminders.all()
        assert f"{reminder.due_at:%m-%d %H:%M %z}" == f"{expected}00"
        reminders.now = reminder.due_at.astimezone
        async with reminders.ringing(await reminders.next_due(), Token()):
            pass


async def test_a_spoken_time_beyond_a_change_of_daylight_saving_is_by_the_wall_clock(new_york, world):
    async with typed(world, language="en") as stage:
        stage.reminders.now = datetime(2026, 3, 7, 20).astimezone
        for said in ("wake me tomorrow at 7", "remind me in 12 hours", "remind me in two days"):
            await stage.ask(said)
        assert [f"{one.due_at:%d %H:%M}" for one in await stage.reminders.all()] == ["08 07:00", "08 09:00", "09 20:00"]


async def test_after_a_week_away_a_daily_reminder_rings_once(reminders):
    first = await reminders.add(at=(at := datetime.now() + timedelta(hours=1)), repeat="FREQ=DAILY")
    reminders.now = (at + timedelta(days=7, hours=2)).astimezone
    async with reminders.ringing(await reminders.next_due(), Token()):
        pass
    assert (await reminders.get(first.id)).due_at.date() == at.date() + timedelta(8)


async def test_a_paused_timer_keeps_its_time_and_lets_later_ones_ring(reminders):
    start = datetime.now().astimezone()
    reminders.now = lambda: start
    paused = await reminders.change((await reminders.add("面条", in_seconds=60)).id, paused=True)
    await reminders.add("关火", in_seconds=120)
    reminders.now = lambda: start + timedelta(hours=1)
    assert (await reminders.next_due()).label == "关火"
    assert (await reminders.change(paused.id, paused=False)).due_at == start + timedelta(hours=1, seconds=60)


async def test_the_end_of_a_ring_leaves_a_reminder_that_was_moved_or_is_new(reminders):
    async with reminders.ringing(moved := await reminders.add("关火", in_seconds=60), Token()):
        await reminders.change(moved.id, add_seconds=60)
    async with reminders.ringing(cancelled := await reminders.add("吃药", in_seconds=60), token := Token()):
        await reminders.cancel([cancelled.id])
        await reminders.add("开会", in_seconds=600)
    assert (await labels(reminders), token.cancelled) == (["关火", "开会"], True)


async def test_what_another_process_cancels_does_not_ring(reminders):
    async def wait_for_one():
        rung.append((await reminders.next_due()).label)

    rung, cancelled = [], await reminders.add("关火", in_seconds=60)
    await reminders.add("开会", in_seconds=120)
    async with anyio.create_task_group() as group:
        group.start_soon(wait_for_one)
        await anyio.wait_all_tasks_blocked()
        with open_store(paths.state_folder()) as other:
            await Reminders(other.database).cancel([cancelled.id])
        reminders.now = (datetime.now() + timedelta(minutes=3)).astimezone
    assert rung == ["开会"]


async def test_limits(reminders):
    for _ in range(MAX_REMINDERS):
        await reminders.add(in_seconds=60)
    for arguments, cause in [
        ({"in_seconds": 60}, "100 reminders"),
        ({"in_seconds": 10**30}, "next year"),
        ({"at": datetime.max}, "next year"),
        ({"in_seconds": 60, "repeat": "FREQ=DAILY;COUNT=3"}, "cannot repeat"),
        ({"in_seconds": 60, "repeat": "FREQ=DAILY;INTERVAL=0"}, "cannot repeat"),
    ]:
        with pytest.raises(VoicedError, match=cause):
            await reminders.add(**arguments)


async def test_a_guess_at_an_unfinished_sentence_sets_nothing(world):
    async with scripted(world) as stage:
        stage.tell(Draft(number := stage.onset(), "你好助手，十分钟后提醒我"))
        stage.tell(Cleared())
        await stage.speaker.sounding_in(100)
        stage.tell(Onset(number))
        stage.tell(Heard(number, "你好助手，十分钟后提醒我关火"))
        stage.tell(Cleared())
        await stage.settled()
        assert await labels(stage.reminders) == ["关火"]


async def test_a_missing_time_is_asked_for_aloud_and_one_word_answers(world):
    async with scripted(world, language="en") as stage:
        stage.say("Hello assistant, remind me tomorrow to buy stamps.")
        await stage.settled()
        stage.say("Seven.")
        await stage.speaker.until(lambda: "I will remind you tomorrow at 7 AM: buy stamps." in stage.voice.sentences)
    assert not world.requests


async def test_reminders_ring_after_a_restart_and_a_stop_silences_only_the_one_that_rings(world):
    first_releases_database((-3600, "吃药"), (-1, "关火"), (3600, ""))
    async with scripted(world) as stage:
        await stage.speaker.sound()
        assert stage.voice.sentences[0].startswith("错过了")
        stage.say("刹车", stop="刹车")
        await stage.speaker.until(lambda: "时间到了：关火。" in stage.voice.sentences)
        stage.say("你好助手，取消闹钟", stop="取消")
        await stage.speaker.until(lambda: "好的。" in stage.voice.sentences)
        await stage.settled()
        assert await stage.speaker.sounding_in(200) == 0
        assert await labels(stage.reminders) == [""]


async def test_a_models_reminder_rings_and_a_snooze_silences_it(world):
    world.script.append(calls(("set_reminder", {"label": "喝水", "in_seconds": 1, "repeat": "FREQ=DAILY"})))
    async with scripted(world) as stage:
        stage.say("你好助手，过一会儿让我喝水")
        await stage.speaker.until(lambda: "时间到了：喝水。" in stage.voice.sentences)
        ring = stage.reminders.last_ring
        stage.say("你好助手，十分钟后再提醒")
        await stage.speaker.until(lambda: "好的，10分钟后提醒你：喝水。" in stage.voice.sentences)
        await stage.settled()
        snoozed, daily = await stage.reminders.all()
        assert (ring.token.cancelled, snoozed.length_s, str(daily.repeat)) == (True, 600, "FREQ=DAILY")


@REAL_TIME
@pytest.mark.parametrize(
    ("language", "recording", "words", "is_stop", "paused"),
    [("zh", "zh_cancel_timer", "取消", True, []), ("en", "en_pause_timer", "pause the timer", False, [True])],
)
async def test_a_brake_word_said_to_a_timer_reaches_it_and_a_stop_phrase_still_stops(
    world, language, recording, words, is_stop, paused
):
    world.script.append(world.fetches("/slow"))
    async with live(world, language=language) as stage:
        assistant = stage.daemon.assistant
        await assistant.reminders.add(in_seconds=600)
        if is_stop:
            assistant.tasks.submit("居住证怎么办理", TerminalAsker([], None))
            await world.until(lambda: world.paths)
        await stage.say(recording, words, is_stop=is_stop)
        await stage.speaker.until(lambda: any(task.output.answer for task in stage.tasks.live))
        assert [bool(timer.paused_at) for timer in await assistant.reminders.all()] == paused
        assert [entry["phrase"] for entry in audit("stop")] == ([words] if is_stop else [])
        await world.until(lambda: len(world.hung_up) == is_stop)


async def test_the_model_changes_and_cancels_what_it_has_listed(world, reminders):
    timer = await reminders.add("面条", in_seconds=600)
    changed = json.loads(await tool_result(world, calls(("change_reminder", {"id": timer.id, "paused": True}))))
    assert (changed["label"], changed["paused"]) == ("面条", True)
    assert "no reminder 7" in await tool_result(world, calls(("cancel_reminder", {"id": 7})))
    assert await labels(reminders) == ["面条"]


async def test_voiced_reminders_lists_and_cancels(reminders):
    await reminders.change((await reminders.add("面条\x1b[2J", in_seconds=600)).id, paused=True)
    daily = await reminders.add("吃药", at=datetime.now() + timedelta(hours=2), repeat="FREQ=DAILY")
    timer, listed = map(json.loads, voiced("reminders", "--json").stdout.splitlines())
    due_at = daily.due_at.isoformat(timespec="seconds")
    assert listed == {
        "id": 2,
        "label": "吃药",
        "due_at": due_at,
        "paused": False,
        "repeat": "FREQ=DAILY",
        "kind": "reminder",
    }
    assert (timer["paused"], timer["repeat"]) == (True, None)
    assert "no reminder 9" in voiced("reminders", "cancel", 1, 9).stderr
    assert voiced("reminders", "cancel", 2).stdout == "Cancelled 1.\n"
    assert voiced("reminders").stdout.split() == ["1", "paused", "面条", "[2J"]
