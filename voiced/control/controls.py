"""What the commands and the panel can do and see. Both come through here, to the same brake as the voice."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from voiced.agent.turn import Step
from voiced.brake import Stop
from voiced.conversation.conversation import Conversation
from voiced.conversation.ears import Ears
from voiced.conversation.tasks import Task, Tasks
from voiced.conversation.typed import MAX_QUESTION_CHARS
from voiced.errors import VoicedError
from voiced.gateway.approvals import Answer, Approvals, Decision, Scope


class Request(BaseModel):
    command: Literal[
        "ask", "stop", "pause", "resume", "mute", "unmute", "say", "status", "approvals", "answer", "panel"
    ]
    target: Annotated[str, Field(min_length=1)] | None = None  # a task's or an action's id
    text: str = ""
    allow: list[str] = []
    can_confirm: bool = False
    decision: Decision = Decision.DENIED
    scope: Scope = Scope.PATTERN
    confirmation: int | None = None  # of an S3 action's two, the one that is meant
    reason: Annotated[str, Field(max_length=500)] | None = None
    into_library: bool | None = None
    may_hold_personal_data: bool | None = None


class Controls:
    def __init__(self, conversation: Conversation, tasks: Tasks, approvals: Approvals, ears: Ears) -> None:
        self.panel_addresses: list[str] = []
        self._conversation = conversation
        self._tasks = tasks
        self._approvals = approvals
        self._ears = ears

    def run(self, request: Request, channel: Literal["command", "panel"]) -> dict[str, Any]:
        """Everything but `ask`. Nothing here waits."""
        conversation = self._conversation
        target = request.target
        if request.command == "panel":
            return {"addresses": self.panel_addresses}
        if request.command == "approvals":
            return {"pending": self._pending()}
        if request.command == "answer":
            flags = request.into_library, request.may_hold_personal_data
            return asdict(
                self._approvals.answer(
                    target,
                    Answer(request.decision, channel, request.scope, request.reason, *flags),
                    request.confirmation,
                )
            )
        moves: dict[str, Callable[[], bool]] = {
            "stop": lambda: self._stop(target, Stop(channel)),
            "pause": conversation.pause,
            "resume": conversation.resume,
            "mute": lambda: self._ears.mute(True),
            "unmute": lambda: self._ears.mute(False),
            "say": lambda: self._say(request.text),
        }
        return {"changed": request.command in moves and moves[request.command](), **self.status()}

    def status(self) -> dict[str, Any]:
        ears = self._ears
        last = self._tasks.last_ended
        return {
            "state": self._conversation.state,
            "microphone": "muted" if ears.is_muted else "on" if ears.works else "missing",
            "hearing": ears.is_hearing,
            "speaking": self._conversation.is_speaking,
            "tasks": list(map(_described, self._tasks.live)),
            "last": last and {**_described(last), **last.report()},
            "pending": self._pending(),
        }

    def hearing(self) -> dict[str, Any]:
        return {"level_db": self._ears.level_db, "partial": self._ears.partial}

    def _pending(self) -> list[dict[str, Any]]:
        return [{**asdict(one.card), "deferred": one.is_deferred} for one in self._approvals.waiting]

    def _stop(self, task_id: str | None, stop: Stop) -> bool:
        if task_id is None:
            was_speaking = self._conversation.is_speaking
            return self._conversation.stop(stop) or was_speaking
        if not self._tasks.stop_by_id(task_id):
            raise VoicedError(f"No task {task_id} is running. `voiced status` lists them, and `voiced stop` stops all.")
        return True

    def _say(self, text: str) -> bool:
        if not text.strip() or len(text) > MAX_QUESTION_CHARS:
            raise VoicedError(f"The text must have 1 to {MAX_QUESTION_CHARS} characters.")
        self._conversation.announce(text)
        return True


def _described(task: Task) -> dict[str, Any]:
    requests = [
        {
            "action_id": action.id,
            "kind": action.kind,
            "sent": action.sent,
            "target": action.details.get("url") or action.details.get("tool"),
        }
        for action in task.trace.open_actions
        if action.level not in (None, "S0")
    ]
    return {
        "trace_id": task.trace.id,
        "question": task.turn.question,
        "answer": task.output.answer,
        "steps": list(map(_branch, task.turn.steps)),
        "requests": sorted(requests, key=lambda request: int(str(request["action_id"]).rpartition(".")[2])),
        "sources": task.turn.sources,
    }


def _branch(step: Step) -> dict[str, Any]:
    return {
        "task_id": step.task_id,
        "title": step.title,
        "status": step.status,
        "error": step.error,
        "steps": list(map(_branch, step.steps)),
    }
