"""The model requests that go out while their question may still go on."""

from voiced.conversation.tasks import Task


class EarlyRequests:
    def __init__(self) -> None:
        self.open: Task | None = None
        self._utterance = 0
        self._made = list[Task]()

    def begin(self, utterance: int, task: Task) -> None:
        self.open = task
        self._made = [*self.made_in(utterance), task]
        self._utterance = utterance

    def made_in(self, utterance: int) -> list[Task]:
        """Abandoned ones too: a receipt must own up to them."""
        return self._made if utterance == self._utterance else []

    def confirm(self, request: str | None) -> bool:
        """Lets the open one go on, if it guessed right."""
        if self.open is None or self.open.turn.question != request:
            return False
        self.open.turn.ended.set()
        self.open = None
        return True

    def abandon(self) -> None:
        if self.open:
            self.open.cancel("abandoned")
            self.open = None
