"""The shape of a plan, and the checks that it must pass before anyone is asked about it."""

import graphlib
from collections.abc import Collection
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from voiced.config import HostPattern
from voiced.errors import VoicedError

MAX_STEPS = 20

_Text = Annotated[str, Field(max_length=600)]


class PlannedStep(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: Annotated[str, Field(max_length=40)]
    goal: Annotated[_Text, Field(min_length=1)]
    input: _Text = ""
    output: _Text = ""
    check: _Text = ""
    needs: list[str] = []
    tools: list[str] = []
    hosts: Annotated[list[HostPattern], Field(max_length=10)] = []
    pages: Annotated[int, Field(ge=0, le=100)] = 2


class _Plan(BaseModel):
    steps: Annotated[list[PlannedStep], Field(min_length=1, max_length=MAX_STEPS)]


def read_plan(text: str, tools: Collection[str]) -> list[PlannedStep]:
    """The steps, each after those that it needs. Models like to wrap their JSON in prose or a code fence."""
    try:
        steps = _Plan.model_validate_json(text[text.find("{") : text.rfind("}") + 1]).steps
    except ValidationError as invalid:
        error = invalid.errors()[0]
        raise VoicedError(f"That is not a plan: {'.'.join(map(str, error['loc']))} {error['msg']}.") from invalid
    by_id = {step.id: step for step in steps}
    if len(by_id) < len(steps):
        raise VoicedError("Two steps have the same id.")
    for step in steps:
        if unknown := set(step.needs) - by_id.keys():
            raise VoicedError(f"Step {step.id} needs {min(unknown)}, which is not in the plan.")
        if unknown := set(step.tools).difference(tools):
            raise VoicedError(f"Step {step.id} cannot have the tool {min(unknown)}.")
    try:
        return [
            by_id[name] for name in graphlib.TopologicalSorter({step.id: step.needs for step in steps}).static_order()
        ]
    except graphlib.CycleError as error:
        raise VoicedError("The steps need each other in a circle.") from error
