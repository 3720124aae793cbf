"""What voiced listens for and what it says, in each language."""

from voiced.language.english import ENGLISH
from voiced.language.mandarin import MANDARIN
from voiced.language.parts import Language, LanguageCode, Lines, Phrases, Words

__all__ = ["ENGLISH", "LANGUAGES", "MANDARIN", "Language", "LanguageCode", "Lines", "Phrases", "Words"]

LANGUAGES: dict[str, Language] = {"zh": MANDARIN, "en": ENGLISH}
