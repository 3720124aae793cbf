"""get_weather, from Open-Meteo."""

from dataclasses import replace
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, ValidationError

from voiced.config import Config, Site, Weather
from voiced.errors import FetchError, VoicedError
from voiced.gateway.addresses import parse_url
from voiced.lexicon.terms import lexicon
from voiced.tools.api import Context, tool

DAYS = 7
_DAILY = "weather_code,temperature_2m_min,temperature_2m_max,precipitation_probability_max"
# The highest WMO code of each kind of sky, in the order of Lines.skies.
_SKY_CODES = (1, 2, 3, 48, 57, 61, 63, 65, 67, 77, 82, 86, 99)
_Model = TypeVar("_Model", bound=BaseModel)


class UnknownPlaceError(VoicedError):
    pass


class Day(BaseModel):
    date: str
    sky: str | None
    low_c: float | None
    high_c: float | None
    rain_percent: float | None


class Forecast(BaseModel):
    place: str
    now_c: float | None
    days: list[Day]
    source: str = "Open-Meteo"


class _Place(BaseModel):
    name: str
    latitude: float
    longitude: float
    admin1: str = ""
    admin2: str = ""
    admin3: str = ""
    population: int = 0

    def is_in(self, area: str) -> bool:
        return any(_bare(area) in own for own in (self.admin1, self.admin2, self.admin3))


class _Places(BaseModel):
    results: list[_Place] = []


class _Daily(BaseModel):
    time: list[str]
    weather_code: list[int | None]
    temperature_2m_min: list[float | None]
    temperature_2m_max: list[float | None]
    precipitation_probability_max: list[float | None]


class _Forecast(BaseModel):
    current: dict[str, Any] = {}
    daily: _Daily


class Forecaster:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._places = dict[str, _Place]()
        addresses = config.weather.places_url, config.weather.forecast_url
        hosts = [parse_url(address).netloc.decode() for address in addresses]
        # Open-Meteo's two hosts are asked about as one. A server that the user configured is theirs.
        self._sites = {
            address: Site(host="*.open-meteo.com", name="Open-Meteo", min_interval_s=0)
            if address in Weather().model_dump().values()
            else Site(host=host, level="S1", min_interval_s=0)
            for address, host in zip(addresses, hosts, strict=True)
        }
        declared = tool(level="S2", hosts=hosts, leads_on=True, per_minute=10)(self.get_weather)
        self.tool = replace(declared, services=list(self._sites.values()))

    async def get_weather(self, context: Context, place: Annotated[str, Field(max_length=60)] = "") -> Forecast:
        """The weather now and for 7 days. Leave place out for the user's own city."""
        if not (name := place.strip() or self._config.place):
            raise UnknownPlaceError("Which city? The user can also set `place` in the config.")
        if name not in self._places:
            self._places[name] = await self._locate(context, name)
        where = self._places[name]
        query = {"latitude": where.latitude, "longitude": where.longitude, "timezone": "auto", "forecast_days": DAYS}
        query |= {"current": "temperature_2m", "daily": _DAILY}
        found = await self._ask(context, self._config.weather.forecast_url, query, _Forecast)
        days = [
            Day(date=date, sky=self._sky(code), low_c=low, high_c=high, rain_percent=rain)
            for date, code, low, high, rain in zip(*dict(found.daily).values(), strict=False)
        ]
        # Several provinces have a town of the same name.
        province = where.admin1 if where.name.removesuffix("市") not in where.admin1 else ""
        label = f"{where.name}, {province}".rstrip(", ") if where.name.isascii() else province + where.name
        return Forecast(place=label, now_c=found.current.get("temperature_2m"), days=days)

    async def _locate(self, context: Context, name: str) -> _Place:
        """A district that the gazetteer lacks gives way to its city, and the answer names the place that was found."""
        names = _from_large_to_small(name)
        while names:
            smallest = names.pop()
            found = [place for spelling in _spellings(smallest) for place in await self._named(context, spelling)]
            if within := [place for place in found if all(map(place.is_in, names))]:
                return max(within, key=lambda place: place.population)
        raise UnknownPlaceError(f"Open-Meteo knows no place called {name}.")

    async def _named(self, context: Context, name: str) -> list[_Place]:
        query = {"name": name, "language": "en" if name.isascii() else "zh", "count": 10}
        return (await self._ask(context, self._config.weather.places_url, query, _Places)).results

    async def _ask(self, context: Context, address: str, query: dict[str, Any], shape: type[_Model]) -> _Model:
        reply = await context.http.exit.search(context.http.caller, self._sites[address], "GET", address, params=query)
        if reply.status != 200:
            raise FetchError(f"The weather service answered HTTP {reply.status}: {reply.body[:200]!r}.")
        try:
            return shape.model_validate_json(reply.body)
        except ValidationError as error:
            raise FetchError(f"{address} did not answer as Open-Meteo does. Check the weather settings.") from error

    def _sky(self, code: int | None) -> str | None:
        skies = zip(_SKY_CODES, self._config.locale.lines.skies, strict=True)
        return None if code is None else next((sky for highest, sky in skies if code <= highest), None)


def _from_large_to_small(name: str) -> list[str]:
    """广州天河区 is 广州 and 天河区. The gazetteer finds only one name at a time."""
    if name.isascii():
        return [name]
    name = name.replace(" ", "")
    known = lexicon().parts
    for end in range(2, len(name) - 1):
        area = name[:end]
        is_whole = area in known and name[end] not in "省市"
        if is_whole or (end > 2 and area[-1] in "省市"):
            return [area, *_from_large_to_small(name[end:])]
    return [name]


def _spellings(name: str) -> list[str]:
    """Two characters match only exactly, so 北京 finds only villages. The capital is there as 北京市."""
    if name.isascii():
        return [name]
    return [name, _bare(name) if _bare(name) != name else f"{name}市"]


def _bare(name: str) -> str:
    return name[:-1] if len(name) > 2 and name[-1] in "省市区县" else name
