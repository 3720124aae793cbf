"""voiced init: asks for what the flags left open, writes the config, and lets the user try it."""

import os
import shutil
import sys
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import httpx
import typer
import yaml

from voiced import environment, paths
from voiced.agent.dialects import OLLAMA_PORT
from voiced.audio.devices import device_names
from voiced.cli.printing import plain
from voiced.cli.setup.template import config_text
from voiced.config import Config, web_address
from voiced.config_file import parse_config
from voiced.errors import VoicedError

TRIAL_S = 20
# In Chinese and in English.
_QUESTIONS = {
    "input": ("用哪个麦克风？", "Which microphone?"),
    "output": ("用哪个扬声器？", "Which speaker?"),
    "default": ("系统默认", "the system's default"),
    "voice": (
        "用哪种语音？auto 在机器跟得上时用最清楚的 kokoro，否则用 system；piper 适合树莓派。",
        "Which voice? auto takes kokoro, the clearest, if this machine keeps up, and else system. piper suits a Pi.",
    ),
    "ollama": ("找到了 Ollama。用哪个模型？", "Ollama is running. Which model?"),
    "other": ("都不用", "none of these"),
    "model_url": (
        "OpenAI 兼容的模型服务地址（留空则不用模型）",
        "An OpenAI-compatible server's address (empty for no model)",
    ),
    "model": ("模型名称", "The model's name"),
    "model_key": ("它的 API key（没有就留空）", "Its API key (empty for none)"),
    "place": ("你在哪个城市？（可留空）", "Your city (may be empty)"),
    "site": ("这个城市的政府网站地址（可留空）", "The address of its government site (may be empty)"),
    "search": (
        "用哪个搜索服务？tavily 没有 key 也能少量使用。",
        "Which search service? tavily allows a few searches without a key.",
    ),
    "search_key": ("搜索服务的 key（没有就留空）", "Its key (empty for none)"),
    "allow": (
        "可以读哪些网站？两种都会先问你。official 是政府网站，any 是任何公开网站。",
        "Which sites may it read? It asks first either way: official ones, or any public one.",
    ),
    "replace": ("{path} 已存在。换成新的吗？旧的会留一份。", "{path} exists. Replace it? A copy is kept."),
    "try_stop": ("现在试一下停止词吗？", "Try the stop phrase now?"),
    "not_heard": (
        "没有听到。voiced doctor 可以检查麦克风。",
        "It was not heard. `voiced doctor` checks the microphone.",
    ),
    "try_question": ("输入一个问题试试（留空跳过）", "Type a question to try (empty to skip)"),
    "done": (
        "写好了 {path}。用 voiced run 启动，或者用 voiced service install 让它一直运行。",
        "Wrote {path}. Start with `voiced run`, or for good with `voiced service install`.",
    ),
}


@dataclass
class Choices:
    """None is not chosen yet."""

    language: str | None
    profile: str | None
    input: str | None
    output: str | None
    voice: str | None
    model_url: str | None
    model: str | None
    place: str | None
    site: str | None
    search: str | None
    allow: str | None


class Setup:
    def __init__(self, choices: Choices, *, asks: bool) -> None:
        self._choices = choices
        self._asks = asks
        self._is_ollama = False
        self._keys: dict[str, str] = {}

    def run(self, path: Path | None, *, force: bool) -> None:
        choices = self._choices
        path = path or paths.config_file()
        choices.language = choices.language or (self._pick("语言 / Language", ["zh", "en"]) if self._asks else "zh")
        if path.exists() and not force and not (self._asks and typer.confirm(self._say("replace", path=path))):
            raise VoicedError(f"{path} exists, and was left as it is. --force replaces it and keeps a copy.")
        if self._asks:
            self._ask_the_rest()
        text = config_text(self._settings())
        config = parse_config(yaml.safe_load(text), "The answers")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.exists():
                shutil.copy2(path, path.with_name(f"{path.name}.{datetime.now():%Y%m%d-%H%M%S-%f}"))
            path.write_text(text, "utf-8")
            if self._keys:
                environment.store(self._keys)
        except OSError as error:
            raise VoicedError(f"Cannot write {error.filename}: {error.strerror}. Check --config.") from error
        print(self._say("done", path=path))
        if self._asks:
            self._try(config, path)

    def _ask_the_rest(self) -> None:
        choices = self._choices
        default = self._say("default")
        for kind in ("input", "output"):
            if getattr(choices, kind) is None and (names := device_names(kind)):
                name = self._pick(self._say(kind), [default, *names])
                # The card's number changes when it is plugged in again.
                setattr(choices, kind, None if name == default else name.partition(" (hw:")[0])
        choices.voice = choices.voice or self._pick(self._say("voice"), ["auto", "system", "kokoro", "piper"])
        if choices.model_url is None:
            self._ask_for_a_model()
        choices.place = self._text("place") if choices.place is None else choices.place
        choices.site = self._text("site", is_address=True) if choices.site is None else choices.site
        choices.search = choices.search or self._pick(self._say("search"), ["tavily", "bocha", "none"])
        if choices.search != "none":
            self._ask_for_a_key("search_key", f"{choices.search.upper()}_API_KEY")
        choices.allow = choices.allow or self._pick(self._say("allow"), ["official", "any"])

    def _ask_for_a_model(self) -> None:
        choices = self._choices
        (address, names) = _local_ollama()
        if names and (name := self._pick(self._say("ollama"), [*names, self._say("other")])) in names:
            choices.model_url = f"{address}/v1"
            choices.model = name
            self._is_ollama = True
        elif url := self._text("model_url", is_address=True):
            choices.model_url = url
            choices.model = choices.model or typer.prompt(self._say("model"))
            self._ask_for_a_key("model_key", "OPENAI_API_KEY")

    def _ask_for_a_key(self, question: str, variable: str) -> None:
        if not os.environ.get(variable) and (
            key := typer.prompt(self._say(question), "", hide_input=sys.stdin.isatty(), show_default=False)
        ):
            self._keys[variable] = key.strip()

    def _settings(self) -> dict[str, object]:
        choices = self._choices
        official = ["*.gov.cn", *(["*.gov", "*.gov.uk"] if choices.language == "en" else [])]
        chosen: dict[str, object] = {
            "language": choices.language,
            "profile": choices.profile,
            "place": choices.place,
            "audio.input": choices.input,
            "audio.output": choices.output,
            "voice.engine": choices.voice,
            "llm.base_url": choices.model_url,
            "llm.model": choices.model,
            "llm.server": ("ollama" if self._is_ollama else ""),
            "search.sources": [choices.site] if choices.site else None,
            "search.provider": choices.search,
            "sites": [{"host": host} for host in (["*"] if choices.allow == "any" else official)],
        }
        return {name: None if value == "none" else value for name, value in chosen.items() if value}

    def _try(self, config: Config, path: Path) -> None:
        from voiced.cli.ask import ask_and_print
        from voiced.cli.live import spot_live

        if typer.confirm(self._say("try_stop"), default=True) and not spot_live(
            config, as_json=False, within_s=TRIAL_S
        ):
            print(self._say("not_heard"))
        if question := self._text("try_question"):
            ask_and_print(question, path, [], wait=False, as_json=False)

    def _say(self, name: str, **values: object) -> str:
        return _QUESTIONS[name][self._choices.language == "en"].format(**values)

    def _text(self, question: str, *, is_address: bool = False) -> str:
        while True:
            answer = str(typer.prompt(self._say(question), "", show_default=False)).strip()
            try:
                return web_address(answer) if answer and is_address else answer
            except ValueError as error:
                print(f"{error}.")

    def _pick(self, question: str, options: Sequence[str]) -> str:
        print("\n".join([question, *(plain(f"  {number}  {option}") for number, option in enumerate(options, 1))]))
        numbered = {str(number): option for number, option in enumerate(options, 1)} | {
            option: option for option in options
        }
        # A Chinese input method types full-width digits.
        while (answer := unicodedata.normalize("NFKC", typer.prompt(f"1–{len(options)}", "1")).strip()) not in numbered:
            pass
        return numbered[answer]


def _local_ollama() -> tuple[str, list[str]]:
    """Its address and its models, by the variable that Ollama's own commands read."""
    host = os.environ.get("OLLAMA_HOST", "127.0.0.1").replace("0.0.0.0", "127.0.0.1")
    with suppress(httpx.HTTPError, httpx.InvalidURL, ValueError, KeyError, TypeError):
        url = httpx.URL(host if "://" in host else f"http://{host}")
        address = str(url.copy_with(port=url.port or OLLAMA_PORT)).rstrip("/")
        return address, [
            model["name"] for model in httpx.get(f"{address}/api/tags", timeout=2, trust_env=False).json()["models"]
        ]
    return "", []
