"""The options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

ConfigFile = Annotated[
    Path | None, typer.Option("--config", metavar="FILE", help="Instead of ~/.config/voiced/config.yaml.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, one object a line.")]
LanguageOption = Annotated[str | None, typer.Option(help="zh or en, instead of the config's.")]
AllowOption = Annotated[list[str] | None, typer.Option(metavar="HOST", help="Approve this listed host for this once.")]
