"""The spoken dialogue for an approval."""

from collections import Counter

from voiced.conversation.prompts import Prompts
from voiced.conversation.routing import Command
from voiced.gateway.approvals import Answer, Card, Channel, Decision, Notice, Scope
from voiced.language import Lines

PATIENCE_S = 10

_ANSWERS = {
    Command.YES: Answer(Decision.APPROVED, "voice"),
    Command.ONCE: Answer(Decision.APPROVED, "voice", Scope.ACTION),
    Command.WHOLE_TASK: Answer(Decision.APPROVED, "voice", Scope.TASK),
    Command.ALWAYS: Answer(Decision.APPROVED, "voice", Scope.ALWAYS),
    Command.LATER: Answer(Decision.DEFERRED, "voice"),
    Command.NO: Answer(Decision.DENIED, "voice", reason="they said no"),
}


class SpokenAsker:
    channel: Channel = "voice"

    def __init__(self, prompts: Prompts, lines: Lines) -> None:
        self._prompts, self._lines = prompts, lines
        self._yeses: Counter[str] = Counter()

    async def ask(self, card: Card) -> Answer:
        for _ in range(2):
            if command := await self._prompts.ask(self._question(card), PATIENCE_S):
                if command is Command.YES and card.level == "S2" and not card.is_crawl:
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
            return lines.confirm_write.format(site=card.name, content=content)
        kinds = {"search": lines.confirm_search, "tool": lines.confirm_tool}
        line = lines.confirm_crawl if card.is_crawl else kinds.get(card.kind, lines.confirm_site)
        return line.format(site=card.name, pages=card.pages)

    def _offer_to_remember(self, host: str) -> None:
        """Once, and apart from the question, which stays one short sentence."""
        self._yeses[host] += 1
        if self._yeses[host] == 2:
            self._prompts.say(self._lines.offer_always)
