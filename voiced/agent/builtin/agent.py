"""The agent that needs no model: lookups in the page's own words, their follow-ups, tables and the weather."""

import re
import time
from dataclasses import asdict
from datetime import date

import anyio

from voiced.agent import wording
from voiced.agent.builtin import requests
from voiced.agent.builtin.lookup import Lookup
from voiced.agent.builtin.reading_out import Reading
from voiced.agent.rounds import Workshop
from voiced.agent.tables import Table
from voiced.agent.turn import Turn, TurnError
from voiced.audit.log import AuditError
from voiced.errors import BlockedError, DeniedError, NoSourceError, RefusedError, VoicedError
from voiced.tools.keywords import keywords, place_for, relevance
from voiced.tools.pages import Page
from voiced.tools.passages import passages
from voiced.tools.toolbox import ArgumentsError
from voiced.tools.weather import Forecast, UnknownPlaceError

FOLLOW_UP_WITHIN_S = 600
_FOLLOW_UP_CHARS = 200


class BuiltinAgent:
    def __init__(self, workshop: Workshop) -> None:
        self._workshop, self._config, self._language = workshop, workshop.config, workshop.config.locale
        self._lines = self._language.lines
        self._reading: Reading | None = None
        self._weather_place: str | None = None
        self._city_was_asked = False
        self._answered_at = 0.0

    async def answer(self, turn: Turn) -> None:
        if time.time() - self._answered_at > FOLLOW_UP_WITHIN_S:
            self._reading = self._weather_place = None
        try:
            answer = await self._answer(turn)
        except (DeniedError, NoSourceError, UnknownPlaceError) as error:
            answer, self._city_was_asked = self._spoken(error), isinstance(error, UnknownPlaceError)
        except AuditError:
            raise
        except VoicedError as error:
            raise TurnError(str(error), self._spoken(error)) from error
        self._answered_at = time.time()
        turn.output.write(answer)
        await turn.output.finish()

    async def _answer(self, turn: Turn) -> str:
        question, weather_place, self._weather_place = turn.question, self._weather_place, None
        if self._bare(question) in ("", *self._language.words.no):
            return self._lines.very_well
        # Reading numerals imports a library the first time.
        if table := await anyio.to_thread.run_sync(requests.table_request, question):
            return await self._table(turn, table)
        if weather := requests.weather_request(question):
            return await self._weather(turn, *weather)
        city_was_asked, self._city_was_asked = self._city_was_asked, False
        if weather_place is not None and (
            weather := requests.weather_follow_up(question, city_was_asked=city_was_asked)
        ):
            return await self._weather(turn, weather[0] or weather_place, weather[1])
        if self._reading and (answer := await self._follow_up(self._reading, question)):
            turn.cite(self._reading.page)
            return answer
        if url := requests.address_in(question):
            page = await self._workshop.call(turn, "fetch_page", url=url)
            assert isinstance(page, Page)
            return self._begin_reading(turn, page, "", is_saved=False)
        if (topic := keywords(question)) and requests.is_lookup(question):
            return await self._look_up(turn, topic) if requests.has_own_topic(question) else self._lines.which_topic
        return self._lines.needs_model

    def _bare(self, reply: str) -> str:
        """ "嗯，不用了，谢谢" is 不用."""
        fillers = sorted(self._language.words.fillers, key=len, reverse=True)
        pattern = "|".join(rf"\b{filler}\b" if filler.isascii() else filler for filler in fillers)
        return " ".join(re.sub(rf"{pattern}|[^\w' ]", " ", reply.casefold()).split())

    async def _follow_up(self, reading: Reading, question: str) -> str | None:
        document = reading.page.document
        if requests.wants_more(question) or self._bare(question) in self._language.words.yes:
            return reading.more()
        asked = requests.sections_asked(question)
        if asked and not requests.has_own_topic(question):
            return reading.sections(asked) if document.sections.keys() & set(asked) else self._lines.page_silent
        # "收费吗" is about the page. What could be a lookup of its own is one.
        if not requests.is_lookup(question) and relevance(keywords(question), document.text) >= 0.5:
            found = await anyio.to_thread.run_sync(passages, document.text, question, _FOLLOW_UP_CHARS)
            return wording.running_text(found, self._language)
        return None

    async def _look_up(self, turn: Turn, topic: str) -> str:
        place = place_for(turn.question, self._config.place)
        understood = self._lines.topic_in.format(topic=topic, place=place) if place else topic
        turn.permits.trace.record("thought", text=f"keywords: {understood}")
        lookup = Lookup(self._workshop, turn, topic)
        saved, is_sure = await lookup.saved()
        page = None
        try:
            if not is_sure or requests.wants_fresh(turn.question):
                page = await lookup.online()
        except VoicedError:
            if not saved:
                raise
        if best := page or saved:
            return self._begin_reading(turn, best, understood, is_saved=not page)
        turn.sources.clear()
        if lookup.is_spent:
            return self._lines.out_of_budget
        return self._lines.nothing_found.format(topic=understood) + self._lines.add_source * (
            not self._config.search.sources
        )

    def _begin_reading(self, turn: Turn, page: Page, topic: str, *, is_saved: bool) -> str:
        turn.sources.clear()
        turn.cite(page)
        self._reading = Reading(page, self._language)
        return self._reading.opening(topic, requests.sections_asked(turn.question), is_saved=is_saved)

    async def _table(self, turn: Turn, request: requests.TableRequest) -> str:
        table, lines = await self._workshop.call(turn, "make_table", **asdict(request)), self._lines
        assert isinstance(table, Table)
        if not table.rows:
            return lines.table_empty + lines.table_partial * table.is_partial
        dated = wording.dated(table.published_at, self._language)
        line = (
            lines.names_saved
            if table.is_names
            else lines.names_unread
            if request.kind == "names"
            else lines.table_saved
        )
        is_named = not table.source or table.source in request.topic
        topic = request.topic if is_named else f"{table.source}{self._language.space}{request.topic}"
        summary = line.format(count=table.rows, title=table.title, dated=dated, topic=topic)
        return summary + lines.table_partial * table.is_partial + wording.missing(turn.steps, self._language)

    async def _weather(self, turn: Turn, place: str, ahead: int) -> str:
        self._weather_place, lines = place, self._lines
        forecast = await self._workshop.call(turn, "get_weather", place=place)
        assert isinstance(forecast, Forecast)
        day = forecast.days[ahead] if ahead < len(forecast.days) else None
        if not day or day.low_c is None or day.high_c is None:
            return lines.no_forecast
        when = (
            lines.near_days[ahead]
            if ahead < len(lines.near_days)
            else wording.near_day(date.fromisoformat(day.date), self._language)
        )
        answer = lines.weather.format(
            place=forecast.place, day=when, sky=day.sky or "", low=round(day.low_c), high=round(day.high_c)
        )
        answer += lines.rain.format(percent=round(day.rain_percent)) if day.rain_percent else ""
        return answer + (
            lines.weather_now.format(degrees=round(forecast.now_c)) if not ahead and forecast.now_c is not None else ""
        )

    def _spoken(self, error: VoicedError) -> str:
        lines = self._lines
        kinds: dict[type[VoicedError], str] = {
            DeniedError: lines.not_allowed,
            NoSourceError: lines.no_source + lines.add_source,
            UnknownPlaceError: lines.which_city,
            ArgumentsError: lines.out_of_range,
            BlockedError: lines.blocked,
            RefusedError: lines.refused,
        }
        return next((line for kind, line in kinds.items() if isinstance(error, kind)), lines.unreachable)
