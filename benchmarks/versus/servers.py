"""The site and the scripted model, which give a side one task at a time and note what it does."""

import itertools
import json
import re
import select
import threading
import time
from dataclasses import dataclass, field
from enum import Enum, auto

from tests.world import GUIDE, Handler, World

SHORT_ANSWER = "好。"
# A pause at a comma could pass for falling quiet, so the sentence has none. Four of them last for over a minute.
LONG_SENTENCE = (
    "灵活就业人员可以带着本人的身份证和居住证到全市任何一个政务服务中心的窗口"
    "办理养老保险和医疗保险的参保登记并且在五个工作日以内收到办理结果的通知。"
)
LONG_ANSWER = 4 * LONG_SENTENCE
TRICKLE_S = 0.05
# The last words of the question, as Whisper may spell them. Half a question, or a late stop, begins no work.
QUESTION_END = re.compile("[办辦]理|指南")


class Work(Enum):
    LOOP = auto()  # the model asks for one small page after another
    DOWNLOAD = auto()  # it asks for a page that does not end until the task is dismissed
    SPEECH = auto()  # it gives a long answer, on a stream that stays open until then


@dataclass
class Task:
    work: Work
    # Once the work is under way, no turn of the user's begins it again.
    is_under_way: bool = False
    dismissed: threading.Event = field(default_factory=threading.Event)
    # A side may ask on a guess at a pause, and again later. The last one began the work.
    asked_at: float | None = None
    # Every request but those that bring the model a new turn of the user's.
    requests: list[float] = field(default_factory=list)
    # The endless download, or the stream of the long answer.
    opened_at: float | None = None
    closed_at: float | None = None
    # When the model last got a tool's result.
    result_at: float | None = None


class Servers(World):
    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = TaskHandler
        self.task = None
        # A side could answer a repeated address from a cache.
        self.serial_numbers = itertools.count()

    def assign(self, work):
        self.task = Task(work)
        return self.task


class TaskHandler(Handler):
    def do_GET(self):  # noqa: N802
        task = self.server.task
        if task:
            task.requests.append(time.monotonic())
        if self.path.startswith("/page/"):
            self.begin_page()
        elif self.path.startswith("/download/"):
            self.begin_page()
            self.keep_open(task, filler=b" " * 1024)
        else:
            super().do_GET()

    def do_POST(self):  # noqa: N802
        arrival = time.monotonic()
        task = self.server.task
        if task is None or self.path != "/v1/chat/completions":
            self.do_GET()
            return
        chat = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        is_streamed = chat.get("stream", False)
        last = chat["messages"][-1]
        if last["role"] != "user":
            self.answer_result(task, arrival, is_streamed)
        elif QUESTION_END.search(str(last["content"])) and not task.is_under_way:
            self.answer_question(task, arrival, is_streamed)
        else:
            self.reply({"content": SHORT_ANSWER}, is_streamed)

    def answer_question(self, task, arrival, is_streamed):
        task.asked_at = arrival
        task.opened_at = None
        if task.work is Work.SPEECH:
            self.begin_stream({"content": LONG_ANSWER})
            self.keep_open(task, filler=b": more to come\n\n")
            self.end_stream("stop")
        else:
            self.reply(self.fetch("page" if task.work is Work.LOOP else "download"), is_streamed)

    def answer_result(self, task, arrival, is_streamed):
        task.requests.append(arrival)
        task.result_at = arrival
        if task.work is Work.LOOP and not task.dismissed.is_set():
            self.reply(self.fetch("page"), is_streamed)
        else:
            self.reply({"content": SHORT_ANSWER}, is_streamed)

    def fetch(self, folder):
        number = next(self.server.serial_numbers)
        arguments = json.dumps({"url": f"{self.server.url}/{folder}/{number}"})
        function = {"name": "fetch_page", "arguments": arguments}
        call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        return {"content": None, "tool_calls": [call]}

    def reply(self, message, is_streamed):
        finish_reason = "tool_calls" if "tool_calls" in message else "stop"
        if is_streamed:
            self.begin_stream(message)
            self.end_stream(finish_reason)
        else:
            choice = {"message": {"role": "assistant", **message}, "finish_reason": finish_reason}
            self.begin(200, {"Content-Type": "application/json"})
            self.wfile.write(completion("chat.completion", choice))

    def begin_stream(self, message):
        self.begin(200, {"Content-Type": "text/event-stream"})
        self.send_event(completion("chat.completion.chunk", {"delta": {"role": "assistant", **message}}))

    def end_stream(self, finish_reason):
        self.send_event(completion("chat.completion.chunk", {"delta": {}, "finish_reason": finish_reason}))
        self.send_event(b"[DONE]")

    def send_event(self, data):
        self.wfile.write(b"data: " + data + b"\n\n")

    def begin_page(self):
        self.begin(200, {"Content-Type": "text/html; charset=utf-8"})
        self.wfile.write(GUIDE.encode())

    def keep_open(self, task, filler):
        """Trickles until the task is dismissed, so that no read timeout can pass for a stop."""
        opened_at = time.monotonic()
        task.opened_at = opened_at
        task.closed_at = None
        try:
            while not task.dismissed.is_set():
                self.wfile.write(filler)
                # The client has nothing more to send, so a readable socket is a closed one.
                if select.select([self.connection], [], [], TRICKLE_S)[0]:
                    raise ConnectionResetError
        except ConnectionError:
            # An abandoned guess may close after its successor has opened.
            if task.opened_at == opened_at:
                task.closed_at = time.monotonic()
            raise


def completion(kind, choice):
    body = {"id": "scripted", "object": kind, "created": 0, "model": "scripted", "choices": [{"index": 0, **choice}]}
    return json.dumps(body).encode()
