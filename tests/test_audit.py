"""The log against what servers saw: under random schedules, kills and a failing disk."""

import json
import multiprocessing
import random
import sqlite3
import time
from collections import Counter
from contextlib import closing, suppress
from datetime import date, datetime, timedelta

import anyio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.schedules import crawl, run_schedules
from tests.stage import S2, User, audit, settings, tool_result, typed
from tests.world import World, calls
from voiced import paths
from voiced.assistant import open_assistant
from voiced.audit import log, mirror
from voiced.audit.states import MOVES, State, moved
from voiced.audit.timeline import UNKNOWN, read_task
from voiced.audit.trace import Trace
from voiced.brake import Stop
from voiced.config_file import parse_config
from voiced.conversation.askers import TerminalAsker
from voiced.errors import VoicedError
from voiced.gateway import writes
from voiced.gateway.proxy import Proxies
from voiced.tools.toolbox import Call

pytestmark = pytest.mark.anyio


async def test_nothing_starts_while_the_gate_is_shut_and_the_log_matches_the_server():
    counts = await run_schedules(paths.state_folder(), range(60))
    assert all(counts[what] for what in ("holds", "stops", "redirects", "retries", "waits"))


@given(st.lists(st.sampled_from(State)))
def test_no_action_runs_unapproved_or_outlives_its_end(steps):
    life = [State.PENDING]
    for step in steps:
        with suppress(RuntimeError):
            life.append(moved(life[-1], step))
    assert State.RUNNING not in life or life[1] is State.APPROVED
    assert all(MOVES[state] for state in life[:-1])
    assert not (State.DENIED in life and State.RUNNING in life)


async def test_every_line_of_an_action_names_its_task_approval_and_limits(world):
    await tool_result(world, world.fetches("/guide"), User("y"), sites=S2)
    lines = [entry for entry in audit() if "action_id" in entry]
    assert all({"v", "trace_id", "task_id", "state", "approval", "limits"} <= entry.keys() for entry in lines)
    (page,) = (entry["action_id"] for entry in lines if (entry["event"], entry.get("kind")) == ("action", "page"))
    life = [(entry["event"], entry["state"], entry["approval"]) for entry in lines if entry["action_id"] == page]
    assert life[-3:] == [
        ("intent", "running", "pattern"),
        ("sent", "running", "pattern"),
        ("result", "done", "pattern"),
    ]


async def test_tasks_stops_and_approvals_are_in_the_database_and_all_is_private(world):
    world.script.append(world.fetches("/slow"))
    async with typed(world, sites=S2) as stage:
        stage.begin("居住证", User("y"))
        await world.until(lambda: world.paths)
        stage.core.stop(Stop("voice", "刹车"))
        assert not any(path.stat().st_mode & 0o077 for path in [paths.state_folder(), *paths.state_folder().rglob("*")])
    with closing(sqlite3.connect(paths.state_folder() / "voiced.db")) as database:
        joined = "SELECT question, status, phrase, decision FROM tasks JOIN stops USING (trace_id)"
        joined += " JOIN approvals USING (trace_id)"
        assert database.execute(joined).fetchall() == [("居住证", "stopped", "刹车", "approved")]


async def test_without_the_log_nothing_leaves_and_the_brake_still_works(world):
    world.script += [world.fetches("/slow"), world.fetches("/guide")]
    async with typed(world) as stage:
        stage.begin()
        await world.until(lambda: world.paths)
        await stage.until(lambda: len(audit("sent")) == 3)
        paths.audit_folder().rename(away := paths.state_folder() / "away")
        stage.core.stop()
        await world.until(lambda: world.hung_up)
        report = await stage.ask()
        assert (report["status"], "Cannot write the audit log" in report["error"], len(world.chats)) == (
            "failed",
            True,
            1,
        )
        away.rename(paths.audit_folder())
        assert (await stage.ask())["status"] == "done"
    assert [entry["status"] for entry in audit("end")] == ["stopped", "failed", "done"]


async def test_the_log_holds_no_secrets(world, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "hunter2-model")
    address = world.url.replace("//", "//me:hunter2-site@") + "/guide?access_token=hunter2-query&keyword=社保"
    world.pages["/guide"] = (302, {"Location": "/moved"}, b"")
    world.script.append(calls(("fetch_page", {"url": address, "password": "hunter2-argument"})))
    async with typed(world, sites=S2) as stage:
        await stage.ask("我的密钥是 hunter2-model", confirm=User("once", "once"))
    stored = b"".join(path.read_bytes() for path in paths.state_folder().rglob("*") if path.is_file())
    assert (b"hunter2" in stored, "keyword=社保".encode() in stored) == (False, True)


async def test_files_rotate_and_a_torn_line_costs_nothing_else(world, monkeypatch):
    monkeypatch.setattr(log, "MAX_FILE_BYTES", 2000)
    paths.audit_folder().mkdir(parents=True)
    (paths.audit_folder() / f"{log.now()[:10]}.000.jsonl").write_text('{"v": 1, "event": "inp')
    await tool_result(world, world.fetches("/guide"))
    events = read_task(paths.audit_folder(), "")
    assert len(list(paths.audit_folder().iterdir())) > 2
    assert Counter(event["event"] for event in events) == Counter(
        input=1, action=5, intent=5, sent=4, result=5, habit=1, end=1
    )


@pytest.fixture
def clock(monkeypatch):
    """`days` is how far it is ahead."""

    class Clock(datetime):
        days = 0

        @classmethod
        def now(cls):
            return datetime.now() + timedelta(cls.days)

    monkeypatch.setattr(log, "datetime", Clock)
    return Clock


def remembered_questions():
    """In the log, and in the database."""
    with closing(sqlite3.connect(paths.state_folder() / "voiced.db")) as database:
        in_database = {question for (question,) in database.execute("SELECT question FROM tasks")}
    return {entry["text"] for entry in audit("input")}, in_database


async def test_starts_with_a_wrong_clock_lose_nothing_and_hide_no_later_task(world, clock):
    questions = {"乙": 0, "丙": 730, "丁": 731, "戊": 0}
    for question, clock.days in questions.items():
        async with typed(world, audit={"keep_days": 30}) as stage:
            await stage.ask(question)
        assert read_task(paths.audit_folder(), "")[0]["text"] == question
    assert remembered_questions() == (set(questions), set(questions))


async def test_a_task_is_whole_though_the_clock_is_set_back_during_it(world, clock):
    clock.days = 730
    world.script.append(world.fetches("/slow"))
    async with typed(world) as stage:
        task = stage.begin()
        await world.until(lambda: world.paths)
        clock.days = 0
        world.release()
        await task.done.wait()
    assert len(read_task(paths.audit_folder(), "")) == len(audit())


async def test_keep_days_holds_in_a_service_that_runs_on_and_is_asked_nothing(world, clock, monkeypatch):
    monkeypatch.setattr(mirror, "LOOK_AT_THE_DATE_S", 0.005, raising=False)

    async def go_to(day):
        clock.days = day
        await stage.until((paths.audit_folder() / f"{date.today() + timedelta(day)}.000.jsonl").exists)

    async with typed(world, audit={"keep_days": 3}) as stage:
        for day, question in enumerate("甲乙"):
            await go_to(day)
            await stage.ask(question)
        for day in (2, 3, 4):
            await go_to(day)
    assert remembered_questions() == ({"乙"}, {"乙"})


async def test_data_from_a_newer_version_is_refused_and_left_alone(world):
    await tool_result(world, world.fetches("/guide"))
    with closing(sqlite3.connect(paths.state_folder() / "voiced.db")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(VoicedError, match="newer voiced"):
        await tool_result(world, [])


def errand(config, state_folder, base, message, has_begun):
    """Fetches pages, sends a notification and fetches more."""
    writes.STOP_WINDOW_S = 0

    async def run():
        async with open_assistant(parse_config(config, "test"), state_folder, Proxies({}), [crawl]) as assistant:
            allowed = assistant.permits_for(Trace(assistant.core.log), TerminalAsker([], User("y", "y")))
            await allowed.trace.commit("input", text=message)
            has_begun.send(allowed.trace.id)
            pages = {"base": f"{base}/{allowed.trace.id}/", "pages": 2}
            for name, arguments in (("crawl", pages), ("send_notification", {"message": message}), ("crawl", pages)):
                await assistant.toolbox.run(
                    allowed, assistant.core.brake.token(), Call("", name, json.dumps(arguments))
                )
            allowed.trace.record("end", status="done", text="")

    anyio.run(run)


def kill_at_random(state_folder, kills):
    """Kills an errand when the server has seen some of it, then runs it again. Returns how the killed ones read."""
    processes, dice, endings = multiprocessing.get_context("forkserver"), random.Random(0), Counter()
    processes.set_forkserver_preload([__name__, "httpcore", "anyio._backends._asyncio"])
    with World().running() as world:
        world.pages["/hook"] = (200, {}, b"")
        config = settings(world, model=False, notify={"url": f"{world.url}/hook"})
        for number in range(kills):
            for is_killed in (True, False):
                (receiver, sender), goal = processes.Pipe(), len(world.requests) + dice.randrange(6)
                child = processes.Process(
                    target=errand, args=(config, state_folder, world.url, f"note {number}", sender)
                )
                child.start()
                trace_id = receiver.recv()
                if is_killed:
                    world.wait(lambda goal=goal: len(world.requests) >= goal)
                    time.sleep(dice.choice([0, dice.random() * 0.004]))
                    child.kill()
                child.join()
                assert is_killed or child.exitcode == 0
                endings.update(
                    event["status"] for event in read_task(state_folder / "audit", trace_id) if "status" in event
                )
    events = []
    for line in b"".join(path.read_bytes() for path in sorted(state_folder.glob("audit/*"))).splitlines():
        with suppress(ValueError):
            events.append(json.loads(line))
    urls = {event["action_id"]: event["url"].replace("/***", "/hook") for event in events if "url" in event}
    intents = Counter(urls.get(event["action_id"]) for event in events if event["event"] == "intent")
    assert Counter(world.url + request.path for request in world.requests) <= intents
    notes = Counter(request.body for request in world.requests if request.body)
    assert set(notes.values()) == {1}
    return endings + Counter(requests=len(world.requests), notifications=len(notes))


def test_after_a_kill_all_that_arrived_is_logged_and_nothing_is_sent_twice():
    endings = kill_at_random(paths.state_folder(), 12)
    assert endings[UNKNOWN]
    assert endings["interrupted"]
    with closing(sqlite3.connect(paths.state_folder() / "voiced.db")) as database:
        assert {status for (status,) in database.execute("SELECT status FROM tasks")} == {"done", "interrupted"}


@pytest.mark.anyio
@pytest.mark.parametrize("is_unlocked_in_time", [True, False])
async def test_a_locked_database_holds_up_neither_a_task_nor_the_log(world, is_unlocked_in_time):
    world.script += [world.fetches("/guide"), world.fetches("/slow")]
    async with typed(world) as stage:
        other = sqlite3.connect(paths.state_folder() / "voiced.db", isolation_level=None)
        other.execute("BEGIN IMMEDIATE")
        task = stage.begin()
        await world.until(lambda: "/slow" in world.paths)
        stage.core.stop()
        await task.done.wait()
        await stage.until(lambda: audit("end"))
        assert (len(audit("sent")), len(audit("stop"))) == (len(world.requests), 1)
        if is_unlocked_in_time:
            other.execute("ROLLBACK")
    assert other.execute("SELECT status FROM tasks").fetchall() == ([("stopped",)] if is_unlocked_in_time else [])
    other.close()
