"""Past tasks and the user's own figures, from the database. Every function blocks."""

import statistics
from typing import Any

from voiced.audit.database import Database

TASKS_AT_ONCE = 50
_STOPS_SHOWN = 100
_SITES_SHOWN = 30


def tasks(database: Database, words: str, before: str | None) -> list[dict[str, Any]]:
    """The latest that hold all the words. `before` is the id of the last one seen."""
    wanted = words.lower().split()[:10]
    columns = ("trace_id", "began_at", "question", "status")
    query = f"""SELECT {", ".join(columns)} FROM tasks WHERE status != 'abandoned'
        AND rowid < coalesce((SELECT rowid FROM tasks WHERE trace_id = ?), 1e18)
        {"AND instr(lower(trace_id || question || coalesce(answer, '')), ?) " * len(wanted)}
        ORDER BY rowid DESC LIMIT {TASKS_AT_ONCE}"""
    return [dict(zip(columns, row, strict=True)) for row in database.run(query, [before, *wanted])]


def figures(database: Database) -> dict[str, Any]:
    latest = f"SELECT after_onset_ms FROM stops WHERE after_onset_ms NOT NULL ORDER BY rowid DESC LIMIT {_STOPS_SHOWN}"
    times = [milliseconds for (milliseconds,) in reversed(database.run(latest))]
    ((sent, held, kept_back),) = database.run("SELECT total(sent), total(held), total(kept_back) FROM requests")
    by_site = (
        f"SELECT host, sum(sent) FROM requests GROUP BY host HAVING sum(sent) ORDER BY 2 DESC LIMIT {_SITES_SHOWN}"
    )
    return {
        "stops": database.run("SELECT count(*) FROM stops WHERE source != 'shutdown'")[0][0],
        "stop_times_ms": times,
        "median_stop_ms": round(statistics.median(times)) if times else None,
        "requests": {"sent": int(sent), "held": int(held), "kept_back": int(kept_back)},
        "sites": [{"host": host, "sent": count} for host, count in database.run(by_site)],
    }
