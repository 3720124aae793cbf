"""Runs one task at a time, and records how each ended."""

import functools
import logging
from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import anyio
from anyio.abc import TaskGroup

from voiced.agent.supervisor import Supervisor
from voiced.agent.turn import Agent, Output, Turn, TurnError, every_step
from voiced.audit.trace import Trace
from voiced.brake import Brake, Reason, Stop
from voiced.conversation.outputs import SpokenOutput
from voiced.errors import VoicedError, first_cause
from voiced.gateway.approvals import Asker
from voiced.gateway.permits import Permits
from voiced.language import Lines
from voiced.speech.voice import Speech, Voice

MAX_WAITING = 8
RESUME_WITHIN_S = 30

Status = Literal["done", "needs_approval", "failed", "stopped", "replaced", "abandoned"]

Rehear = Callable[[Trace], Awaitable[str | None]]

logger = logging.getLogger(__name__)


@dataclass(eq=False)
class Task:
    turn: Turn
    output: Output
    rehear: Rehear | None = None  # gives a better transcript of the question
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
        extras = {"files": list(map(str, self.turn.files)), "error": self.error}
        extras |= {"match": self.turn.match, "advice": " ".join(self.turn.advice)}
        return {**report, "sources": self.turn.sources, **{name: value for name, value in extras.items() if value}}


class Tasks:
    def __init__(
        self, group: TaskGroup, brake: Brake, permits_for: Callable[[Asker], Permits], agent: Agent, lines: Lines
    ) -> None:
        self.last_ended: Task | None = None
        self.on_end: Callable[[Task], None] | None = None
        self.on_failure: Callable[[Task], None] | None = None
        self.permits_for = permits_for
        self.halt: Callable[[Stop], object] = self.stop  # how the supervisor pulls the brake
        self._group = group
        self._brake = brake
        self._agent = agent
        self._lines = lines
        self._last_stopped: tuple[float, Turn] | None = None
        self._queue: list[Task] = []
        self._reasons = brake.reasons
        self._onset_at = 0.0
        brake.watch(self._record_brake)

    @property
    def live(self) -> list[Task]:
        """The running task, then those that wait."""
        return [task for task in self._queue if not task.turn.token.cancelled]

    def submit(
        self,
        question: str,
        asker: Asker,
        voice: Voice | None = None,
        *,
        is_early: bool = False,
        resumes: Turn | None = None,
        rehear: Rehear | None = None,
    ) -> Task:
        """With a voice, the answer is spoken. An early task may only ask the model until its `turn.ended` is set."""
        if len(self.live) > MAX_WAITING:
            raise VoicedError(f"{MAX_WAITING} questions are already waiting. Ask again when some are answered.")
        token = self._brake.token()
        permits = self.permits_for(asker)
        output = SpokenOutput(voice, token, permits.trace, self._lines.looking) if voice else Output()
        task = Task(Turn(question, token, permits, output, anyio.Event()), output, rehear)
        permits.take_question(question)
        task.trace.watcher = Supervisor(functools.partial(self._halt, task))
        source = "voice" if voice else "text"
        resumed = resumes and resumes.permits.trace.id
        task.trace.record("input", text=question, source=source, early=is_early, resumes=resumed)
        task.turn.resumes = resumes
        self._last_stopped = None
        task.turn.finished.update(resumes.finished if resumes else {})
        if not is_early:
            task.turn.ended.set()
        self._group.start_soon(self._run, task, tuple(self._queue))
        self._queue.append(task)
        return task

    def take_up_again(self, asker: Asker, voice: Voice | None = None) -> Task | None:
        """Starts the task that was just stopped anew, with what it had fetched."""
        stopped_at, turn = self._last_stopped or (0, None)
        if turn is None or self.live or anyio.current_time() > stopped_at + RESUME_WITHIN_S:
            return None
        turn.resumes = None
        return self.submit(turn.question, asker, voice, resumes=turn)

    def stop(self, stop: Stop) -> list[Task]:
        """Pulls the brake. Returns the tasks that it ended."""
        stopped = self.live
        is_spotted = stop.phrase and Reason.VOICE in self._brake.reasons
        self._brake.stop()
        after_onset_ms = round(1000 * (anyio.current_time() - self._onset_at)) if is_spotted else None
        for task in stopped:
            task.status = "stopped"
            task.trace.record("stop", **asdict(stop), after_onset_ms=after_onset_ms)
        if stopped and stopped[0].turn.ended.is_set():
            self._last_stopped = anyio.current_time(), stopped[0].turn
        return stopped

    def stop_one(self, task: Task) -> None:
        task.trace.record("stop", **asdict(Stop("command")), after_onset_ms=None)
        task.cancel("stopped")

    def stop_by_id(self, task_id: str) -> bool:
        """Ends one task, or one sub-task with its own sub-tasks, and nothing else."""
        for task in self.live:
            if task.trace.id.startswith(task_id):
                self.stop_one(task)
                return True
            for step in every_step(task.turn.steps):
                if step.task_id == task_id and step.status in ("waiting", "running"):
                    step.token.cancel()
                    return True
        return False

    def _halt(self, task: Task, rule: str) -> None:
        if not task.turn.token.cancelled:
            task.error = self._lines.halted[rule]
            self.halt(Stop("supervisor", reason=task.error))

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
                    "failed" if task.error else "needs_approval" if task.turn.permits.consent.unasked else "done"
                )
        finally:
            self._close(task)

    async def _answer(self, task: Task) -> None:
        try:
            if task.rehear and (better := await task.rehear(task.trace)):
                task.turn.question = task.turn.permits.question = better
                task.trace.record("transcript", text=better)
            await self._agent.answer(task.turn)
            return
        # Whatever went wrong in one turn, the daemon must go on listening.
        except Exception as caught:
            logger.debug("The task failed.", exc_info=True)
            error = first_cause(caught)
            task.error = (
                str(error) if isinstance(error, VoicedError) else f"Unexpected fault: {error!r}. Please report it."
            )
            spoken = error.spoken if isinstance(error, TurnError) else self._lines.failed
        if self.on_failure:
            self.on_failure(task)
        task.output.write(spoken)
        await task.output.finish()

    def _close(self, task: Task) -> None:
        task.status = task.status or "stopped"
        if task.status == "needs_approval":
            cards = task.turn.permits.consent.unasked
            options = dict.fromkeys(
                "--wait" if card.level == "S3" else f"--allow {host}" for card in cards for host in card.host.split()
            )
            task.error = f"Approval is needed: repeat on a terminal, or with {' '.join(options)}."
        task.turn.permits.consent.close()
        report = task.report()
        task.trace.record(
            "end",
            status=task.status,
            text=report["answer"],
            error=task.error,
            files=report.get("files"),
            speech=task.output.sounded if isinstance(task.output, SpokenOutput) else None,
            sent=dict(task.trace.departures),
        )
        self._queue.remove(task)
        if not self.live:
            self._brake.clear(Reason.PAUSE, Reason.UNSURE, Reason.DEAF)
        self.last_ended = self.last_ended if task.status == "abandoned" else task
        task.done.set()
        if self.on_end:
            self.on_end(task)

    def _record_brake(self) -> None:
        before = self._reasons
        self._reasons = self._brake.reasons
        if Reason.VOICE in self._reasons - before:
            self._onset_at = anyio.current_time()
        for task in self.live[:1]:
            for reason in self._reasons - before:
                task.trace.record("hold" if reason is Reason.VOICE else "pause", reason=reason)
            for reason in before - self._reasons:
                task.trace.record("release" if reason is Reason.VOICE else "resume", reason=reason)


async def _speak(turn: Turn, speech: Speech) -> None:
    await turn.ended.wait()
    await speech.play()
