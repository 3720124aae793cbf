"""The pages that the user has let in, with a full-text index that works for Chinese. Every method blocks."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from voiced.audit.database import Database, open_database
from voiced.evidence.overlap import ON_TOPIC, subject_words, topic_shares
from voiced.lexicon.terms import lexicon
from voiced.reading.document import Document
from voiced.tools.masking import masked

_SCHEMA = """
CREATE TABLE IF NOT EXISTS pages (id INTEGER PRIMARY KEY AUTOINCREMENT, url UNIQUE, title, published_at, fetched_at);
CREATE TABLE IF NOT EXISTS documents (id INTEGER PRIMARY KEY, json);
CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(title, body, content='');
"""
_KEPT = {"title", "issuer", "doc_number", "published_at", "is_lapsed", "site_name", "text", "sections"}
# SQLite's own tokenizers take a Chinese sentence for one word, or cannot find a word of two characters.
_TERM = re.compile(r"(?=([\u3400-\u9fff]{2}))|(?<![a-z\d])([a-z\d]{1,5})")
_MAX_TERMS = 24
_CANDIDATES = 20


@dataclass(frozen=True)
class Entry:
    id: int
    url: str
    title: str
    published_at: str | None
    fetched_at: str


class Library:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._run = database.run
        self._run("PRAGMA secure_delete = ON")

    def add(self, document: Document, url: str, fetched_at: str) -> Entry:
        """Replaces an earlier copy from the same address."""
        kept = Document.model_validate(_masked(document.model_dump(include=_KEPT)))
        with self._database.transaction():
            for (old,) in self._run("SELECT id FROM pages WHERE url = ?", [url]):
                self._remove(old)
            facts = url, kept.title, kept.published_at, fetched_at
            self._run("INSERT INTO pages VALUES (NULL, ?, ?, ?, ?)", facts)
            ((number,),) = self._run("SELECT last_insert_rowid()")
            self._run("INSERT INTO documents VALUES (?, ?)", [number, kept.model_dump_json(include=_KEPT)])
            self._run("INSERT INTO terms (rowid, title, body) VALUES (?, ?, ?)", [number, *_terms(kept)])
        return Entry(number, *facts)

    def entries(self) -> list[Entry]:
        return [Entry(*row) for row in self._run("SELECT * FROM pages ORDER BY id")]

    def delete(self, numbers: list[int]) -> None:
        """Leaves none of their words in the file."""
        with self._database.transaction():
            for number in numbers:
                self._remove(number)
            self._run("INSERT INTO terms (terms) VALUES ('optimize')")
        self._run("PRAGMA wal_checkpoint(TRUNCATE)")

    def search(self, topic: str, count: int = 3) -> list[tuple[Entry, Document]]:
        """Of pages that are as much about the topic, the newer comes first."""
        words = subject_words(topic)
        official = (other for word in words for other in lexicon().official.get(word, ())[:1])
        terms = _terms_in(" ".join([*words, *official]))[:_MAX_TERMS]
        query = " OR ".join(f'"{term}"' for term in terms)
        best = "SELECT rowid FROM terms WHERE terms MATCH ? ORDER BY bm25(terms, 8, 1) LIMIT ?"
        with self._database.lock:
            found = [self._load(number) for (number,) in (self._run(best, [query, _CANDIDATES]) if query else ())]
        in_titles = topic_shares(topic, [entry.title for entry, _ in found])
        in_pages = topic_shares(topic, [entry.title + document.text for entry, document in found])
        scored = [
            (in_page + in_titles[at], found[at][0].published_at or "", -at)
            for at, in_page in enumerate(in_pages)
            if in_page >= ON_TOPIC
        ]
        return [found[-at] for _, _, at in sorted(scored, reverse=True)[:count]]

    def _load(self, number: int) -> tuple[Entry, Document]:
        (*facts, stored), *_ = self._run("SELECT * FROM pages JOIN documents USING (id) WHERE id = ?", [number])
        return Entry(*facts), Document.model_validate(json.loads(stored))

    def _remove(self, number: int) -> None:
        # An index without a copy of the text must be told what it held.
        self._run(
            "INSERT INTO terms (terms, rowid, title, body) VALUES ('delete', ?, ?, ?)",
            [number, *_terms(self._load(number)[1])],
        )
        for table in ("pages", "documents"):
            self._run(f"DELETE FROM {table} WHERE id = ?", [number])


def _terms(document: Document) -> list[str]:
    return [" ".join(_terms_in(text)) for text in (document.title, document.text)]


def _terms_in(text: str) -> list[str]:
    """Each term once: counting repeats would make the index several times as large and slow."""
    return list(dict.fromkeys(map("".join, _TERM.findall(text.casefold()))))


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _masked(inner) for name, inner in value.items()}
    return masked(value) if isinstance(value, str) else value


@contextmanager
def open_library(state_folder: Path) -> Iterator[Library]:
    with open_database(state_folder / "library.db", [_SCHEMA]) as database:
        yield Library(database)
