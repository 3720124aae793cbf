"""Sizes above any real document, past which reading one would exhaust a small machine."""

from voiced.errors import VoicedError

FILE_BYTES = 100_000_000
MARKUP_BYTES = 20_000_000
UNPACKED_BYTES = 200_000_000
TAGS = 500_000
WORD_TAGS = 3_000_000
PDF_PAGES = 2_000
CELLS = 2_000_000
CHARACTERS = 20_000_000


def refuse_above(limit: int, count: int, unit: str) -> None:
    if count > limit:
        raise VoicedError(f"The document is too large to read: it has more than {limit:,} {unit}.")
