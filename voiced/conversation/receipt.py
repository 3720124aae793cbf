"""What voiced says after a stop: what had left, what of that was cut off, and what never left."""

from collections import Counter
from collections.abc import Sequence

from voiced.audit.trace import Trace
from voiced.language import Language


def receipt(traces: Sequence[Trace], language: Language) -> str:
    """Call it in the step of the stop, while the cancelled actions are still open."""
    lines = language.lines
    comma = language.words.comma
    departures = sum((trace.departures for trace in traces), Counter[str]())
    # To the site, a request for its robots.txt is a visit too.
    departures["page"] += departures["robots"]
    requests = [
        action
        for trace in traces
        for action in trace.open_actions
        if action.kind != "mcp" and (action.kind != "tool" or action.level != "S0")
    ]
    cut_off = sum(action.sent for action in requests)
    sent = [line.format(count=departures[kind]) for kind, line in lines.departures.items() if departures[kind]]
    fates = [(lines.cut_off, cut_off), (lines.never_sent, len(requests) - cut_off)]
    details = [line.format(count=count) for line, count in fates if count]
    is_out_of_reach = any(action.kind == "tool" and action.sent for action in requests)
    return (
        lines.stopped
        + (lines.already_sent.format(what=comma.join(sent + details)) if sent else "")
        + lines.may_still_run * is_out_of_reach
    )
