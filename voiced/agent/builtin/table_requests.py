"""Reads a request for a table: of what, and how far back."""

from dataclasses import dataclass
from datetime import date

from voiced.agent.everyday.numbers import number
from voiced.evidence.phrases import keywords
from voiced.gateway.addresses import WRITTEN_ADDRESS
from voiced.language.everyday import Grammar, grammar_of
from voiced.language.everyday.parts import kept_words

_A_FEW = 3


@dataclass(frozen=True)
class TableRequest:
    topic: str
    kind: str
    days: int | None
    count: int | None
    url: str | None


def table_request(question: str) -> TableRequest | None:
    address = WRITTEN_ADDRESS.search(question)
    text = WRITTEN_ADDRESS.sub(" ", question)
    grammar = grammar_of(text)
    find = grammar.whole_words
    is_names = bool(find("$names").search(text))
    if not (find("$table").search(text) or (is_names and find("$take").search(text))):
        return None
    how_many = find("$how_many").search(text)
    span = find("$span").search(text)
    rest = text
    # What only says "the latest" goes too, since a table holds the latest anyway.
    for term in ("$how_many", "$span", "$table", "$take", "$newest"):
        rest = find(term).sub(" ", rest)
    return TableRequest(
        keywords(rest)[:100] or "政策文件",
        "names" if is_names else "documents",
        span and _days(kept_words(span), grammar),
        how_many and int(number(kept_words(how_many)["count"], grammar)),
        address and address[0],
    )


def _days(span: dict[str, str], grammar: Grammar) -> int:
    """ "Last month" reaches back to the first of that month, so that it holds both things that people mean by it."""
    today = date.today()
    unit: int = grammar.value("span_unit", span["span_unit"])
    so_far = {7: today.weekday(), 31: today.day - 1, 366: today.timetuple().tm_yday - 1}.get(unit, 0)
    if "is_this" in span:
        return max(so_far, 1)
    if "is_previous" in span:
        return unit + so_far
    if "fraction" in span:
        return round(unit / 2)
    return round(unit * (_A_FEW if "is_few" in span else number(span.get("count", "1"), grammar)))
