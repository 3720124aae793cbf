"""Wires up all that answers a question: gateway, tools, agent and tasks. It needs no sound."""

import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import anyio
from anyio.abc import TaskGroup

from voiced import paths
from voiced.agent.builtin import BuiltinAgent
from voiced.agent.turn import Agent
from voiced.audit.log import AuditLog
from voiced.audit.store import open_store
from voiced.audit.trace import Trace
from voiced.brake import Brake, Stop
from voiced.config import Config
from voiced.conversation.tasks import Tasks
from voiced.errors import VoicedError
from voiced.gateway.addresses import Resolver, system_resolver
from voiced.gateway.approvals import Approvals, Asker
from voiced.gateway.exit import Exit
from voiced.gateway.permits import Permits
from voiced.gateway.proxy import Proxies
from voiced.gateway.transport import GatedTransport
from voiced.tools.api import Tool
from voiced.tools.loading import user_tools
from voiced.tools.notify import NOTIFICATION_TOOLS, notification_tools
from voiced.tools.pages import PageReader
from voiced.tools.search import Searcher
from voiced.tools.toolbox import Toolbox


@dataclass(frozen=True)
class Assistant:
    group: TaskGroup
    brake: Brake
    tasks: Tasks
    approvals: Approvals
    toolbox: Toolbox
    pages: PageReader


@asynccontextmanager
async def open_assistant(
    config: Config,
    state_folder: Path,
    proxies: Proxies,
    more_tools: Sequence[Tool] = (),
    resolve: Resolver = system_resolver,
) -> AsyncIterator[Assistant]:
    """Leaving the block pulls the brake, and waits until the log is written."""
    brake, approvals, pages = Brake(), Approvals(), PageReader()
    transport = GatedTransport(brake, proxies, resolve)
    log = AuditLog(paths.audit_folder(state_folder), config.audit.keep_days, _secrets(config))
    with open_store(state_folder) as store, log.writing():
        store.tidy(paths.audit_folder(state_folder), config.audit.keep_days)
        log.on_written = store.copy
        tools = [Searcher(config.search).tool, pages.tool, *notification_tools(config, store)]
        toolbox = Toolbox(brake, Exit(brake, transport, config), [*tools, *user_tools(config.tools.files), *more_tools])
        # A misspelt name in a deny list would deny nothing.
        if unknown := {*config.deny.tools, *(config.allow.tools or ())} - toolbox.names - set(NOTIFICATION_TOOLS):
            raise VoicedError(
                f"The config names an unknown tool, {min(unknown)}. There are: {', '.join(sorted(toolbox.names))}."
            )

        def permits_for(asker: Asker) -> Permits:
            return Permits(brake, approvals, store, config, Trace(log), asker)

        async with transport, _open_agent(config, brake, toolbox, proxies) as agent, anyio.create_task_group() as group:
            tasks = Tasks(group, brake, permits_for, agent, config.locale.lines)
            try:
                yield Assistant(group, brake, tasks, approvals, toolbox, pages)
            finally:
                tasks.stop(Stop("shutdown"))
                group.cancel_scope.cancel()


def _secrets(config: Config) -> list[str]:
    variables = (config.llm.api_key_env, config.search.api_key_env, config.notify.token_env)
    return [config.notify.url or "", *(os.environ.get(variable, "").strip() for variable in variables if variable)]


@asynccontextmanager
async def _open_agent(config: Config, brake: Brake, toolbox: Toolbox, proxies: Proxies) -> AsyncIterator[Agent]:
    if not config.llm.base_url:
        yield BuiltinAgent(brake, toolbox, config)
        return
    # openai is slow to import, and large.
    from voiced.agent.loop import ModelAgent
    from voiced.agent.model import Model
    from voiced.gateway.transport import GatedTransport2

    async with GatedTransport2(brake, proxies) as transport:
        yield ModelAgent(brake, Model(brake, transport, config.llm), toolbox, config)
