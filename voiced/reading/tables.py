"""Fills in the merged cells of a table, and finds its header."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from voiced.reading import limits
from voiced.reading.document import Table

_WIDEST_SPAN = 1000  # browsers stop there too


class Cell(NamedTuple):
    text: str
    rows: int = 1
    columns: int = 1


class Grids:
    """Builds one document's tables, which share an allowance because a few spans can stand for a great many cells."""

    def __init__(self) -> None:
        self._cells = 0
        self._characters = 0

    def filled(self, rows: Iterable[Iterable[Cell]]) -> Table:
        table: list[dict[int, str]] = []
        hanging: dict[int, tuple[str, int]] = {}
        for at, cells in enumerate(rows):
            hanging = {column: (text, end) for column, (text, end) in hanging.items() if end > at}
            row = {column: text for column, (text, _) in hanging.items()}
            column = 0
            self._count(len(row), sum(map(len, row.values())))
            for cell in cells:
                self._count(cell.columns, cell.columns * len(cell.text))
                while column in row:
                    column += 1
                for covered in range(column, column + cell.columns):
                    row[covered] = cell.text
                    if cell.rows > 1:
                        hanging[covered] = (cell.text, at + cell.rows)
            if any(row.values()):
                table.append(row)
        used = sorted({column for row in table for column, text in row.items() if text})
        self._count(max(len(used) * len(table) - sum(map(len, table)), 0), 0)
        return [[row.get(column, "") for column in used] for row in table]

    def _count(self, cells: int, characters: int) -> None:
        self._cells += cells
        self._characters += characters
        limits.refuse_above(limits.CELLS, self._cells, "table cells")
        limits.refuse_above(limits.CHARACTERS, self._characters, "characters in tables")


def span(attribute: str | None) -> int:
    digits = re.match(r"\s*(\d{1,9})", attribute) if attribute else None
    return min(max(int(digits[1]), 1), _WIDEST_SPAN) if digits else 1


def from_header(table: Table) -> Table:
    """Without the captions above the header, which fill one cell or one merged cell, and a line such as 单位：元."""
    for at, row in enumerate(table[:6]):
        if len({cell for cell in row if cell and not re.match(r".{2,8}[:：].|.{2,8}[)）][:：]", cell)}) > 1:
            return table[at:]
    return table
