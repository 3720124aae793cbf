"""Text to the phonetic symbols that Kokoro was trained on, for Mandarin and English in any mixture."""

import functools
import re
import subprocess

from pypinyin.contrib.tone_convert import to_finals, to_initials

from voiced.errors import VoicedError
from voiced.speech.neural.pinyin import HANZI, words_in_pinyin


def _table(spelled: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in spelled.split())


_INITIALS = _table("b=p p=pʰ m=m f=f d=t t=tʰ n=n l=l g=k k=kʰ h=x j=ʨ q=ʨʰ x=ɕ zh=ꭧ ch=ꭧʰ sh=ʂ r=ɻ z=ʦ c=ʦʰ s=s =")
_FINALS = _table(
    "a=a o=wo e=ɤ ê=ɛ er=ɚ ai=ai ei=ei ao=au ou=ou an=an en=ən ang=aŋ eng=əŋ ong=ʊŋ"
    " i=i ia=ja ie=je iao=jau iou=jou ian=jɛn in=in iang=jaŋ ing=iŋ iong=jʊŋ"
    " u=u ua=wa uo=wo uai=wai uei=wei uan=wan uen=wən uang=waŋ ueng=wəŋ v=y ve=ɥe van=ɥɛn vn=yn"
)
_INTERJECTIONS = _table("o=ɔ yo=jɔ n=ən ng=əŋ m=əm hm=xəm hng=xəŋ")
_TONES = _table("1=→ 2=↗ 3=↓ 4=↘ 5=")
_BUZZING_INITIALS = ("z", "c", "s", "zh", "ch", "sh", "r")
_MARKS = _table("，=, 、=, 。=. ！=! ？=? ：=: ；=; （=( ）=) 《=“ 》=” 「=“ 」=” 【=“ 】=”")
# Kokoro has one symbol for each English diphthong and affricate, which espeak writes with a tie.
_SOUNDS = _table("e^ɪ=A a^ɪ=I a^ʊ=W ɔ^ɪ=Y o^ʊ=O ə^ʊ=Q t^ʃ=ʧ d^ʒ=ʤ ə^l=ᵊl ʔn̩=tᵊn n̩=ᵊn ɚ=əɹ ɐ=ə r=ɹ x=k ɬ=l ʲ=")
_ACCENTS = {"en-us": _table("ɜːɹ=ɜɹ ɜː=ɜɹ ː= o=ɔ ɾ=T ʔ=t ^="), "en-gb": _table("e^ə=ɛː i^ə=ɪə ^=")}
_RUN = re.compile(
    rf"(?P<mandarin>[{HANZI}]+)"
    rf"|(?P<english>(?:[^\W{HANZI}]|[&@%+=])(?:[^\W{HANZI}]|[ '’&@%+=/-]|[.,:](?=\d)|\.(?=[A-Za-z]))*)"
    r"|(?P<mark>\S)"
)


def phonemes(text: str, accent: str = "en-us") -> str:
    parts = []
    for run in _RUN.finditer(text):
        if run["mandarin"]:
            parts += ["".join(map(syllable, word)) for word in words_in_pinyin(run[0])]
        else:
            parts.append(_english(run[0], accent) if run["english"] else _MARKS.get(run[0], run[0]))
    return re.sub(r" (?=[,.!?:;)”])|(?<=[(“]) ", "", " ".join(parts))


def syllable(pinyin: str) -> str:
    plain = pinyin[:-1]
    tone = _TONES[pinyin[-1]]
    initial = to_initials(plain)
    final = to_finals(plain)
    if plain in _INTERJECTIONS:
        sounds = _INTERJECTIONS[plain]
    else:
        sounds = _INITIALS[initial] + ("ɨ" if final == "i" and initial in _BUZZING_INITIALS else _FINALS[final])
    # The tone follows the vowel.
    return sounds[:-1] + tone + sounds[-1] if sounds[-1] in "nŋm" else sounds + tone


@functools.lru_cache(256)
def _english(words: str, accent: str) -> str:
    command = ["espeak-ng", "-q", "--ipa", "--tie=^", "-v", accent, "--stdin"]
    try:
        sounds = subprocess.run(command, input=words + "\n", capture_output=True, encoding="utf-8", check=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        raise VoicedError(f"English needs espeak-ng ({error}). Run: sudo apt-get install espeak-ng") from None
    sounds = re.sub(r"\([^)]*\)", "", sounds)
    for espeaks, kokoros in (_SOUNDS | _ACCENTS[accent]).items():
        sounds = sounds.replace(espeaks, kokoros)
    return " ".join(sounds.split())
