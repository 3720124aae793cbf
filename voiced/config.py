"""The settings, and how a YAML file becomes them. config.yaml describes each key."""

import difflib
import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args
from urllib.parse import urlsplit

import yaml
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from voiced import paths
from voiced.errors import VoicedError
from voiced.language import LANGUAGES, Language, LanguageCode, Phrases

MAX_FILE_BYTES = 256 * 1024


def _phrase(text: str) -> str:
    if re.search("[，、；,;]", text):
        raise ValueError(f'"{text}" could be one phrase or several; list them as [a, b] with plain commas')
    if not any(map(str.isalpha, text)):
        raise ValueError(f'"{text}" has no words to listen for')
    return text


def _http_url(text: str) -> str:
    parts = urlsplit(text)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or re.search(r"\s", text):
        raise ValueError("it must be an address such as http://127.0.0.1:11434/v1")
    return text.rstrip("/")


def host_pattern(text: str) -> str:
    if not re.fullmatch(r"(\*|(\*\.)?[\w-]+(\.[\w-]+)*\.?|\[[\da-fA-F:]+\])(:\d{1,5})?", text):
        raise ValueError(f'"{text}" is not a host; write it like www.gov.cn, "*.gov.cn" or 127.0.0.1:8080')
    return text


PhraseList = Annotated[list[Annotated[str, Field(max_length=40), AfterValidator(_phrase)]], Field(max_length=50)]
HostPattern = Annotated[str, AfterValidator(host_pattern)]
Kind = Literal["search", "read", "write"]
HttpUrl = Annotated[str, AfterValidator(_http_url)]
Seconds = Annotated[float, Field(gt=0)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _allow_empty(cls, value: object) -> object:
        # A heading whose keys are all commented out reads as null.
        return {} if value is None else value


class Wake(Section):
    phrases: PhraseList | None = None
    follow_up_s: float = Field(default=6, ge=0)


class StopWords(Section):
    phrases: Annotated[PhraseList, Field(min_length=1)] | None = None


class Stt(Section):
    model: str = "base"
    spotter_model: str = "base"
    device: Literal["auto", "cpu", "cuda"] = "auto"
    vocabulary: PhraseList | None = None


class Audio(Section):
    input: str | None = None
    output: str | None = None


class VoiceSettings(Section):
    engine: Literal["system", "kokoro", "piper", "server"] = "system"
    name: str | None = None
    speed: float = Field(default=1, ge=0.5, le=2)
    base_url: HttpUrl | None = None
    model: str | None = None
    api_key_env: str | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.engine == "server" and not (self.base_url and self.model):
            raise ValueError("a speech server needs base_url and model")
        return self


class Llm(Section):
    base_url: HttpUrl | None = None
    model: str | None = None
    api_key_env: str | None = "OPENAI_API_KEY"
    timeout_s: Seconds = 120
    extra_body: dict[str, Any] = {}

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if bool(self.base_url) != bool(self.model):
            raise ValueError("set both base_url and model, or neither")
        return self


class Search(Section):
    provider: Literal["tavily", "searxng"] = "tavily"
    base_url: HttpUrl | None = None
    api_key_env: str = "TAVILY_API_KEY"

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.provider == "searxng" and not self.base_url:
            raise ValueError("searxng needs base_url, the address of your server")
        return self


class Site(Section):
    host: HostPattern
    level: Literal["S1", "S2"] = "S2"
    min_interval_s: float = Field(default=1, ge=0)
    name: str | None = None
    source_type: str = "government"


class SourceType(Section):
    per_minute: float | None = Field(default=None, gt=0)


class Allow(Section):
    tools: list[str] | None = None
    kinds: list[Kind] | None = None


class Deny(Section):
    tools: list[str] = []
    hosts: list[HostPattern] = []
    kinds: list[Kind] = []


class Approval(Section):
    second_channel: bool = False


class Tools(Section):
    files: list[Path] = []


class Notify(Section):
    url: HttpUrl | None = None
    token_env: str | None = None


class Audit(Section):
    keep_days: int | None = Field(default=365, ge=1, le=36500)


class Budget(Section):
    max_rounds: int = Field(default=5, ge=1)
    request_timeout_s: Seconds = 10
    task_timeout_s: Seconds = 60
    max_parallel_calls: int = Field(default=4, ge=1)
    max_pages: int | None = Field(default=None, ge=1)
    max_bytes: int = Field(default=20_000_000, ge=1)

    @property
    def pages(self) -> int:
        return self.max_pages or self.max_rounds * self.max_parallel_calls


class Panel(Section):
    port: int = Field(default=8765, ge=0, le=65535)


_SOURCE_TYPES = {
    "government": SourceType(),
    "association": SourceType(per_minute=3),
    "company": SourceType(per_minute=3),
}


class Config(Section):
    language: LanguageCode = "zh"
    wake: Wake = Wake()
    stop: StopWords = StopWords()
    stt: Stt = Stt()
    audio: Audio = Audio()
    voice: VoiceSettings = VoiceSettings()
    llm: Llm = Llm()
    search: Search = Search()
    sites: list[Site] = [Site(host="*.gov.cn")]
    source_types: dict[str, SourceType] = _SOURCE_TYPES
    allow: Allow = Allow()
    deny: Deny = Deny()
    approval: Approval = Approval()
    tools: Tools = Tools()
    notify: Notify = Notify()
    audit: Audit = Audit()
    budget: Budget = Budget()
    panel: Panel = Panel()

    @field_validator("source_types")
    @classmethod
    def _beside_the_defaults(cls, given: dict[str, SourceType]) -> dict[str, SourceType]:
        return _SOURCE_TYPES | given

    @model_validator(mode="after")
    def _known_source_types(self) -> Self:
        for site in self.sites:
            if site.source_type not in self.source_types:
                raise ValueError(f'{site.host} has the source_type "{site.source_type}"; add that to source_types')
        return self

    @property
    def locale(self) -> Language:
        return LANGUAGES[self.language]

    @property
    def wake_phrases(self) -> Phrases:
        return self.locale.words.wake if self.wake.phrases is None else tuple(self.wake.phrases)

    @property
    def stop_phrases(self) -> Phrases:
        return tuple(self.stop.phrases or self.locale.words.stop)

    @property
    def vocabulary(self) -> Phrases:
        return self.locale.words.vocabulary if self.stt.vocabulary is None else tuple(self.stt.vocabulary)


def load_config(path: Path | None) -> Config:
    """Reads `path`; without one, the user's own file if there is one."""
    if path is None:
        return load_config(paths.config_file()) if paths.config_file().exists() else Config()
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise VoicedError(f"{path} is over {MAX_FILE_BYTES // 1024} KB, too large for a config. Check --config.")
        config = parse_config(yaml.load(content, _Loader), str(path))
        files = [path.parent / file.expanduser() for file in config.tools.files]
        return config.model_copy(update={"tools": Tools(files=files)})
    except OSError as error:
        raise VoicedError(f"Cannot read the config {path}: {error.strerror}. Check the path.") from error
    except yaml.reader.ReaderError as error:
        raise VoicedError(f"{path} is not UTF-8 text ({error.reason}). Save it as UTF-8.") from error
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark or error.problem_mark
        raise VoicedError(
            f"{path}, line {mark.line + 1 if mark else 1}: {error.problem}."
            ' Indent with spaces, use plain ":" and ",", and put quotes around a host that starts with *.'
        ) from error
    except RecursionError as error:
        raise VoicedError(f"{path} is nested too deeply for a config. Check --config.") from error


def parse_config(settings: object, origin: str) -> Config:
    try:
        return Config.model_validate(settings)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        key = ".".join(map(str, error["loc"])) or "the top level"
        if error["type"] == "extra_forbidden":
            problem = f'unknown key "{key}". {_suggest(error["loc"])}'
        elif error["type"] == "model_type":
            problem = f'{key} must hold lines like "key: value", with a plain colon and a space.'
        else:
            problem = f"{key}: {error['msg'].removeprefix('Value error, ')}."
        raise VoicedError(f"{origin}: {problem}") from invalid


def read_key(variable: str) -> str:
    """The API key in an environment variable, or "". A bad one is caught here, before a library can quote it."""
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise VoicedError(f"{variable} holds characters that no API key has. Set it again.")
    return key


def _suggest(location: tuple[int | str, ...]) -> str:
    section: Any = Config
    for step in location[:-1]:
        # A step into a list or a mapping leads to the type of its values.
        section = get_args(section)[-1] if get_args(section) else section.model_fields[step].annotation
    nearest = difflib.get_close_matches(str(location[-1]), section.model_fields, n=1)
    return f'Did you mean "{nearest[0]}"?' if nearest else f"The keys here are {', '.join(section.model_fields)}."


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, which YAML readers otherwise settle silently in favour of the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise VoicedError(
                    f'The config sets "{key.value}" again on line {key.start_mark.line + 1}. Merge the two.'
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)
