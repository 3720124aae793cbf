"""The commands that set voiced up and keep it running."""

import sys
from typing import Annotated, Literal

import typer

from voiced.cli.options import AllowOption, AsJson, ConfigFile

app = typer.Typer()
models = typer.Typer(help="List, fetch and remove speech models and voices.")
service = typer.Typer(help="Run voiced as a systemd user service.", no_args_is_help=True)
app.add_typer(models, name="models")
app.add_typer(service, name="service")


@app.command()
def init(
    config: ConfigFile = None,
    language: Literal["zh", "en"] | None = None,
    profile: Literal["laptop", "pi"] | None = None,
    input_: Annotated[str | None, typer.Option("--input", help="Part of the microphone's name.")] = None,
    output: Annotated[str | None, typer.Option(help="Part of the speaker's name.")] = None,
    voice: Literal["auto", "system", "kokoro", "piper"] | None = None,
    model_url: Annotated[str | None, typer.Option(help='An OpenAI-compatible server; "" for none.')] = None,
    model: str | None = None,
    place: Annotated[str | None, typer.Option(help="Your city.")] = None,
    site: Annotated[str | None, typer.Option(help="The address of your city's site.")] = None,
    search: Literal["tavily", "bocha", "none"] | None = None,
    allow: Annotated[Literal["official", "any"] | None, typer.Option(help="Which sites it may ask to read.")] = None,
    ask: Annotated[
        bool | None, typer.Option("--ask/--yes", help="--yes takes the defaults, as without a terminal.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a config, and keep a copy.")] = False,
) -> None:
    """Write a config, and try the stop phrase and a question."""
    from voiced.cli.setup.init import Choices, Setup

    choices = Choices(language, profile, input_, output, voice, model_url, model, place, site, search, allow)
    Setup(choices, asks=sys.stdin.isatty() if ask is None else ask).run(config, force=force)


@app.command()
def doctor(config: ConfigFile = None, allow: AllowOption = None, as_json: AsJson = False) -> None:
    """Check the devices, level, voice, echo, models, model server and search. It speaks a sentence aloud."""
    from voiced.cli.setup.doctor import examine

    raise typer.Exit(examine(config, allow or [], as_json=as_json))


@models.callback(invoke_without_command=True)
def models_alone(context: typer.Context, as_json: AsJson = False) -> None:
    if not context.invoked_subcommand:
        list_models(as_json)


@models.command("list")
def list_models(as_json: AsJson = False) -> None:
    """Show what is installed."""
    from voiced.cli.setup import models

    models.list_models(as_json=as_json)


@models.command()
def fetch(names: Annotated[list[str] | None, typer.Argument()] = None, config: ConfigFile = None) -> None:
    """Download these models, or all that the config needs. A broken download is taken up again."""
    from voiced.cli.setup import models
    from voiced.config_file import load_config

    models.fetch(load_config(config), names or [])


@models.command()
def remove(names: list[str]) -> None:
    """Delete these models."""
    from voiced.cli.setup import models

    models.remove(names)


@service.command()
def install(
    config: ConfigFile = None,
    linger: Annotated[bool | None, typer.Option(help="Start at boot. The default where there is no desktop.")] = None,
) -> None:
    """Write the unit and the environment file, and start the service."""
    from voiced.cli.setup import service

    service.install(config, linger=linger)


@service.command()
def status() -> None:
    """Show what systemd knows of it."""
    from voiced.cli.setup import service

    raise typer.Exit(service.status())


@service.command()
def logs(follow: Annotated[bool, typer.Option("--follow", "-f")] = False) -> None:
    """Show its journal."""
    from voiced.cli.setup import service

    raise typer.Exit(service.logs(follow=follow))


@service.command()
def uninstall() -> None:
    """Stop the service and remove its unit."""
    from voiced.cli.setup import service

    service.uninstall()
