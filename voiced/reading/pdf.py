"""Reads the text layer of a PDF."""

import re
from contextlib import closing
from unicodedata import east_asian_width, normalize

import pypdfium2  # type: ignore[import-untyped]

from voiced.errors import VoicedError
from voiced.reading import limits
from voiced.reading.document import Document
from voiced.reading.prose import read_prose
from voiced.reading.sections import is_heading
from voiced.reading.words import joined, tidy

_PAGE_NUMBER = re.compile(
    r"[-—–－ ]*\d{1,4}[-—–－ ]*|第 ?\d+ ?页.{0,10}|\d+ ?/ ?\d+|page \d+(?: of \d+)?", re.IGNORECASE
)
_NEW_PARAGRAPH = re.compile(
    r"[一二三四五六七八九十]+、|[（(][一二三四五六七八九十\d]+[)）]|\d+[、.．](?!\d)|第.{1,5}[章条] |\d+ \S+ "
)
_NARROWEST_TEXT = 40  # columns; shorter lines were not wrapped, however they compare with the rest


def read_pdf(body: bytes) -> Document:
    try:
        with closing(pypdfium2.PdfDocument(body)) as pdf:
            limits.refuse_above(limits.PDF_PAGES, len(pdf), "pages")
            lines = []
            characters = 0
            for page in pdf:
                with closing(page), closing(page.get_textpage()) as layer:
                    characters += layer.count_chars()
                    limits.refuse_above(limits.CHARACTERS, characters, "characters")
                    lines += _without_page_number(layer.get_text_range())
            title = tidy(pdf.get_metadata_value("Title"))
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise VoicedError("The PDF is encrypted; it needs a password.") from error
        raise VoicedError("The PDF is damaged or incomplete.") from error
    if not lines:
        raise VoicedError("The PDF has no text; it is probably a scan, which needs OCR.")
    return read_prose(paragraphs(lines), [], title)


def _without_page_number(text: str) -> list[str]:
    # Some fonts map characters to the radicals that look the same, which no search would match.
    text = re.sub("[\u2f00-\u2fdf]", lambda radical: normalize("NFKC", radical[0]), text)
    lines = [line for line in map(tidy, text.splitlines()) if line]
    return [line for at, line in enumerate(lines) if 0 < at < len(lines) - 1 or not _PAGE_NUMBER.fullmatch(line)]


def paragraphs(lines: list[str]) -> list[str]:
    """A PDF keeps no paragraphs. A line that reaches the margin in mid-sentence runs on into the next."""
    widths = [sum(1 + (east_asian_width(character) in "WFA") for character in line) for line in lines]
    margin = max(sorted(widths)[len(widths) * 9 // 10], _NARROWEST_TEXT)
    found: list[list[str]] = []
    runs_on = False
    for line, width in zip(lines, widths, strict=True):
        if runs_on and not _NEW_PARAGRAPH.match(line) and not is_heading(line):
            found[-1].append(line)
        else:
            found.append([line])
        runs_on = width > 0.85 * margin and not line.endswith(("。", "：", "！", "？"))
    return [joined(parts) for parts in found]
