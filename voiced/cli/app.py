"""The commands. Each imports what it needs when it runs, so that the quick ones stay quick."""

import io
import logging
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from voiced.errors import VoicedError

app = typer.Typer(
    help="A voice assistant that really stops when you shout stop.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)

ConfigFile = Annotated[
    Path | None, typer.Option("--config", metavar="FILE", help="Instead of ~/.config/voiced/config.yaml.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, one object a line.")]
Language = Annotated[str | None, typer.Option(help="zh or en, instead of the config's.")]


@app.command()
def run(
    config: ConfigFile = None,
    input_: Annotated[
        Path | None, typer.Option("--input", metavar="WAV", help="Hear this file in real time, then exit.")
    ] = None,
    output: Annotated[Path | None, typer.Option(metavar="WAV", help="Speak into this file.")] = None,
) -> None:
    """Listen and answer."""
    from voiced.config import load_config

    settings = load_config(config)
    from voiced import daemon

    daemon.run(settings, input_, output)


@app.command()
def demo() -> None:
    """Hear a lookup and a stop, against a local site. Needs no microphone or key."""
    from voiced.demo.story import tell

    tell()


@app.command()
def ask(
    text: str,
    config: ConfigFile = None,
    allow: Annotated[
        list[str] | None, typer.Option(metavar="HOST", help="Approve this listed host for this question.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Ask by text: through the daemon, or alone if none runs."""
    from voiced.cli.ask import ask_and_print

    raise typer.Exit(ask_and_print(text, config, allow or [], as_json=as_json))


def _add_control(command: str, summary: str) -> None:
    def control(as_json: AsJson = False) -> None:
        from voiced.cli.control import send_and_print

        send_and_print(command, as_json=as_json)

    app.command(command, help=summary)(control)


_add_control("stop", "Stop everything, as a stop phrase does.")
_add_control("pause", "Pause the task.")
_add_control("resume", "Let a paused task go on.")
_add_control("status", "Show the brake and the tasks.")


@app.command()
def log(
    trace_id: Annotated[str, typer.Argument(help="Or its first characters. The default is the latest task.")] = "",
    as_json: AsJson = False,
) -> None:
    """Show a task as a timeline."""
    from voiced.cli.log import print_task

    print_task(trace_id, as_json=as_json)


@app.command()
def spot(
    files: Annotated[list[Path] | None, typer.Argument(help="Without files, listen to the microphone.")] = None,
    config: ConfigFile = None,
    language: Language = None,
    phrase: Annotated[list[str] | None, typer.Option(help="Listen for this instead of the stop phrases.")] = None,
    as_json: AsJson = False,
) -> None:
    """Find stop phrases, as if a task ran throughout."""
    from voiced.cli.hearing import settings, spot_files

    chosen = settings(config, language, phrases=phrase)
    if files:
        raise typer.Exit(spot_files(chosen, files, as_json=as_json))
    from voiced.cli.live import spot_live

    spot_live(chosen, as_json=as_json)


@app.command()
def transcribe(
    files: list[Path],
    config: ConfigFile = None,
    language: Language = None,
    model: Annotated[str | None, typer.Option(help="A size, a hub name or a folder.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write out what is said in sound files."""
    from voiced.cli.hearing import settings, transcribe_files

    raise typer.Exit(transcribe_files(settings(config, language, model=model), files, as_json=as_json))


@app.command()
def models(config: ConfigFile = None) -> None:
    """Fetch the speech models that the config names, and show where they are."""
    from voiced.config import load_config
    from voiced.hearing.models import fetch_models

    for name, folder in fetch_models(load_config(config)).items():
        print(f"{name}\t{folder}")


def run_command() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.basicConfig(format="voiced: %(message)s", level=logging.ERROR)
    logging.getLogger("voiced").setLevel(logging.DEBUG if os.environ.get("VOICED_DEBUG") else logging.INFO)
    try:
        app(prog_name="voiced")
    except* VoicedError as group:
        error: BaseException = group
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        print(f"voiced: {error}", file=sys.stderr)
    sys.exit(1)
