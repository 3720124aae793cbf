"""The programs that are compared: what each needs installed, and the command that starts it."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from voiced.hearing.models import model_folder

PIPECAT_BOT = Path(__file__).with_name("pipecat_bot.py")
EXAMPLE = Path(__file__).parents[2] / "examples" / "openai_loop.py"
TYPED_QUESTION = "帮我查一下灵活就业参保的办理指南。"


@dataclass(frozen=True)
class Side:
    name: str
    command: list
    # An assistant is asked by voice, speaks, and stays. The other kind has its question in its command, and exits.
    is_assistant: bool = True


def prepare_voiced(url, folder):
    settings = {
        "llm": {"base_url": f"{url}/v1", "model": "scripted"},
        "search": {"provider": "searxng", "base_url": url, "feed_url": f"{url}/feed"},
        "weather": {"places_url": f"{url}/places", "forecast_url": f"{url}/forecast"},
        "sites": [{"host": "127.0.0.1", "level": "S1", "min_interval_s": 0}],
        # Only the user may end a task: a spent budget would pass for a stop.
        "budget": {"max_rounds": 100_000, "request_timeout_s": 600, "task_timeout_s": 600},
        "panel": {"port": 0},
    }
    config = folder / "voiced.yaml"
    config.write_text(json.dumps(settings))
    voiced = [sys.executable, "-m", "voiced"]
    subprocess.run([*voiced, "models", "fetch", "--config", config], check=True, stdout=sys.stderr)
    return Side("voiced", [*voiced, "run", "--config", config])


def prepare_pipecat(url, folder):
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "sync", "--script", PIPECAT_BOT, "--python", sys.executable, "--compile-bytecode"], check=True)
    # Under `uv run`, uv's own time and memory would count against Pipecat.
    python = subprocess.check_output([sys.executable, "-m", "uv", "python", "find", "--script", PIPECAT_BOT], text=True)
    # The English copy of the model has the whole vocabulary, which faster-whisper expects.
    return Side("Pipecat", [python.strip(), PIPECAT_BOT, model_folder("base", "en")])


def prepare_example(url, folder):
    if not EXAMPLE.exists():
        raise SystemExit(f"{EXAMPLE} is missing. Leave it out with --sides voiced pipecat.")
    model_folder("base", "zh")
    return Side("Library example", [sys.executable, EXAMPLE, TYPED_QUESTION], is_assistant=False)


PREPARATIONS = {"voiced": prepare_voiced, "pipecat": prepare_pipecat, "example": prepare_example}
