"""Reads tasks back from the audit log."""

import itertools
import json
import mmap
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from urllib.parse import unquote

from voiced.audit.log import FORMAT_VERSION, Event, files_in_order, is_running
from voiced.errors import VoicedError

UNKNOWN = "outcome unknown"
_FOLLOW_S = 0.05
_SHOWN = "status phrase source host decision scope channel reason text error pages".split()
_OUTINGS = ("search", "robots", "page", "write", "tool")


def read_task(folder: Path, trace_id: str) -> list[Event]:
    """The events of the latest task whose id begins with `trace_id`."""
    paths = files_in_order(folder)
    for index in reversed(range(len(paths))):
        mentions = _backwards(paths[index], f'"trace_id": "{trace_id}' if trace_id else '"event": "input"')
        if first := next((event for event in mentions if event.get("event") == "input"), None):
            events: list[Event] = []
            # A task may go on in later files, or under an earlier date if the clock was set back meanwhile.
            for path in paths[index:] + paths[:index]:
                events += reversed(list(_backwards(path, f'"trace_id": "{first["trace_id"]}"')))
                if events[-1]["event"] == "end":
                    return events
            return events if is_running(folder, first["run_id"]) else events + _unfinished(events)
    what = f'No task "{trace_id}"' if trace_id else "No task"
    raise VoicedError(f"{what} is in the audit log at {folder}. `voiced log` shows the latest task.")


def latest_requests(folder: Path) -> list[Event]:
    """The requests that really left in the latest task that sent any, those to the model aside."""
    for path in reversed(files_in_order(folder)):
        for sent in _backwards(path, '"event": "sent"'):
            if sent["kind"] in _OUTINGS:
                events = read_task(folder, sent["trace_id"])
                left = {event["action_id"] for event in events if event["event"] == "sent"}
                actions = (event for event in events if event["event"] == "action" and event["action_id"] in left)
                return [{"url": event.get("tool"), **event} for event in actions if event["kind"] in _OUTINGS]
    return []


def follow(folder: Path) -> Iterator[Event]:
    """The events written from this call on, whichever process writes them."""
    read_to = {path: path.stat().st_size for path in files_in_order(folder)}

    def new_events() -> Iterator[Event]:
        while True:
            # Just after a new file begins, the one before it may still have unread lines.
            for path in files_in_order(folder)[-2:]:
                with path.open("rb") as file:
                    file.seek(read_to.setdefault(path, 0))
                    for line in itertools.takewhile(lambda line: line.endswith(b"\n"), file):
                        read_to[path] += len(line)
                        with suppress(ValueError):
                            yield json.loads(line)
            time.sleep(_FOLLOW_S)

    return new_events()


def _backwards(path: Path, text: str) -> Iterator[Event]:
    """The lines that hold the text, last first. Only those are parsed."""
    if not path.stat().st_size:
        return
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        wanted = text.encode(errors="replace")
        start = len(content)
        while (found := content.rfind(wanted, 0, start)) >= 0:
            start = content.rfind(b"\n", 0, found) + 1
            end = content.find(b"\n", found)
            try:
                event = json.loads(content[start : end if end >= 0 else None])
            except ValueError:
                continue  # half a line, left by a power cut
            if event["v"] > FORMAT_VERSION:
                raise VoicedError(f"{path} was written by a newer voiced. Upgrade to read it.")
            yield event


def _unfinished(events: list[Event]) -> list[Event]:
    """What a killed process could not write."""
    latest = {event["action_id"]: event for event in events if "action_id" in event}
    common = {name: events[-1][name] for name in ("v", "at", "trace_id", "task_id")}
    results = [
        {**common, "event": "result", "action_id": action_id, "status": UNKNOWN}
        for action_id, event in latest.items()
        if event["event"] != "result"
    ]
    return [*results, {**common, "event": "end", "status": "interrupted"}]


def timeline(events: Iterable[Event]) -> Iterator[tuple[float, str, str]]:
    """For each event: its Unix time, its name and a description."""
    labels: dict[str, str] = {}
    for event in events:
        name = event["event"]
        action_id = event.get("action_id", "")
        if name == "action":
            arguments = json.dumps(event.get("arguments"), ensure_ascii=False)
            detail = f"{event['tool']} {arguments}" if "tool" in event else f"{event['method']} {unquote(event['url'])}"
            labels[action_id] = event["tool"] if "tool" in event else detail.partition("?")[0]
        elif name == "result":
            outcome = [event["status"], event.get("http_status"), event.get("error"), event.get("complaint")]
            outcome += [f"{event['duration_ms']} ms"] if "duration_ms" in event else []
            outcome += ["cut off" if event["sent"] else "never sent"] if event["status"] == "cancelled" else []
            detail = f"{labels.get(action_id, '')}: {', '.join(str(part) for part in outcome if part)}"
        elif name == "intent":
            detail = f"{labels.get(action_id, '')}: {event['level']}, approval: {event['approval']}"
        elif name in ("sent", "state"):
            detail = labels.get(action_id, "") + (f": {event['state']}" if name == "state" else "")
            detail += f" through the proxy {event['proxy']}" if "proxy" in event else ""
        else:
            detail = " · ".join(str(event[key]) for key in _SHOWN if event.get(key))
        yield datetime.fromisoformat(event["at"]).timestamp(), name, detail
