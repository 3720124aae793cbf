"""How the user of a typed question is asked for an approval: on their terminal, or in the panel."""

from collections.abc import Awaitable, Callable, Sequence

from voiced.brake import Brake
from voiced.gateway.addresses import parse_url
from voiced.gateway.approvals import Answer, Card, Channel, Decision, Notice, Scope
from voiced.gateway.sites import SiteList

PANEL_PATIENCE_S = 300

PutCard = Callable[[Card], Awaitable[Answer]]

_SCOPES = {"y": Scope.PATTERN, "yes": Scope.PATTERN, "once": Scope.ACTION, "task": Scope.TASK, "always": Scope.ALWAYS}


def typed_answer(line: str) -> Answer:
    word = line.strip().lower()
    if word == "keep":
        return Answer(Decision.APPROVED, "terminal", into_library=True)
    if word in _SCOPES:
        return Answer(Decision.APPROVED, "terminal", _SCOPES[word])
    return Answer(Decision.DEFERRED if word == "later" else Decision.DENIED, "terminal")


class TerminalAsker:
    channel: Channel = "terminal"

    def __init__(self, allowed_hosts: Sequence[str], confirm: PutCard | None) -> None:
        """`confirm` puts a card to the user, if there is one to ask."""
        self._hosts = allowed_hosts
        self._allowed = SiteList.of(allowed_hosts)
        self._confirm = confirm

    async def ask(self, card: Card) -> Answer:
        if self._is_allowed(card):
            return Answer(Decision.APPROVED, "terminal", reason="--allow")
        return await self._confirm(card) if self._confirm else Answer(Decision.NOBODY_TO_ASK, "terminal")

    async def tell(self, notice: Notice) -> None:
        """The card on the terminal has said it already."""

    def _is_allowed(self, card: Card) -> bool:
        if card.level != "S2" or card.may_carry_data:
            return False
        if card.kind not in ("tool", "plan") and self._allowed.find(parse_url(card.url)):
            return True
        return all(map(self._covers, [line.target for line in card.impact] or [card.host]))

    def _covers(self, target: str) -> bool:
        return target in self._hosts or ("*" not in target and bool(self._allowed.find(parse_url(f"http://{target}"))))


class PanelAsker:
    """The page shows the card as part of the daemon's state, and its answer comes as a command."""

    channel: Channel = "panel"

    def __init__(self, brake: Brake) -> None:
        self._brake = brake

    async def ask(self, card: Card) -> Answer:
        await self._brake.sleep(PANEL_PATIENCE_S)
        return Answer(Decision.TIMED_OUT, "panel", reason="no answer")

    async def tell(self, notice: Notice) -> None:
        """The card has said it already."""
