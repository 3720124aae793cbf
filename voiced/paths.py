"""Where voiced keeps its files."""

import os
from pathlib import Path

import platformdirs


def config_file() -> Path:
    return platformdirs.user_config_path("voiced") / "config.yaml"


def environment_file() -> Path:
    return config_file().with_name("environment")


def template(name: str) -> str:
    return (Path(__file__).with_name("templates") / name).read_text("utf-8")


def state_folder() -> Path:
    return platformdirs.user_state_path("voiced")


def audit_folder(state: Path | None = None) -> Path:
    return (state or state_folder()) / "audit"


def table_folder(state: Path | None = None) -> Path:
    return (state or state_folder()) / "tables"


def model_folder() -> Path:
    return platformdirs.user_cache_path("voiced") / "models"


def runtime_folder() -> Path:
    return platformdirs.user_runtime_path("voiced")


def owner_only(name: str, flags: int) -> int:
    """An `opener` for files that nobody else may read."""
    return os.open(name, flags, 0o600)
