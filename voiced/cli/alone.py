"""Runs tools for a command, through the gateway and into the audit log, with no agent and no daemon."""

import json
import sys
from collections.abc import Sequence
from dataclasses import asdict

import anyio

from voiced import paths
from voiced.assistant import open_assistant
from voiced.cli.approvals import show_card
from voiced.config import Config, Llm
from voiced.conversation.typed import TypedAsker, typed_answer
from voiced.gateway.addresses import parse_url
from voiced.gateway.approvals import Answer, Card
from voiced.gateway.proxy import Proxies
from voiced.tools.toolbox import Call


async def confirm_on_terminal(card: Card) -> Answer:
    show_card(asdict(card))
    # A thread blocked on the terminal would outlive Ctrl-C.
    await anyio.wait_readable(sys.stdin)
    return typed_answer(sys.stdin.readline())


def call_tools(
    config: Config, purpose: str, wanted: Sequence[tuple[str, dict[str, str]]], approved: Sequence[str] = ()
) -> list[Call]:
    """The hosts of the `approved` addresses are not asked about."""
    calls = [Call(name, name, json.dumps(arguments)) for name, arguments in wanted]
    asker = TypedAsker(
        [parse_url(url).netloc.decode() for url in approved], confirm_on_terminal if sys.stdin.isatty() else None
    )

    async def run() -> None:
        without_model = config.model_copy(update={"llm": Llm()})
        async with open_assistant(without_model, paths.state_folder(), Proxies.from_environment()) as assistant:
            for call in calls:
                # Each has a task's whole budget.
                permits = assistant.tasks.permits_for(asker)
                permits.note_addresses(approved)
                with permits.trace.as_task(f"{purpose} {call.arguments}"):
                    await assistant.toolbox.run(permits, assistant.brake.token(), call)

    anyio.run(run)
    return calls
