"""Settings that libraries read once, as they are imported. Only voiced's own processes make them."""

import os


def tune_libraries() -> None:
    # Idle BLAS threads spin on the cores that hearing needs, and every matrix here is small.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Matching by sound uses every reading of each character, so pypinyin's 45 MB of phrase tables can stay unloaded.
    os.environ.setdefault("PYPINYIN_NO_PHRASES", "1")
