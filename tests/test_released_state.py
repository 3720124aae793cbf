"""A state folder that the first release (commit 5f0d4ae) wrote opens whole.

Against the loopback world, it fetched a page into the library, sent a notification, was stopped during a download, and
was given a reminder, a host and a volume. The files must never be written again by a later version.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.stage import typed, voiced
from voiced import paths
from voiced.audit import history
from voiced.audit.store import open_store

pytestmark = pytest.mark.anyio
RELEASED = Path(__file__).parent / "released_state"


def printed(*arguments):
    result = voiced(*arguments, "--json")
    assert (result.returncode, result.stderr) == (0, "")
    return list(map(json.loads, result.stdout.splitlines()))


def rows(path):
    with closing(sqlite3.connect(path)) as database:
        database.row_factory = sqlite3.Row
        tables = [name for (name,) in database.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")]
        return {table: list(map(dict, database.execute(f"SELECT * FROM {table}"))) for table in tables}


async def test_nothing_is_lost_and_all_is_still_in_use(world):
    folder = shutil.copytree(RELEASED, paths.state_folder())
    before = {name: rows(folder / name) for name in ("voiced.db", "library.db")}
    assert all(before["voiced.db"].values())
    (log,) = folder.glob("audit/*.jsonl")
    events = list(map(json.loads, log.read_text("utf-8").splitlines()))
    latest = events[-1]["trace_id"]
    assert printed("log") == [event for event in events if event["trace_id"] == latest]

    async with typed(world, model=False, audit={"keep_days": None}) as stage:
        assert [reminder.label for reminder in await stage.reminders.all()] == ["交材料"]
        assert (await stage.ask("现在几点"))["status"] == "done"

    for name, tables in before.items():
        after = rows(folder / name)
        for table, kept in tables.items():
            assert [old for old in kept if not any(old.items() <= new.items() for new in after[table])] == []
    assert printed("log", latest) == [event for event in events if event["trace_id"] == latest]
    assert [page["title"] for page in printed("library", "list", "居住证")] == ["灵活就业参保办理指南"]
    with open_store(folder) as store:
        assert [task["status"] for task in history.tasks(store.database, "", None)] == ["done", "stopped", "done"]
        assert (store.remembered(), store.allowed_hosts()) == ([("127.0.0.1", "GET")], [("example.org", "S2")])
        assert store.settings()["volume"] == 0.5
