"""Runs one task at a time, and records how each ended."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import anyio
from anyio.abc import TaskGroup

from voiced.agent.turn import Agent, Turn, TurnError
from voiced.audit.log import AuditLog, Trace
from voiced.brake import Brake, Reason, Stop
from voiced.conversation.outputs import SpokenOutput, WrittenOutput
from voiced.errors import VoicedError
from voiced.gateway.permits import Approver, Permits
from voiced.language import Lines
from voiced.speech.voice import Speech, Voice

MAX_WAITING = 8

Status = Literal["done", "needs_approval", "failed", "stopped", "replaced", "abandoned"]

logger = logging.getLogger(__name__)


@dataclass(eq=False)
class Task:
    turn: Turn
    output: WrittenOutput
    status: Status | None = None
    error: str | None = None
    done: anyio.Event = field(default_factory=anyio.Event)

    @property
    def trace(self) -> Trace:
        return self.turn.permits.trace

    @property
    def is_spoken(self) -> bool:
        return isinstance(self.output, SpokenOutput)

    def cancel(self, status: Status) -> None:
        self.status = self.status or status
        self.turn.token.cancel()

    def report(self) -> dict[str, Any]:
        report = {"status": self.status, "answer": self.output.delivered.strip(), "trace_id": self.trace.id}
        return {**report, "sources": self.turn.sources, **({"error": self.error} if self.error else {})}


class Tasks:
    def __init__(self, group: TaskGroup, brake: Brake, log: AuditLog, agent: Agent, lines: Lines) -> None:
        self.on_end: Callable[[Task], None] | None = None
        self._group, self._brake, self._log, self._agent, self._lines = group, brake, log, agent, lines
        self._queue: list[Task] = []
        self._reasons = brake.reasons
        brake.watch(self._record_brake)

    @property
    def live(self) -> list[Task]:
        """The running task, then those that wait."""
        return [task for task in self._queue if not task.turn.token.cancelled]

    def submit(self, question: str, approver: Approver, voice: Voice | None = None, *, is_early: bool = False) -> Task:
        """With a voice, the answer is spoken. An early task may only ask the model until its `turn.ended` is set."""
        if len(self.live) > MAX_WAITING:
            raise VoicedError(f"{MAX_WAITING} questions are already waiting. Ask again when some are answered.")
        token, trace = self._brake.token(), Trace(self._log)
        output = SpokenOutput(Speech(voice, token, is_prompt=False), self._lines.looking) if voice else WrittenOutput()
        task = Task(Turn(question, token, Permits(trace, self._brake, approver), output, anyio.Event()), output)
        trace.record("input", text=question, source="voice" if voice else "text", early=is_early)
        if not is_early:
            task.turn.ended.set()
        self._group.start_soon(self._run, task, tuple(self._queue))
        self._queue.append(task)
        return task

    def stop(self, stop: Stop) -> list[Task]:
        """Pulls the brake. Returns the tasks that it ended."""
        stopped = self.live
        self._brake.stop()
        for task in stopped:
            task.status = "stopped"
            task.trace.record("stop", source=stop.source, phrase=stop.phrase, audio_s=stop.audio_s)
        return stopped

    async def _run(self, task: Task, ahead: tuple[Task, ...]) -> None:
        try:
            with task.turn.token.scope():
                for earlier in ahead:
                    await earlier.done.wait()
                async with anyio.create_task_group() as group:
                    if isinstance(task.output, SpokenOutput):
                        group.start_soon(_speak, task.turn, task.output.speech)
                    await self._answer(task)
                task.status = (
                    "failed" if task.error else "needs_approval" if task.turn.permits.unasked_hosts else "done"
                )
        finally:
            self._close(task)

    async def _answer(self, task: Task) -> None:
        try:
            await self._agent.answer(task.turn)
            return
        except TurnError as error:
            task.error, spoken = str(error), error.spoken
        # Whatever went wrong in one turn, the daemon must go on listening.
        except Exception as error:
            logger.debug("The task failed.", exc_info=True)
            task.error, spoken = f"Unexpected fault: {error!r}. Please report it.", self._lines.failed
        task.output.write(spoken)
        await task.output.finish()

    def _close(self, task: Task) -> None:
        task.status = task.status or "stopped"
        if task.status == "needs_approval":
            options = " ".join(f"--allow {host}" for host in task.turn.permits.unasked_hosts)
            task.error = f"Approval is needed: repeat with {options}."
        report = task.report()
        task.trace.record(
            "end", status=task.status, text=report["answer"], error=task.error, sent=dict(task.trace.departures)
        )
        self._queue.remove(task)
        if not self.live:
            self._brake.clear(Reason.PAUSE, Reason.UNSURE, Reason.DEAF)
        task.done.set()
        if self.on_end:
            self.on_end(task)

    def _record_brake(self) -> None:
        before, self._reasons = self._reasons, self._brake.reasons
        for task in self.live[:1]:
            for reason in self._reasons - before:
                task.trace.record("hold" if reason is Reason.VOICE else "pause", reason=reason)
            for reason in before - self._reasons:
                task.trace.record("release" if reason is Reason.VOICE else "resume", reason=reason)


async def _speak(turn: Turn, speech: Speech) -> None:
    await turn.ended.wait()
    await speech.play()
