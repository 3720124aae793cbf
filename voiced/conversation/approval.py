"""The spoken dialogue for an approval."""

import math
from collections import Counter

from voiced.agent.wording import duration
from voiced.conversation.prompts import Prompts
from voiced.conversation.routing import Command
from voiced.gateway.approvals import Answer, Card, Channel, Decision, Notice, Scope
from voiced.language import Language

PATIENCE_S = 10

_ANSWERS = {
    Command.YES: Answer(Decision.APPROVED, "voice"),
    Command.ONCE: Answer(Decision.APPROVED, "voice", Scope.ACTION),
    Command.WHOLE_TASK: Answer(Decision.APPROVED, "voice", Scope.TASK),
    Command.ALWAYS: Answer(Decision.APPROVED, "voice", Scope.ALWAYS),
    Command.KEEP: Answer(Decision.APPROVED, "voice", into_library=True),
    Command.LATER: Answer(Decision.DEFERRED, "voice"),
    Command.NO: Answer(Decision.DENIED, "voice", reason="they said no"),
}


class SpokenAsker:
    channel: Channel = "voice"

    def __init__(self, prompts: Prompts, language: Language) -> None:
        self._prompts = prompts
        self._language = language
        self._lines = language.lines
        self._yeses: Counter[str] = Counter()

    async def ask(self, card: Card) -> Answer:
        for _ in range(2):
            if command := await self._prompts.ask(self._question(card), PATIENCE_S):
                if command is Command.YES and card.level == "S2" and not card.is_crawl and card.kind != "plan":
                    self._offer_to_remember(card.host)
                return _ANSWERS[command]
        return Answer(Decision.DENIED, "voice", reason="no answer, though asked twice")

    async def tell(self, notice: Notice) -> None:
        await self._prompts.say(self._lines.notices[notice]).wait()

    def _question(self, card: Card) -> str:
        lines = self._lines
        if card.confirmation > 1:
            return lines.confirm_again
        if card.level == "S3":
            content = " ".join(str(value) for name, value in card.parameters.items() if not name.endswith("_id"))
            return (lines.confirm_effect if card.kind == "tool" else lines.confirm_write).format(
                site=self._aloud(card.name), content=content
            )
        if card.kind == "plan":
            return self._plan_question(card)
        kinds = {"search": lines.confirm_search, "tool": lines.confirm_tool}
        line = lines.confirm_crawl if card.is_crawl else kinds.get(card.kind, lines.confirm_site)
        return line.format(site=self._aloud(card.name), pages=card.pages)

    def _plan_question(self, card: Card) -> str:
        """It holds no words of the model's, since a page could have dictated those."""
        lines = self._lines
        reads, writes = (
            [self._aloud(line.name) for line in card.impact if (line.level == "S3") == is_write]
            for is_write in (False, True)
        )
        time = duration(
            card.expected_s if card.expected_s < 60 else math.ceil(card.expected_s / 60) * 60, self._language
        )
        what = [lines.plan_reads.format(sites=lines.list_comma.join(dict.fromkeys(reads)))] * (
            bool(reads) and not card.is_crawl
        )
        what += [lines.plan_writes.format(tools=lines.list_comma.join(writes))] * (bool(writes) and not card.is_crawl)
        line = lines.confirm_more if card.is_crawl else lines.confirm_plan
        return line.format(what=self._language.words.comma.join(what), pages=card.pages, time=time)

    def _aloud(self, name: str) -> str:
        """Speech leaves addresses out, and here the address is the point."""
        return self._lines.any_site if name == "*" else name.replace(".", self._lines.dot)

    def _offer_to_remember(self, host: str) -> None:
        """Once, and apart from the question, which stays one short sentence."""
        self._yeses[host] += 1
        if self._yeses[host] == 2:
            self._prompts.say(self._lines.offer_always)
