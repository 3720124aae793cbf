"""Rings each reminder as it falls due. A stop silences the one that rings, and leaves the others."""

import logging
from datetime import date, datetime, timedelta

import anyio

from voiced.agent.wording import label, moment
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
            token = prompts.token()
            async with reminders.ringing(reminder, token):
                await prompts.say(line * RINGS, token).wait()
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
    return lines.ringing_late.format(when=moment(due_at, date.today(), language), label=named)
