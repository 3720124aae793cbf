"""Checks a ZIP archive before a library unpacks it, and says which Office format it holds."""

import io
import zipfile
import zlib
from typing import Literal

from voiced.errors import VoicedError
from voiced.reading import limits
from voiced.reading.gaps import without_gaps


def checked_package(body: bytes) -> tuple[Literal["docx", "xlsx"], bytes]:
    """The format, and the archive to give to its library."""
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
            new_sheets = {}
            for member in members:
                # Reading up to the declared size fails the checksum of a member that understates it.
                with archive.open(member) as file:
                    content = file.read(member.file_size + 1)
                if is_word and member.filename.endswith(".xml"):
                    tags += content.count(b"<") - content.count(b"</")
                    limits.refuse_above(limits.WORD_TAGS, tags, "tags")
                elif member.filename.startswith("xl/worksheets/") and (sheet := without_gaps(content)):
                    new_sheets[member.filename] = sheet
            return "docx" if is_word else "xlsx", _repacked(archive, new_sheets) if new_sheets else body
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError) as error:
        raise VoicedError("The file is damaged or incomplete.") from error


def _repacked(archive: zipfile.ZipFile, replacements: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            copy.writestr(name, replacements.get(name) or archive.read(name))
    return packed.getvalue()
