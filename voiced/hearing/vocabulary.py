"""Text to tokens and back, for a model that may have only part of Whisper's vocabulary.

Scoring all 51,865 tokens is half of each decoding step, and Mandarin never uses most of them.
"""

import json
import re
from pathlib import Path

from faster_whisper.tokenizer import Tokenizer

KEPT_IDS_FILE = "kept_ids.json"
_BYTE_TOKENS = 256
# Tokens are numbered by frequency. These cover the English words that Mandarin speakers mix in.
_COMMON_TOKENS = 12_000
# Tokens spell each byte as one character: Ġ is a space, Ģ to ¿ continue a character, and the rest begin
# Chinese characters and punctuation.
_CHINESE = re.compile("Ġ?[Ģ-Ń¡-¿]*(?:[âãä-éï][Ģ-Ń¡-¿]*)*")
_KANA = re.compile("ã[ģĤĥ]")
_ASCII = re.compile("Ġ?[!-~]+")


def mandarin_ids(tokens: list[str]) -> list[int]:
    def is_used(number: int, token: str) -> bool:
        if _ASCII.fullmatch(token):
            return number < _COMMON_TOKENS or not any(map(str.isalpha, token))
        return number < _BYTE_TOKENS or bool(_CHINESE.fullmatch(token) and not _KANA.search(token))

    specials = range(tokens.index("<|endoftext|>"), tokens.index("<|notimestamps|>") + 1)
    return [*(number for number, token in enumerate(tokens[: specials.start]) if is_used(number, token)), *specials]


class Vocabulary:
    def __init__(self, tokenizer: Tokenizer, folder: Path) -> None:
        self._tokenizer = tokenizer
        kept = folder / KEPT_IDS_FILE
        self._old_ids = json.loads(kept.read_bytes()) if kept.exists() else range(2**16)
        self._new_ids = {old: new for new, old in enumerate(self._old_ids)}
        self.previous = self._new_ids[tokenizer.sot_prev]
        self.no_timestamps = self._new_ids[tokenizer.no_timestamps]
        self.start = [self._new_ids[old] for old in tokenizer.sot_sequence]

    def encode(self, text: str) -> list[int]:
        ids = []
        for old in self._tokenizer.encode(" " + text if text and text[0].isascii() else text):
            spelling = self._tokenizer.tokenizer.id_to_token(old)
            while spelling:
                # A token that was left out is spelled with the longest ones that were kept.
                starts = ((size, self._id(spelling[:size])) for size in range(len(spelling), 0, -1))
                size, new = next((size, new) for size, new in starts if new is not None)
                ids.append(new)
                spelling = spelling[size:]
        return ids

    def decode(self, ids: list[int]) -> str:
        # A character cut short by the token limit decodes as U+FFFD.
        return str(self._tokenizer.decode([self._old_ids[new] for new in ids])).replace("\ufffd", "")

    def _id(self, spelling: str) -> int | None:
        return self._new_ids.get(self._tokenizer.tokenizer.token_to_id(spelling))
