"""Search results, and their order."""

import re
from datetime import date
from urllib.parse import urlsplit

from pydantic import BaseModel, Field

from voiced.tools.keywords import bearing, relevance

_OFFICIAL = re.compile(r"(?:^|\.)gov(?:\.[a-z]{2})?$")


class Hit(BaseModel):
    title: str
    url: str
    snippet: str | None = None
    published_at: str | None = None
    is_from_own_site: bool = Field(default=False, exclude=True)

    def bearing(self, topic: str) -> float:
        return bearing(topic, self.title, self.snippet or "")


class Hits(BaseModel):
    results: list[Hit]
    note: str | None = None


def ranked(hits: list[Hit], topic: str, place: str | None) -> list[Hit]:
    """Of those that bear on the topic about equally, official sources come first, then local and recent ones."""

    def score(hit: Hit) -> float:
        is_official = hit.is_from_own_site or bool(_OFFICIAL.search(urlsplit(hit.url).hostname or ""))
        is_local = hit.is_from_own_site or bool(place and place.removesuffix("市") in hit.title + (hit.snippet or ""))
        fit = hit.bearing(topic) + relevance(topic, hit.title)
        return fit + 0.6 * is_official + 0.3 * is_local + 0.3 * _freshness(hit.published_at)

    return sorted({hit.url: hit for hit in reversed(hits)}.values(), key=score)[::-1]


def _freshness(published_at: str | None) -> float:
    """Halves every two years. An undated page counts as that old."""
    try:
        return float(0.5 ** (max((date.today() - date.fromisoformat(published_at or "")).days, 0) / 730))
    except ValueError:
        return 0.5
