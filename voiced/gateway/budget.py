"""How much a task may read, and what each of its sub-tasks is allowed."""

from collections.abc import Sequence
from dataclasses import dataclass

import httpx

from voiced.errors import OffPlanError
from voiced.gateway.sites import SiteList


@dataclass
class TaskBudget:
    """What a task and all its sub-tasks draw on."""

    bytes_left: int
    planned_pages: int = 0  # given to plans so far


@dataclass(eq=False)
class Allowance:
    """The pages, tools and hosts of a task, a plan or a sub-task. It can have nothing that its parent lacks."""

    pages: int
    tools: Sequence[str] | None = None  # None is no limit of its own
    hosts: SiteList | None = None
    parent: "Allowance | None" = None

    @property
    def lineage(self) -> list["Allowance"]:
        return [self, *(self.parent.lineage if self.parent else ())]

    @property
    def pages_left(self) -> int:
        return min(allowance.pages for allowance in self.lineage)

    def add_pages(self, count: int) -> None:
        for allowance in self.lineage:
            allowance.pages += count

    def allows_tool(self, name: str) -> bool:
        return all(allowance.tools is None or name in allowance.tools for allowance in self.lineage)

    def allows_host(self, url: httpx.URL) -> bool:
        return all(allowance.hosts is None or allowance.hosts.find(url) for allowance in self.lineage)

    def check_tool(self, name: str) -> None:
        if not self.allows_tool(name):
            raise OffPlanError(f"The plan did not give this sub-task the tool {name}.")

    def check_host(self, url: httpx.URL) -> None:
        if not self.allows_host(url):
            raise OffPlanError(f"The plan did not give this sub-task the host {url.host}.")
