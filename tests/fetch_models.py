"""Downloads what the tests need, with a progress bar, before any test's clock starts."""

from voiced.config import Config
from voiced.hearing.models import fetch_models

if __name__ == "__main__":
    for language in ("zh", "en"):
        fetch_models(Config(language=language))
