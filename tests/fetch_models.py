"""Downloads what the tests need, with a progress bar, before any test's clock starts."""

from voiced.config import Config, VoiceSettings
from voiced.evidence.models import fetch_reranker
from voiced.hearing.models import fetch_models
from voiced.speech.models import install_voice

if __name__ == "__main__":
    for language in ("zh", "en"):
        fetch_models(Config(language=language))
    fetch_reranker()
    install_voice(Config(language="en", voice=VoiceSettings(engine="piper")))
    install_voice(Config(voice=VoiceSettings(engine="kokoro")))
