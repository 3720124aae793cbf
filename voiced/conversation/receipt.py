"""What voiced says after a stop."""

from collections import Counter

from voiced.language import Language


def receipt(departures: Counter[str], language: Language) -> str:
    lines = language.lines
    sent = [line.format(count=departures[kind]) for kind, line in lines.departures.items() if departures[kind]]
    return lines.stopped + (lines.already_sent.format(what=language.words.comma.join(sent)) if sent else "")
