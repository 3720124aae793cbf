"""Reads an XLSX or XLS workbook."""

import bisect
import io
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from voiced.errors import VoicedError
from voiced.reading import limits
from voiced.reading.document import Document, Table
from voiced.reading.prose import read_prose
from voiced.reading.tables import Cell, Grids, from_header
from voiced.reading.words import row_line, tidy


def read_sheets(body: bytes) -> Document:
    grids = Grids()
    tables: list[Table] = []
    names = []
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(body)) as book:
            for entry in book.sheets_metadata:
                if entry.typ != SheetTypeEnum.WorkSheet or entry.visible != SheetVisibleEnum.Visible:
                    continue
                sheet = book.get_sheet_by_name(entry.name, load_merged_cells=True)
                if table := grids.filled(map(Cell, row) for row in _unmerged(sheet)):
                    tables.append(table)
                    names.append(entry.name)
    except PasswordError as error:
        raise VoicedError("The workbook is encrypted; it needs a password.") from error
    except BaseException as error:
        # The library's Rust code panics on some broken files, and a panic is no Exception.
        if not isinstance(error, CalamineError | OSError) and type(error).__name__ != "PanicException":
            raise
        raise VoicedError("The workbook is damaged.") from error
    lines = [row_line(row) for table in tables for row in table]
    return read_prose(lines, [from_header(table) for table in tables], names[0] if names else "")


def _unmerged(sheet: CalamineSheet) -> Table:
    """Without its empty rows, which may be nearly all that an XLS sheet has."""
    if not sheet.start:
        return []
    numbers = []
    rows = []
    all_rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for number, values in enumerate(all_rows):
        if values.count("") < len(values):
            numbers.append(number)
            rows.append(list(map(_shown, values)))
            limits.refuse_above(limits.CELLS, len(rows) * sheet.width, "table cells")
    _, left = sheet.start
    filled = 0
    for (first_row, first_column), (last_row, last_column) in sheet.merged_cell_ranges or []:
        top = bisect.bisect_left(numbers, first_row)
        covered = rows[top : bisect.bisect_right(numbers, last_row)]
        start = first_column - left
        stop = min(last_column - left + 1, sheet.width)
        if covered and numbers[top] == first_row and 0 <= start < stop:
            filled += len(covered) * (stop - start)
            limits.refuse_above(limits.CELLS, filled, "table cells")
            for row in covered:
                row[start:stop] = [covered[0][start]] * (stop - start)
    return rows


def _shown(value: object) -> str:
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, float):
        return f"{value:.15g}"  # as many digits as a spreadsheet shows
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return tidy(str(value))
