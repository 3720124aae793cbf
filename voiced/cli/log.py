"""voiced log"""

import sys
from datetime import datetime

from voiced import paths
from voiced.audit.timeline import follow, read_task, timeline
from voiced.cli.printing import plain, print_json


def print_task(trace_id: str, *, as_json: bool) -> None:
    events = read_task(paths.audit_folder(), trace_id)
    if as_json:
        for event in events:
            print_json(event)
        return
    print(f"Task {events[0]['trace_id']}, {events[0]['at']}")
    rows = list(timeline(events))
    for at, name, detail in rows:
        print(f"{at - rows[0][0]:8.3f} s  {name:<8} {' '.join(plain(detail).split())}")


def print_new(trace_id: str, *, as_json: bool) -> None:
    events = (event for event in follow(paths.audit_folder()) if event["trace_id"].startswith(trace_id))
    print("Following the audit log. Ctrl-C ends.", file=sys.stderr, flush=True)
    if as_json:
        for event in events:
            print_json(event)
    for at, name, detail in timeline(events):
        print(
            f"{datetime.fromtimestamp(at):%H:%M:%S.%f}"[:-3],
            f" {name:<8} {' '.join(plain(detail).split())}",
            flush=True,
        )
