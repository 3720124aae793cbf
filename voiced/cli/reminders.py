"""voiced reminders. It works on the database, with or without a daemon, which looks there again before it rings."""

import anyio

from voiced import paths
from voiced.audit.store import open_store
from voiced.cli.printing import plain, print_json
from voiced.errors import VoicedError
from voiced.tools.reminders import Reminders


def list_reminders(*, as_json: bool) -> None:
    with open_store(paths.state_folder()) as store:
        reminders = Reminders(store.database)
        listed = [reminder.listed(reminders.now()) for reminder in anyio.run(reminders.all)]
    for reminder in listed:
        if as_json:
            print_json(reminder)
        else:
            due = "paused" if reminder["paused"] else reminder["due_at"][:19].replace("T", " ")
            words = filter(None, [reminder["label"] or f"({reminder['kind']})", reminder["repeat"]])
            print(plain(f"{reminder['id']:>4}  {due:<19}  {'  '.join(words)}"))


def cancel_reminders(ids: list[int], *, everything: bool) -> None:
    if bool(ids) == everything:
        raise VoicedError("Give the ids from `voiced reminders`, or --all.")
    with open_store(paths.state_folder()) as store:
        reminders = Reminders(store.database)
        doomed = sorted(set(ids or [reminder.id for reminder in anyio.run(reminders.all)]))
        anyio.run(reminders.cancel, doomed)
    print(f"Cancelled {len(doomed)}.")
