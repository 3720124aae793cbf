"""Rings each reminder as it falls due. A stop silences the one that rings, and leaves the others."""

import logging
from datetime import datetime, timedelta

import anyio

from voiced.agent.wording import clock, label, near_day
from voiced.conversation.prompts import Prompts
from voiced.errors import VoicedError
from voiced.language import Language
from voiced.tools.reminders import Reminder, Reminders

RINGS = 4
_LATE = timedelta(minutes=2)
_RETRY_S = 30

logger = logging.getLogger(__name__)


async def ring_when_due(reminders: Reminders, prompts: Prompts, language: Language) -> None:
    while True:
        try:
            reminder = await reminders.next_due()
            logger.info("Reminder: %s", line := _line(reminder, language))
            reminders.rang_at = float("inf")
            await prompts.say(line * RINGS).wait()
            reminders.rang_at = anyio.current_time()
            await reminders.remove(reminder.id)
        # A full disk must not end the daemon.
        except VoicedError as error:
            logger.error("%s", error)
            await anyio.sleep(_RETRY_S)


def _line(reminder: Reminder, language: Language) -> str:
    lines = language.lines
    due_at = reminder.due_at
    named = label(reminder.label, language)
    if datetime.now().astimezone() - due_at < _LATE:
        return lines.ringing.format(label=named)
    return lines.ringing_late.format(
        when=near_day(due_at.date(), language) + language.space + clock(due_at, language), label=named
    )
