"""Settings that libraries read once, as they are imported."""

import os


def turn_off_telemetry() -> None:
    """These two report to their makers by default, and would do so around the gate."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"


def tune_libraries() -> None:
    """For voiced's own processes. A program that uses the core keeps its own settings."""
    turn_off_telemetry()
    # Idle BLAS threads spin on the cores that hearing needs, and every matrix here is small.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Matching by sound uses every reading of each character, so pypinyin's 45 MB of phrase tables can stay unloaded.
    os.environ.setdefault("PYPINYIN_NO_PHRASES", "1")
