"""The grammar of everyday requests, one for each language. parts.py explains the notation."""

import re

from voiced.language.everyday.english import ENGLISH_GRAMMAR
from voiced.language.everyday.mandarin import MANDARIN_GRAMMAR
from voiced.language.everyday.parts import Grammar

__all__ = ["GRAMMARS", "Grammar", "grammar_of"]

GRAMMARS = {"zh": MANDARIN_GRAMMAR, "en": ENGLISH_GRAMMAR}


def grammar_of(text: str) -> Grammar:
    """By the script that the text begins in, since people mix languages whatever the setting."""
    is_english = re.match(r"[^\u3400-\u9fff]*$|\W*(?:[A-Za-z']+\W+){2}", text)
    return ENGLISH_GRAMMAR if is_english else MANDARIN_GRAMMAR
