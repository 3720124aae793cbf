"""The agent that needs no model: keywords, search, fetch, and the page's own words."""

import json
import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from voiced.agent.keywords import is_lookup, keywords, relevance
from voiced.agent.turn import Rounds, Turn, TurnError
from voiced.brake import Brake
from voiced.config import Config
from voiced.errors import RefusedError
from voiced.language import Language
from voiced.tools.pages import Page
from voiced.tools.search import Hits
from voiced.tools.toolbox import Call, Toolbox

MIN_RELEVANCE = 0.4
MAX_PAGES = 3
SECTION_CHARS = {"zh": 150, "en": 400}


class BuiltinAgent:
    def __init__(self, brake: Brake, toolbox: Toolbox, config: Config) -> None:
        self._brake, self._toolbox, self._config = brake, toolbox, config
        self._lines = config.locale.lines

    async def answer(self, turn: Turn) -> None:
        topic = keywords(turn.question)
        if topic and is_lookup(turn.question):
            turn.permits.trace.record("thought", text=f"keywords: {topic}")
            turn.output.write(await self._look_up(turn, topic))
        else:
            turn.output.write(self._lines.needs_model)
        await turn.output.finish()

    async def _look_up(self, turn: Turn, topic: str) -> str:
        rounds = Rounds(self._brake, self._toolbox, self._config.budget, turn)

        def calls(tool: str, *arguments: dict[str, str]) -> Iterator[Call]:
            """One for each set of arguments, and then those that the user put off."""
            yield from (Call(tool, tool, json.dumps(values)) for values in arguments)
            yield from rounds.take_deferred()

        for search in calls("search_public_info", {"query": topic}):
            await rounds.run([search])
        if not isinstance(search.result, Hits):
            return self._explain(search, self._lines.search_failed)
        scored = [
            (relevance(topic, hit.title + hit.snippet), relevance(topic, hit.title), hit)
            for hit in search.result.results
        ]
        hits = [
            hit
            for overall, _, hit in sorted(scored, key=lambda entry: -entry[0] - entry[1])
            if overall >= MIN_RELEVANCE
        ]
        pages: list[Page] = []
        failed = None
        for fetch in calls("fetch_page", *({"url": hit.url} for hit in hits[:MAX_PAGES])):
            if rounds.spent or (pages and pages[-1].sections):
                break
            await rounds.run([fetch])
            if not isinstance(page := fetch.result, Page):
                failed = fetch
            elif relevance(topic, page.title + page.excerpt) >= MIN_RELEVANCE:
                pages.append(page)
        best = max(pages, key=lambda page: bool(page.sections), default=None)
        turn.sources[:] = [source for source in turn.sources if best and source["url"] == best.source_url]
        if best:
            return read_out(best, self._config.locale)
        if failed:
            return self._explain(failed, self._lines.page_failed)
        return self._lines.out_of_budget if hits and rounds.spent else self._lines.nothing_found.format(topic=topic)

    def _explain(self, call: Call, spoken: str) -> str:
        if isinstance(call.error, RefusedError):
            return self._lines.not_allowed
        raise TurnError(str(call.error), spoken)


def read_out(page: Page, language: Language) -> str:
    lines, limit = language.lines, SECTION_CHARS[language.code]
    answer = lines.source.format(site=page.site_name or urlsplit(page.source_url).hostname, title=page.title)
    parts = [(label, page.sections[name]) for name, label in lines.sections.items() if name in page.sections]
    is_cut = False
    for label, text in parts or [("", page.excerpt.removeprefix(page.title))]:
        sentences = _sentences(text, language)
        # A guide's list of papers must not sound complete when it is not.
        is_cut |= len(sentences) > limit
        ends = [mark.end() for mark in re.finditer(r"[。；，]|[.;,] ", sentences[:limit])]
        answer += label + (sentences if len(sentences) <= limit else sentences[: max(ends, default=limit)])
    return (answer + lines.see_page * is_cut).strip()


def _sentences(text: str, language: Language) -> str:
    """The lines as running text, without their bullets and numbers."""
    end = language.words.full_stop + " " * (language.code == "en")
    items = (
        re.sub(r"^(?:[-•·]|\d+[.、．](?!\d)|[（(][\d一二三四五六七八九十]+[)）])\s*", "", line)
        for line in text.splitlines()
    )
    return "".join(item.replace("|", " ").rstrip("。；;.，,：: ") + end for item in items if item.strip())
