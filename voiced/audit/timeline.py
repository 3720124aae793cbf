"""Reads tasks back from the audit log."""

import json
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from urllib.parse import unquote

from voiced.audit.log import Event
from voiced.errors import VoicedError


def read_task(folder: Path, trace_id: str | None) -> list[Event]:
    """The events of the latest task whose id begins with `trace_id`."""
    wanted = trace_id or ""
    later: list[bytes] = []
    for path in sorted(folder.glob("*.jsonl"), reverse=True):
        lines = path.read_bytes().splitlines()
        inputs = _parse(line for line in reversed(lines) if b'"input"' in line and wanted.encode() in line)
        if first := next((event for event in inputs if _opens(event, wanted)), None):
            # A task that ran past midnight goes on in the next file.
            mentions = _parse(line for line in lines + later if first["trace_id"].encode() in line)
            return [event for event in mentions if event.get("trace_id") == first["trace_id"]]
        later = lines
    what = f'No task "{trace_id}"' if trace_id else "No task"
    raise VoicedError(f"{what} is in the audit log at {folder}. `voiced log` shows the latest task.")


def _opens(event: Event, trace_id: str) -> bool:
    return event.get("event") == "input" and str(event.get("trace_id")).startswith(trace_id)


def _parse(lines: Iterator[bytes]) -> Iterator[Event]:
    for line in lines:
        try:
            yield json.loads(line)
        except ValueError:
            continue  # half a line, left by a power cut


def timeline(events: list[Event]) -> Iterator[tuple[float, str, str]]:
    """For each event: its Unix time, its name and a description."""
    labels: dict[str, str] = {}
    for event in events:
        name, action_id = event["event"], event.get("action_id", "")
        if name == "action":
            arguments = json.dumps(event.get("arguments"), ensure_ascii=False)
            detail = f"{event['tool']} {arguments}" if "tool" in event else f"{event['method']} {unquote(event['url'])}"
            labels[action_id] = event["tool"] if "tool" in event else detail.partition("?")[0]
        elif name == "result":
            outcome = [event["status"], event.get("http_status"), event.get("error"), f"{event['duration_ms']} ms"]
            if event["status"] == "cancelled":
                outcome.append("had left" if event["sent"] else "never left")
            detail = f"{labels.get(action_id, '')}: {', '.join(str(part) for part in outcome if part)}"
        elif name == "sent":
            detail = labels.get(action_id, "")
        else:
            shown = ("status", "phrase", "source", "reason", "host", "decision", "text", "error")
            detail = " · ".join(str(event[key]) for key in shown if event.get(key))
        yield datetime.fromisoformat(event["at"]).timestamp(), name, detail
