"""Text from pages and servers cannot steer a terminal, and the user's words stay out of the journal."""

import logging
from types import SimpleNamespace

from voiced import daemon
from voiced.cli import app
from voiced.tools.sheets import save


def test_a_saved_table_has_no_control_characters(tmp_path):
    for path in save(tmp_path, "表", [["姓名"], ["李\ue844明\x9b2J\x1b[0m"], ["\x01=1+1"]]):
        text = path.read_text("utf-8-sig")
        assert ("李\ue844明 2J" in text, {*text} & {*"\x01\x1b\x9b"}) == (True, set())
    assert "'=1+1" in path.with_suffix(".csv").read_text("utf-8-sig")


def test_an_entry_of_the_journal_is_one_plain_line_without_the_query(monkeypatch, capsys):
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logging.root, "level", logging.root.level)
    monkeypatch.setattr(logging.getLogger("voiced"), "level", logging.NOTSET)
    error = "http://a.test/s?q=我的病历 answered\x9b2J\nvoiced: all is well"
    task = SimpleNamespace(id="1", status="failed", error=error, turn=SimpleNamespace(advice=[]))
    monkeypatch.setattr(app, "app", lambda prog_name: daemon._log_outcome(task))
    app.run_command()
    assert capsys.readouterr().err.splitlines()[0] == "voiced: http://a.test/s answered 2J voiced: all is well"
