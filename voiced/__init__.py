"""A voice assistant that really stops when you shout stop."""

import os

# Both are read once, when their library is imported.
# Idle BLAS threads spin on the cores that hearing needs, and every matrix here is small.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Matching by sound uses every reading of each character, so pypinyin's 45 MB of phrase tables can stay unloaded.
os.environ.setdefault("PYPINYIN_NO_PHRASES", "1")
