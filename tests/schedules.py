"""Seeded schedules of hold, stop, approval, redirect, retry and slow connection, judged by the server."""

import json
import random
import socket
from collections import Counter
from contextlib import suppress
from unittest.mock import patch
from urllib.parse import urlsplit

import anyio

from voiced.assistant import open_assistant
from voiced.audit.timeline import read_task
from voiced.audit.trace import Trace
from voiced.brake import Reason
from voiced.config_file import parse_config
from voiced.conversation.askers import TerminalAsker
from voiced.gateway.approvals import Answer, Decision, Scope
from voiced.gateway.proxy import Proxies
from voiced.toolkit import Context, FetchError, tool
from voiced.tools.toolbox import Call

REPLIES = ["200 OK"] * 3 + ["302 Found\r\nLocation: /moved{}", "503 Busy\r\nRetry-After: 0", None]


@tool(level="S2", hosts=["*"], leads_on=True, per_minute=None)
async def crawl(context: Context, base: str, pages: int) -> None:
    """Fetches numbered pages, one after another."""
    for number in range(1, pages + 1):
        with suppress(FetchError):
            await context.http.get(f"{base}{number}")


class SteppedServer:
    """Runs only when it is told to. On loopback a write arrives at once, so it sees exactly what was sent so far."""

    def __init__(self):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.listener.setblocking(False)
        self.url = f"http://127.0.0.1:{self.listener.getsockname()[1]}"
        self.silent, self.waiting, self.received = [], [], []

    def look(self):
        """The paths that were asked for since the last look."""
        with suppress(BlockingIOError):
            while True:
                self.silent.append(self.listener.accept()[0])
        new = []
        for connection in tuple(self.silent):
            with suppress(BlockingIOError):
                request = connection.recv(4096, socket.MSG_DONTWAIT)
                self.silent.remove(connection)
                self.waiting.append(connection)
                new += request.decode().split()[1:2]
        self.received += new
        return new

    def answer(self, reply):
        """None hangs up."""
        with self.waiting.pop(0) as connection, suppress(OSError):
            if reply:
                head = reply.format(len(self.received))
                connection.sendall(f"HTTP/1.1 {head}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".encode())

    def close(self):
        for connection in (self.listener, *self.silent, *self.waiting):
            connection.close()


async def run_schedule(assistant, dice, counts):
    server, brake, is_stopped, is_approved = SteppedServer(), assistant.core.brake, False, False
    permits = assistant.permits_for(Trace(assistant.core.log), TerminalAsker([], lambda card: anyio.sleep_forever()))
    permits.trace.record("input", text="")
    token = brake.token()

    async def work(name):
        with token.scope():
            await assistant.toolbox.run(
                permits, token, Call(name, "crawl", json.dumps({"base": f"{server.url}/{name}", "pages": 3}))
            )

    async with anyio.create_task_group() as group:
        for name in "abc":
            group.start_soon(work, name)
        for _ in range(80):
            await (anyio.sleep(0.0005) if dice.random() < 0.5 else anyio.lowlevel.checkpoint())
            new = server.look()
            assert not new or (brake.is_open and is_approved and not is_stopped), f"{new} left"
            move = dice.random()
            if move < 0.12:
                brake.shut(dice.choice([Reason.VOICE, Reason.PAUSE]))
                counts["holds"] += 1
            elif move < 0.4:
                brake.clear(Reason.VOICE, Reason.PAUSE)
            elif move < 0.408:
                brake.stop()
                is_stopped = True
            elif move < 0.7 and assistant.approvals.waiting:
                decision = Decision.APPROVED if dice.random() < 0.9 else Decision.DENIED
                assistant.approvals.answer(
                    None, Answer(decision, "command", dice.choice([Scope.ACTION, Scope.PATTERN]))
                )
                is_approved |= decision is Decision.APPROVED
            elif server.waiting:
                server.answer(dice.choice(REPLIES))
        counts["stops"] += is_stopped
        brake.stop()
        brake.clear(Reason.VOICE)
    assert not server.look()
    server.close()
    permits.trace.record("end", status="stopped", text="")
    return permits.trace.id, server.received


async def run_schedules(state_folder, seeds):
    """Raises AssertionError if anything left when it must not, or the log and the server disagree."""
    config = parse_config({"sites": [{"host": "127.0.0.1", "min_interval_s": 0}]}, "test")
    connect, counts, runs, dice = anyio.connect_tcp, Counter(), [], random.Random()

    async def slow_connect(*arguments, **options):
        stream = await connect(*arguments, **options)
        with anyio.CancelScope(shield=True):
            await anyio.sleep(dice.choice([0, 0, 0.002]))
        return stream

    with patch.object(anyio, "connect_tcp", slow_connect):
        for seed in seeds:
            dice.seed(seed)
            async with open_assistant(config, state_folder, Proxies({}), [crawl]) as assistant:
                runs.append(await run_schedule(assistant, dice, counts))
            trace_id, received = runs[-1]
            events = read_task(state_folder / "audit", trace_id)
            paths = {event["action_id"]: urlsplit(event["url"]).path for event in events if "url" in event}
            sent, intents = (
                [paths[e["action_id"]] for e in events if e["event"] == name and e["action_id"] in paths]
                for name in ("sent", "intent")
            )
            assert sorted(sent) == sorted(received), seed
            assert Counter(received) <= Counter(intents), seed
            counts.update(requests=len(received), redirects=sum("moved" in path for path in received))
            counts.update(
                retries=len(received) - len(set(received)), waits=sum(e["event"] == "state" for e in events) // 2
            )
    return counts
