"""Whether everyday requests have the right effect: python -m benchmarks.everyday [FILE.tsv]...

A row has a scene, what is said (" / " parts the turns), and its effect. It is Tuesday, 3 March 2026, at 10:20.

| Effect | |
|---|---|
| `+600s LABEL`, `+03-04 07:30 LABEL RULE` | A new timer or reminder |
| `-KEY`, `KEY=660s`, `KEY=03-04 07:30`, `KEY paused`, `KEY running` | A change to one of the scene's |
| `says TEXT`, `asks`, `passes`, `nothing` | No change; `passes` leaves the sentence to the other agent |
"""

import argparse
import csv
import statistics
import tempfile
import time
from collections import Counter
from contextlib import asynccontextmanager
from datetime import datetime, timedelta
from pathlib import Path
from unittest.mock import patch

import anyio

from voiced.agent.builtin.agent import BuiltinAgent
from voiced.assistant import open_assistant
from voiced.brake import Stop
from voiced.config_file import parse_config
from voiced.conversation.askers import TerminalAsker
from voiced.gateway.proxy import Proxies

NOW = datetime(2026, 3, 3, 10, 20)
WORDINGS = Path(__file__).with_name("wordings")
LABELS = {
    "en": {"named": "pasta", "visit": "dentist", "pills": "take my pills", "rang": "turn off the oven"},
    "zh": {"named": "面条", "visit": "看牙", "pills": "吃药", "rang": "关火"},
}
PASSED_ON = "(passed on)"


class Kitchen:
    """The real assistant, with a clock that stands still and no other agent behind the everyday one."""

    def __init__(self, assistant, language):
        self.reminders = assistant.reminders
        self.reminders.now = NOW.astimezone
        self.times_ms = []
        self._assistant = assistant
        self._labels = LABELS[language]

    async def timer(self, label, length_s, left_s):
        added = await self.reminders.add(label, in_seconds=length_s)
        return await self.reminders.change(added.id, add_seconds=left_s - length_s)

    async def clear(self):
        self._assistant.core.stop(Stop("command"))
        await self.reminders.cancel([reminder.id for reminder in await self.reminders.all()])
        self.reminders.last_ring = None

    async def set_scene(self, scene):
        """Returns the key of each reminder, by its id."""
        await self.clear()
        reminders, labels, made = self.reminders, self._labels, {}
        if scene in ("one", "paused"):
            made["timer"] = await self.timer("", 600, 360)
            await reminders.change(made["timer"].id, paused=scene == "paused")
        if scene == "many":
            made["named"] = await self.timer(labels["named"], 600, 360)
            made["long"] = await self.timer("", 1800, 1200)
            made["alarm"] = await reminders.add(at=datetime(2026, 3, 4, 7), kind="alarm")
            made["visit"] = await reminders.add(labels["visit"], at=datetime(2026, 3, 6, 15))
            made["pills"] = await reminders.add(labels["pills"], at=datetime(2026, 3, 3, 21), repeat="FREQ=DAILY")
        if scene == "rang":
            rung = await reminders.add(labels["rang"], at=NOW + timedelta(seconds=1))
            async with reminders.ringing(rung, self._assistant.core.brake.token()):
                pass
        return {reminder.id: key for key, reminder in made.items()}

    async def say(self, text):
        began = time.perf_counter()
        report = await self._assistant.typed.ask(text, TerminalAsker([], None))
        self.times_ms.append((time.perf_counter() - began) * 1000)
        return report.get("error") or report["answer"]

    async def effect_of(self, said, keys):
        """The changes, and the last answer."""
        before = {reminder.id: reminder for reminder in await self.reminders.all()}
        for text in said.split(" / "):
            answer = await self.say(text)
        after = {reminder.id: reminder for reminder in await self.reminders.all()}
        changes = [f"-{keys[number]}" for number in before.keys() - after.keys()]
        for number, new in after.items():
            old = before.get(number)
            if old is None:
                changes.append(" ".join(filter(None, ["+" + _due(new), new.label, str(new.repeat or "")])))
            elif bool(old.paused_at) != bool(new.paused_at):
                changes.append(f"{keys[number]} {'paused' if new.paused_at else 'running'}")
            elif old != new:
                changes.append(f"{keys[number]}={_due(new)}")
        return sorted(changes), answer


def _due(reminder):
    left_s = reminder.left(NOW.astimezone()).total_seconds()
    return f"{left_s:.0f}s" if reminder.length_s else f"{reminder.due_at:%m-%d %H:%M}"


@asynccontextmanager
async def open_kitchen(language):
    async def pass_on(self, turn):
        turn.output.write(PASSED_ON)

    with tempfile.TemporaryDirectory() as folder, patch.object(BuiltinAgent, "answer", pass_on):
        config = parse_config({"language": language}, "benchmark")
        async with open_assistant(config, Path(folder), Proxies({}), []) as assistant:
            yield Kitchen(assistant, language)


def verdict(effect, changes, answer):
    """Wrong is a change that was not asked for. A miss changes nothing, and the user hears that."""
    kind, _, words = effect.partition(" ")
    is_unchanged = {
        "says": words in answer,
        "asks": answer.endswith(("?", "？")),
        "passes": answer == PASSED_ON,
        "nothing": True,
    }
    if kind in is_unchanged:
        return "wrong" if changes else "right" if is_unchanged[kind] else "missed"
    return "right" if changes == sorted(effect.split(", ")) else "wrong" if changes else "missed"


async def judge(path):
    """Returns (verdict, row, changes, answer) for each row, and the time that each answer took."""
    with path.open(encoding="utf-8") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    results = []
    async with open_kitchen(path.stem[:2]) as kitchen:
        for row in rows:
            changes, answer = await kitchen.effect_of(row["said"], await kitchen.set_scene(row["scene"]))
            results.append((verdict(row["effect"], changes, answer), row, changes, answer))
    return results, kitchen.times_ms


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(WORDINGS.glob("*.tsv")))
    parser.add_argument("--all", action="store_true", help="show the right ones too")
    options = parser.parse_args()
    for path in options.files:
        results, times_ms = anyio.run(judge, path)
        for outcome, row, changes, answer in results:
            if outcome != "right" or options.all:
                print(f"  {outcome}: {row['said']} [{row['effect']}] -> {changes} {answer}")
        counts = dict(Counter(outcome for outcome, *_ in results))
        print(f"{path.name}: {counts}; median {statistics.median(times_ms):.1f} ms")


if __name__ == "__main__":
    main()
