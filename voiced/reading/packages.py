"""Checks a ZIP archive before a library unpacks it, and says which Office format it holds."""

import io
import re
import zipfile
import zlib
from typing import Literal

from voiced.errors import VoicedError
from voiced.reading import limits

# Only cells with a value: those that are merely formatted close themselves.
_CELL = re.compile(rb"""<(?:\w{1,9}:)?c\s[^<>]{0,80}?(?<!\w)r=["']([A-Za-z]{1,7})(\d{1,10})["'][^<>/]{0,200}>""")


def office_format(body: bytes) -> Literal["docx", "xlsx"]:
    try:
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            members = archive.infolist()
            names = archive.namelist()
            is_word = any(name.startswith("word/document") for name in names)
            if not is_word and "xl/workbook.xml" not in names:
                raise VoicedError("The file is a ZIP archive, or a format built on one other than DOCX and XLSX.")
            if any(member.flag_bits & 1 for member in members):
                raise VoicedError("The file is encrypted; it needs a password.")
            limits.refuse_above(limits.UNPACKED_BYTES, sum(member.file_size for member in members), "bytes unpacked")
            tags = 0
            for member in members:
                # Reading up to the declared size fails the checksum of a member that understates it.
                with archive.open(member) as file:
                    content = file.read(member.file_size + 1)
                if is_word and member.filename.endswith(".xml"):
                    tags += content.count(b"<") - content.count(b"</")
                    limits.refuse_above(limits.WORD_TAGS, tags, "tags")
                elif member.filename.startswith("xl/worksheets/"):
                    limits.refuse_above(limits.CELLS, _area(content), "table cells")
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError) as error:
        raise VoicedError("The file is damaged or incomplete.") from error
    return "docx" if is_word else "xlsx"


def _area(sheet: bytes) -> int:
    """The library allocates the whole rectangle around a sheet's values, however few they are."""
    rows = set()
    letters = set()
    for cell in _CELL.finditer(sheet):
        letters.add(cell[1])
        rows.add(int(cell[2]))
    columns = [sum((letter & 31) * 26**place for place, letter in enumerate(reversed(name))) for name in letters]
    return (max(rows) - min(rows) + 1) * (max(columns) - min(columns) + 1) if rows else 0
