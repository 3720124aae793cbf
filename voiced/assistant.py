"""Wires up all that answers a question: gateway, tools, agent and tasks. It needs no sound."""

import os
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import anyio
from anyio.abc import TaskGroup

from voiced import paths
from voiced.agent.builtin.agent import BuiltinAgent
from voiced.agent.everyday.agent import EverydayAgent
from voiced.agent.rounds import AgentRuntime
from voiced.agent.tables import TableMaker
from voiced.agent.turn import Agent
from voiced.audit.log import AuditLog
from voiced.audit.store import open_store
from voiced.audit.trace import Trace
from voiced.brake import Brake, Stop
from voiced.config import Config
from voiced.conversation.asides import Asides
from voiced.conversation.settings import Settings
from voiced.conversation.tasks import Tasks
from voiced.errors import VoicedError
from voiced.evidence.ranker import Ranker
from voiced.gateway.addresses import Resolver, system_resolver
from voiced.gateway.approvals import Approvals, Asker
from voiced.gateway.exit import Exit
from voiced.gateway.permits import Permits
from voiced.gateway.proxy import Proxies
from voiced.gateway.transport import GatedTransport, GatedTransport2
from voiced.tools.api import Tool
from voiced.tools.library import open_library
from voiced.tools.loading import user_tools
from voiced.tools.local import local_tools
from voiced.tools.notify import NOTIFICATION_TOOLS, notification_tools
from voiced.tools.pages import PageReader
from voiced.tools.reminders import Reminders
from voiced.tools.search.searcher import Searcher
from voiced.tools.toolbox import Toolbox
from voiced.tools.weather import Forecaster


@dataclass(frozen=True)
class Assistant:
    group: TaskGroup
    brake: Brake
    tasks: Tasks
    asides: Asides
    approvals: Approvals
    toolbox: Toolbox
    pages: PageReader
    ranker: Ranker
    reminders: Reminders
    settings: Settings
    transport: GatedTransport


@asynccontextmanager
async def open_assistant(
    config: Config,
    state_folder: Path,
    proxies: Proxies,
    more_tools: Sequence[Tool] = (),
    resolve: Resolver = system_resolver,
) -> AsyncIterator[Assistant]:
    """Leaving the block pulls the brake, and waits until the log is written."""
    brake = Brake()
    approvals = Approvals()
    audit_folder = paths.audit_folder(state_folder)
    transport = GatedTransport(brake, proxies, resolve)
    log = AuditLog(audit_folder, config.audit.keep_days, _secrets(config))
    with open_store(state_folder) as store, open_library(state_folder) as library, log.writing():
        store.tidy(audit_folder, config.audit.keep_days)
        log.on_written = store.copy
        ranker = Ranker(config)
        pages = PageReader(config, library, ranker)
        reminders = Reminders(store.database)
        toolbox = Toolbox(brake, Exit(brake, transport, config), [Searcher(config, pages, ranker).tool, *pages.tools])
        runtime = AgentRuntime(brake, toolbox, config, ranker)
        toolbox.add([TableMaker(runtime, paths.table_folder(state_folder)).tool, Forecaster(config).tool])
        toolbox.add([*local_tools(library, pages, reminders, audit_folder), *notification_tools(config, store)])
        toolbox.add([*user_tools(config.tools.files), *more_tools])
        _check_tool_names(config, toolbox)

        def permits_for(asker: Asker) -> Permits:
            return Permits(brake, approvals, store, config, Trace(log), asker)

        async with (
            transport,
            aclosing(ranker),
            _open_agent(runtime, proxies, log) as agent,
            anyio.create_task_group() as group,
        ):
            everyday = EverydayAgent(runtime, reminders, library, agent)
            tasks = Tasks(group, brake, permits_for, everyday, config.locale.lines)
            asides = Asides(config, tasks, settings := Settings(group, store))
            try:
                yield Assistant(
                    group, brake, tasks, asides, approvals, toolbox, pages, ranker, reminders, settings, transport
                )
            finally:
                tasks.stop(Stop("shutdown"))
                group.cancel_scope.cancel()


def _check_tool_names(config: Config, toolbox: Toolbox) -> None:
    """A misspelt name in a deny list would deny nothing. An MCP server's tools are known only once it answers."""
    prefixes = tuple(f"{server}_" for server in config.mcp)
    named = {name for name in (*config.deny.tools, *(config.allow.tools or ())) if not name.startswith(prefixes)}
    if unknown := named - toolbox.names - {*NOTIFICATION_TOOLS, "make_plan"}:
        raise VoicedError(
            f"The config names an unknown tool, {min(unknown)}. There are: {', '.join(sorted(toolbox.names))}."
        )


def _secrets(config: Config) -> list[str]:
    return [config.notify.url or "", *(os.environ.get(variable, "").strip() for variable in config.secret_variables)]


@asynccontextmanager
async def _open_agent(runtime: AgentRuntime, proxies: Proxies, log: AuditLog) -> AsyncIterator[Agent]:
    brake = runtime.brake
    config = runtime.config
    if not config.llm.base_url:
        yield BuiltinAgent(runtime)
        return
    # openai is slow to import, and large.
    from voiced.agent.model import Model
    from voiced.agent.model_agent import ModelAgent
    from voiced.agent.planner import Planner

    transport = GatedTransport2(brake, proxies)
    model = Model(brake, transport, config.llm)
    runtime.toolbox.add([Planner(runtime, model).tool])
    async with transport, anyio.create_task_group() as connections:
        if config.mcp:
            from voiced.tools.mcp.servers import connect_all

            await connect_all(connections, config.mcp, runtime.toolbox, transport, Trace(log))
        yield ModelAgent(runtime, model)
        connections.cancel_scope.cancel()
