"""What `voice.engine: auto` comes to on this machine, and why."""

import os
from dataclasses import dataclass

from voiced.config import Config
from voiced.speech.models import is_kokoro_name, kokoro_cost
from voiced.speech.neural.jobs import thread_count

_LEAST_MEMORY = 1.8e9  # bytes, which a 2 GB machine has; converting the voice takes 0.7 GB beside the daemon's own
# Of the cores that it may use. Hearing and ranking need the rest, and threads do not share work perfectly.
_LARGEST_SHARE = 0.5


@dataclass(frozen=True)
class VoiceDecision:
    config: Config  # with an engine other than auto
    reason: str

    @property
    def engine(self) -> str:
        return self.config.voice.engine


def decide(config: Config) -> VoiceDecision:
    """Kokoro, unless something speaks against it. Once it has been installed and timed, ask again."""
    if config.voice.engine != "auto":
        return VoiceDecision(config, "the config names it")
    system = _with_engine(config, "system")
    kokoro = _with_engine(config, "kokoro")
    if config.voice.name and not is_kokoro_name(config.voice.name):
        return VoiceDecision(system, "voice.name is none of Kokoro's voices")
    if config.profile == "pi":
        return VoiceDecision(system, "profile: pi leaves no memory for Kokoro")
    if os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") < _LEAST_MEMORY:
        return VoiceDecision(system, "Kokoro needs a machine with 2 GB of memory")
    if (share := _share_of_cores(kokoro)) is None:
        return VoiceDecision(kokoro, "Kokoro has yet to be timed")
    reason = f"Kokoro takes {share:.0%} of {thread_count()} core(s) here, and may take {_LARGEST_SHARE:.0%}"
    return VoiceDecision(kokoro if keeps_up(kokoro) else system, reason)


def keeps_up(kokoro: Config) -> bool:
    """Whether Kokoro makes sound faster than it plays, with room to spare."""
    return (_share_of_cores(kokoro) or 0) <= _LARGEST_SHARE


def _share_of_cores(kokoro: Config) -> float | None:
    cost = kokoro_cost(kokoro)
    return None if cost is None else cost / thread_count()


def _with_engine(config: Config, engine: str) -> Config:
    return config.model_copy(update={"voice": config.voice.model_copy(update={"engine": engine})})
