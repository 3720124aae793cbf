"""One task as lanes in time, in seconds from its start: the user's voice, the model, each request, and the speech."""

from datetime import datetime
from pathlib import Path
from typing import Any

from voiced.audit.log import Event
from voiced.audit.timeline import read_task

Lane = dict[str, Any]


def lanes_of_task(folder: Path, trace_id: str) -> dict[str, Any]:
    events = read_task(folder, trace_id)
    began = datetime.fromisoformat(events[0]["at"]).timestamp()
    for event in events:
        event["s"] = round(datetime.fromisoformat(event["at"]).timestamp() - began, 3)
    end: Event = next((event for event in events if event["event"] == "end"), {"status": "running"})
    stop = next((event for event in events if event["event"] == "stop"), None)
    voice = _holds(events)
    requests = _requests(events)
    onset_s = voice[-1]["from"] if stop and stop["source"] == "voice" and voice else None
    speech = [
        {"from": max(start - began, 0), "to": finish - began, "phase": "speech"}
        for start, finish in end.get("speech") or ()
    ]
    model = [span for lane in requests if lane["kind"] == "model" for span in lane["spans"]]
    fates = [lane["fate"] for lane in requests]
    return {
        "trace_id": events[0]["trace_id"],
        "began_at": events[0]["at"],
        "question": events[0]["text"],
        **{name: end.get(name) for name in ("status", "text", "error", "files")},
        "duration_s": events[-1]["s"],
        "onset_s": onset_s,
        "stop": stop and {name: stop.get(name) for name in ("s", "source", "phrase", "reason")},
        "left": sum(fate != "never_sent" for fate in fates),
        "left_after_onset": sum(onset_s is not None and (lane["sent_s"] or 0) > onset_s for lane in requests),
        "cut_off": fates.count("cut_off"),
        "never_sent": fates.count("never_sent"),
        "lanes": [
            {"kind": "voice", "spans": voice},
            {"kind": "model", "spans": model},
            *(lane for lane in requests if lane["kind"] != "model"),
            {"kind": "speaker", "spans": speech},
        ],
    }


def _holds(events: list[Event]) -> list[dict[str, Any]]:
    spans = []
    latest = {}
    for event in events:
        if event["event"] in ("hold", "pause"):
            latest[event["reason"]] = {"from": event["s"], "to": events[-1]["s"], "phase": event["event"]}
            spans.append(latest[event["reason"]])
        elif event["event"] in ("release", "resume") and event["reason"] in latest:
            latest[event["reason"]]["to"] = event["s"]
    return spans


def _requests(events: list[Event]) -> list[Lane]:
    """A tool with hosts has no lane, since each of its requests has one."""
    lives: dict[str, dict[str, Event]] = {}
    for event in events:
        if "action_id" in event:
            lives.setdefault(event["action_id"], {})[event["event"]] = event
    lanes = []
    for life in lives.values():
        action = life["action"]
        sent = life.get("sent")
        result = life.get("result", {"s": events[-1]["s"], "status": "running"})
        if action["kind"] == "tool" and not sent and result.get("level") in (None, "S0"):
            continue
        spans = [{"from": action["s"], "to": (sent or result)["s"], "phase": "waiting"}]
        fate = "never_sent" if not sent else "cut_off" if result["status"] == "cancelled" else result["status"]
        spans += (
            [{"from": sent["s"], "to": result["s"], "phase": "cut_off" if fate == "cut_off" else "sent"}]
            if sent
            else []
        )
        facts = {
            "kind": action["kind"],
            "target": action.get("url") or action.get("tool"),
            "error": result.get("error"),
        }
        lanes.append({**facts, "fate": fate, "sent_s": sent and sent["s"], "spans": spans})
    return lanes
