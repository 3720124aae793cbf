"""Characters that text from a page, a model or a server must not bring into a terminal, a journal or a file."""

import re

# Control characters but tab and line feed, overrides of the writing direction, and halves of a surrogate pair.
UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def well_formed(text: str) -> str:
    """JSON can spell half of a surrogate pair, which UTF-8 cannot. Two halves are joined, and a lone one is dropped."""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")
