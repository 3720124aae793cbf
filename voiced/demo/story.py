"""Plays recorded speech through the real pipeline: a question with and without a stop, or two requests for tables."""

import logging
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import anyio
from rich.console import Console
from rich.markdown import Markdown
from rich.table import Table
from rich.text import Text

from voiced import paths
from voiced.audio.devices import portaudio
from voiced.audio.files import Recording, read_audio
from voiced.audio.playback import Player
from voiced.audio.samples import RATE_HZ
from voiced.audit.timeline import read_task, timeline
from voiced.brake import Brake
from voiced.config import Config, Search, Site
from voiced.daemon import open_daemon
from voiced.demo.pages import GUIDE_PATH
from voiced.demo.site import DemoSite, serve
from voiced.errors import VoicedError
from voiced.evidence.models import fetch_reranker, wants_reranker
from voiced.gateway.proxy import Proxies
from voiced.hearing.models import fetch_models
from voiced.speech.voice import Voice
from voiced.tools import sheets

_RECORDINGS = Path(__file__).parent / "recordings"
_STYLES = {"hold": "yellow", "stop": "bold red", "ask": "green", "approval": "green", "input": "bold", "end": "bold"}


def tell(story: str) -> None:
    with serve() as site, tempfile.TemporaryDirectory(prefix="voiced-demo-") as folder:
        config = Config(
            search=Search(provider="searxng", base_url=site.url, sources=([site.url] if story == "tables" else [])),
            sites=[Site(host="127.0.0.1", min_interval_s=0, name="市人社局网站")],
        )
        fetch_models(config)
        if wants_reranker(config) and story != "tables":
            # Without it, the answer says so.
            with suppress(VoicedError):
                fetch_reranker()
        anyio.run(_prepare_voice, config)
        # The daemon would point to `voiced log`, and this log is thrown away.
        logging.getLogger("voiced").setLevel(logging.WARNING)
        teller = _Story(site, Path(folder))
        anyio.run(teller.tables if story == "tables" else teller.stop, config)


async def _prepare_voice(config: Config) -> None:
    """The daemon would do this in the background, and tell the story in the system voice meanwhile."""
    with closing(Voice(Player(Brake()), config)) as voice:
        await voice.prepare(config.locale.lines.fixed)
        await voice.prepare_neural()
        print(f"The assistant speaks with the {voice.engine} voice.")


class _Story:
    def __init__(self, site: DemoSite, state_folder: Path) -> None:
        self._site = site
        self._state_folder = state_folder
        self._console = Console(highlight=False)
        self._microphone = Recording()
        self._is_aloud = _has_speaker()
        how = "aloud" if self._is_aloud else "silently, as there is no speaker"
        self._console.print(f"The site is invented and the user's voice is synthetic. Playing in real time, {how}.")

    async def tables(self, config: Config) -> None:
        for count, (title, recording) in enumerate(
            [("Last month's policies", "table"), ("The latest name list", "names")], 1
        ):
            await self._act(config, f"{count}. {title}", recording)
            if len(tables := sheets.saved(paths.table_folder(self._state_folder))) < count:
                raise VoicedError("The demo went wrong: no table was saved. The timeline above shows where.")
            self._console.print(Markdown(await anyio.Path(tables[0].with_suffix(".md")).read_text("utf-8")))

    async def stop(self, config: Config) -> None:
        await self._act(config, "1. A question, and its answer", "question")
        if not self._guide_was_asked_for():
            raise VoicedError("The demo went wrong: the guide was never fetched. The timeline above shows where.")
        onset, end = await self._act(config, "2. The same question, and 刹车 in the middle", "question", with_stop=True)
        if (closed := self._site.hung_up_at) is None or self._guide_was_asked_for():
            raise VoicedError("The demo went wrong: the stop did not take effect. The timeline above shows where.")
        self._console.print(
            f"The download closed [bold]{closed - onset:.2f} s[/] into a sentence of {end - onset:.2f} s,"
            " and the guide was never asked for."
        )

    async def _act(self, config: Config, title: str, recording: str, *, with_stop: bool = False) -> tuple[float, float]:
        """Returns when the user's last sentence began and ended."""
        self._site.forget()
        self._console.print(f"\n[bold]{title}[/]")
        sink = None if self._is_aloud else lambda samples: None
        async with open_daemon(config, self._state_folder, Proxies({}), self._microphone, sink) as daemon:
            sentence = await self._say(f"{recording}.flac")
            await daemon.until(lambda: daemon.conversation.awaits_answer or daemon.has_played_out(self._microphone))
            await self._say("yes.flac")
            if with_stop and await anyio.to_thread.run_sync(self._site.download_began.wait, 60):
                await anyio.sleep(0.8)  # a moment for the user to think better of it
                sentence = await self._say("stop.flac")
            await daemon.played_out(self._microphone)
        self._show(sentence if with_stop else None)
        return sentence

    async def _say(self, name: str) -> tuple[float, float]:
        samples = await anyio.to_thread.run_sync(read_audio, _RECORDINGS / name)
        if self._is_aloud:
            with suppress(portaudio().PortAudioError):
                await anyio.to_thread.run_sync(portaudio().play, samples, RATE_HZ)
        self._microphone.say(samples)
        return (now := time.time()), now + len(samples) / RATE_HZ

    def _guide_was_asked_for(self) -> bool:
        return any(GUIDE_PATH in what for _, what in self._site.seen)

    def _show(self, stop_sentence: tuple[float, float] | None) -> None:
        events = read_task(paths.audit_folder(self._state_folder), "")
        has_plan = any(event["event"] == "plan" for event in events)
        rows = [
            (at, Text(f"{name}: {detail.replace(self._site.url, '')}", _STYLES.get(name, "")), Text())
            for at, name, detail in timeline(events)
            if name not in ("sent", "intent", "release") and (name not in ("action", "result", "step") or not has_plan)
        ]
        rows += [(at, Text(), Text(what, "cyan")) for at, what in self._site.seen if not has_plan or "GET" in what]
        marks = ("the user begins to say stop", "the user's sentence ends")
        rows += [
            (at, Text(f"({mark})", "italic"), Text()) for at, mark in zip(stop_sentence or (), marks, strict=False)
        ]
        rows.sort(key=lambda row: row[0])
        table = Table("s", box=None)
        table.add_column("voiced's audit log", ratio=3, overflow="fold")
        table.add_column("What the site saw", ratio=2, overflow="fold")
        for at, logged, seen in rows:
            table.add_row(f"{at - rows[0][0]:5.2f}", logged, seen)
        self._console.print(table)


def _has_speaker() -> bool:
    sounddevice = portaudio()
    try:
        sounddevice.check_output_settings()
    except sounddevice.PortAudioError:
        return False
    return True
