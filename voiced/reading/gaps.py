"""Closes the empty rows and columns of an XLSX sheet.

The library allocates the whole rectangle around a sheet's values, however few they are, and a stray space in the last
row makes that a gigabyte. Empty rows and columns are no part of a table anyway.
"""

import bisect
import functools
import re
from collections.abc import Sequence

from voiced.reading import limits

_TOLERATED_CELLS = 100_000
_PLACE = rb"([A-Za-z]{1,7})(\d{1,10})"
_CELL_START = rb"""<(?:\w{1,9}:)?c\s[^<>]{0,80}?(?<!\w)r=["']"""
# Only cells with a value: those that are merely formatted close themselves.
_FILLED_CELL = re.compile(_CELL_START + _PLACE + rb"""["'][^<>/]{0,200}>""")
_ANY_CELL = re.compile(rb"(%b)%b" % (_CELL_START, _PLACE))
_MERGED = re.compile(rb"""(<(?:\w{1,9}:)?mergeCell\s+ref=["'])%b:%b""" % (_PLACE, _PLACE))


def without_gaps(sheet: bytes) -> bytes | None:
    """None if the gaps are too small to matter."""
    row_numbers = set()
    letters = set()
    for cell in _FILLED_CELL.finditer(sheet):
        letters.add(cell[1])
        row_numbers.add(int(cell[2]))
    rows = sorted(row_numbers)
    columns = sorted(set(map(_column_number, letters)))
    limits.refuse_above(limits.CELLS, len(rows) * len(columns), "table cells")
    if _extent(rows) * _extent(columns) - len(rows) * len(columns) <= _TOLERATED_CELLS:
        return None

    def place(column: bytes, row: bytes, *, is_start: bool) -> bytes:
        """A place in a gap goes to the next one in use if it starts a range, and otherwise to the one before."""
        new_column = _renumbered(_column_number(column), columns, is_start=is_start)
        return b"%b%d" % (_column_name(new_column), _renumbered(int(row), rows, is_start=is_start))

    def merged(area: re.Match[bytes]) -> bytes:
        return b"%b%b:%b" % (area[1], place(area[2], area[3], is_start=True), place(area[4], area[5], is_start=False))

    return _MERGED.sub(merged, _ANY_CELL.sub(lambda cell: cell[1] + place(cell[2], cell[3], is_start=True), sheet))


def _extent(used: Sequence[int]) -> int:
    return used[-1] - used[0] + 1 if used else 0


def _renumbered(number: int, used: Sequence[int], *, is_start: bool) -> int:
    return bisect.bisect_left(used, number) + 1 if is_start else max(bisect.bisect_right(used, number), 1)


@functools.lru_cache(1024)
def _column_number(name: bytes) -> int:
    return sum((letter & 31) * int(26**place) for place, letter in enumerate(reversed(name)))


def _column_name(number: int) -> bytes:
    higher, last = divmod(number - 1, 26)
    return (_column_name(higher) if higher else b"") + bytes([ord("A") + last])
