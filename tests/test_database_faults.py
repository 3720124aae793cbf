"""Each fault of a database gets its own remedy."""

import sqlite3
from contextlib import closing

import pytest

from voiced.audit.database import open_database
from voiced.errors import VoicedError

STEPS = ["CREATE TABLE notes (text);"]


@pytest.fixture
def path(tmp_path):
    with open_database(path := tmp_path / "some.db", STEPS) as database:
        database.run("INSERT INTO notes VALUES ('kept')")
    return path


@pytest.mark.parametrize("start", [0, 4096], ids=["header", "table"])
def test_damage(path, start):
    path.write_bytes(path.read_bytes()[:start].ljust(8192, b"x"))
    with pytest.raises(VoicedError, match="It is damaged") as caught, open_database(path, STEPS) as database:
        database.run("SELECT * FROM notes")
    assert "space" not in str(caught.value)


def test_a_lock_at_the_opening(path):
    with closing(sqlite3.connect(path)) as other:
        other.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        with pytest.raises(VoicedError, match="Another program has locked"), open_database(path, STEPS, 0):
            pass


@pytest.mark.parametrize(("pragma", "remedy"), [("max_page_count = 2", "some space"), ("query_only = 1", "writable")])
def test_a_write_that_fails(path, pragma, remedy):
    with open_database(path, STEPS) as database:
        database.run(f"PRAGMA {pragma}")
        with pytest.raises(VoicedError, match=remedy), database.transaction():
            database.run("INSERT INTO notes VALUES (zeroblob(100000))")
