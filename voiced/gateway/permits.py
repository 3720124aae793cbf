"""What one task or sub-task acts under. A sub-task has its own trace and allowance, and shares the rest."""

from dataclasses import dataclass

from voiced.audit.trace import Trace
from voiced.errors import RefusedError
from voiced.gateway.actions import Action
from voiced.gateway.address_book import AddressBook
from voiced.gateway.budget import Allowance, TaskBudget
from voiced.gateway.consent import Consent
from voiced.gateway.grant import Grant


@dataclass(frozen=True)
class Permits:
    trace: Trace
    consent: Consent
    addresses: AddressBook
    budget: TaskBudget
    allowance: Allowance
    grant: Grant | None = None  # within a plan, which can ask the user for more pages

    @property
    def is_spent(self) -> bool:
        return self.budget.bytes_left <= 0 or (self.grant is None and self.allowance.pages <= 0)

    @property
    def limits(self) -> dict[str, object]:
        return {"pages_left": self.allowance.pages, "bytes_left": max(self.budget.bytes_left, 0)}

    def check_budget(self, *, is_new_page: bool) -> None:
        if self.budget.bytes_left <= 0:
            raise RefusedError("The task has used up budget.max_bytes.")
        if is_new_page and self.is_spent:
            raise RefusedError("The task has used up budget.max_pages.")

    async def count_page(self, action: Action) -> None:
        if self.grant:
            await self.grant.ensure_page(action, self.allowance)
        else:
            self.check_budget(is_new_page=True)
        self.allowance.add_pages(-1)
