"""Wires up all that answers a question: gateway, tools, agent and tasks. It needs no sound."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import anyio
from anyio.abc import TaskGroup

from voiced.agent.builtin import BuiltinAgent
from voiced.agent.turn import Agent
from voiced.audit.log import AuditLog
from voiced.brake import Brake, Stop
from voiced.config import Config
from voiced.conversation.tasks import Tasks
from voiced.gateway.exit import Exit
from voiced.gateway.proxy import Proxies
from voiced.gateway.sites import SiteList
from voiced.gateway.transport import GatedTransport
from voiced.tools.pages import PageReader
from voiced.tools.search import Searcher
from voiced.tools.toolbox import Toolbox


@dataclass(frozen=True)
class Assistant:
    group: TaskGroup
    brake: Brake
    tasks: Tasks
    pages: PageReader


@asynccontextmanager
async def open_assistant(config: Config, audit_folder: Path, proxies: Proxies) -> AsyncIterator[Assistant]:
    """Leaving the block pulls the brake, and waits until the log is written."""
    brake = Brake()
    transport = GatedTransport(brake, proxies)
    exit_ = Exit(brake, transport, SiteList(config.sites), config.budget.request_timeout_s)
    pages = PageReader(exit_)
    toolbox = Toolbox(brake, [Searcher(exit_, config.search).tool, pages.tool])
    with AuditLog(audit_folder).writing() as log:
        async with transport, _open_agent(config, brake, toolbox, proxies) as agent, anyio.create_task_group() as group:
            tasks = Tasks(group, brake, log, agent, config.locale.lines)
            try:
                yield Assistant(group, brake, tasks, pages)
            finally:
                tasks.stop(Stop("shutdown"))
                group.cancel_scope.cancel()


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
