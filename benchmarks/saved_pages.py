"""Saved pages, a plain search engine over them, and the questions that are asked of them."""

import json
import re
import sqlite3
from pathlib import Path

from voiced.reading.read import read

OPENING_CHARS = 160  # a fact counts if it comes this early in the answer


def rows(*files):
    return [json.loads(line) for file in files for line in Path(file).read_text("utf-8").splitlines()]


def holds(text, facts, within=None):
    squeezed = "".join(text.split())[:within]
    return any("".join(fact.split()) in squeezed for fact in facts)


class SavedPages:
    """Searched by SQLite's BM25 over pairs of characters. Like a real engine, it always has a best guess."""

    def __init__(self, folder):
        self.files = {file.name: file for file in sorted(Path(folder).glob("*.html"))}
        self.documents = {name: read(file.read_bytes(), "text/html", "") for name, file in self.files.items()}
        self._index = sqlite3.connect(":memory:", check_same_thread=False)
        self._index.execute("CREATE VIRTUAL TABLE pages USING fts5(name UNINDEXED, title, body)")
        for name, document in self.documents.items():
            texts = (" ".join(_pairs(text)) for text in (document.title, document.text))
            self._index.execute("INSERT INTO pages VALUES (?, ?, ?)", [name, *texts])

    def search(self, query):
        terms = " OR ".join(f'"{pair}"' for pair in set(_pairs(query)))
        best = "SELECT name FROM pages WHERE pages MATCH ? ORDER BY bm25(pages, 0, 5, 1) LIMIT 10"
        return [name for (name,) in self._index.execute(best, [terms])] if terms else []


def _pairs(text):
    return re.findall(r"(?=([^\W_]{2}))", text.lower())
