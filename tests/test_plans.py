"""What the scenarios leave out: a plan's checks, its executors' contexts, and its clock."""

import json
from collections import deque

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.stage import S2, User, typed
from tests.world import calls, says
from voiced.agent.plans import read_plan
from voiced.errors import VoicedError
from voiced.gateway import grant

pytestmark = pytest.mark.anyio


def step(goal, **more):
    return {"id": goal, "goal": goal, "tools": ["fetch_page"], "hosts": ["127.0.0.1"], **more}


def plans(world, *steps, **scripts):
    world.script += [
        calls(("make_plan", {"request": "查几件事"})),
        says(f"```json\n{json.dumps({'steps': steps})}\n```"),
    ]
    world.scripts = {goal: deque(script) for goal, script in scripts.items()}


@given(st.lists(st.lists(st.integers(0, 5), max_size=3), min_size=1, max_size=5))
def test_a_plan_is_refused_or_every_step_follows_what_it_needs(needs):
    text = json.dumps({"steps": [{"id": at, "goal": "查", "needs": needed} for at, needed in enumerate(needs)]})
    try:
        steps = read_plan(text, [])
    except VoicedError:
        assert any(needed >= at for at, wanted in enumerate(needs) for needed in wanted)
        return
    assert len(steps) == len(needs)
    assert all(set(later.needs) <= {earlier.id for earlier in steps[:at]} for at, later in enumerate(steps))


async def test_the_planner_has_no_tools_and_an_executor_only_its_own_and_its_inputs(world):
    plans(
        world,
        step("甲", check="有时限"),
        step("乙", needs=["甲"], tools=[]),
        甲=[says("甲的结果")],
        乙=[says("FAILED: 不够")],
    )
    async with typed(world) as stage:
        report = await stage.ask("只有主任务知道的话")
    _, planner, first, second, last = (request.json for request in world.requests)
    assert ("tools" in planner, [tool["function"]["name"] for tool in first["tools"]], "tools" in second) == (
        False,
        ["fetch_page"],
        False,
    )
    assert ["只有主任务" in str(request) for request in (first, second, last)] == [False, False, True]
    assert ("有时限" in str(first), "甲的结果" in str(second), report["answer"]) == (
        True,
        True,
        "好的。没能完成的有：乙。",
    )


async def test_the_impact_list_names_a_write_which_is_still_confirmed_twice(world):
    world.pages["/hook"] = (200, {}, b"")
    plans(
        world,
        step("甲"),
        step("乙", tools=["send_notification"]),
        乙=[calls(("send_notification", {"message": "好了"}))],
    )
    async with typed(world, sites=S2, notify={"url": f"{world.url}/hook"}) as stage:
        await stage.ask(confirm=(user := User("y", "y", "n")))
    assert [(line.level, line.target) for line in user.cards[0].impact] == [
        ("S2", "127.0.0.1"),
        ("S3", "send_notification"),
    ]
    assert ([card.level for card in user.cards], world.paths) == (["S2", "S3", "S3"], [])


async def test_site_limits_hold_across_executors_and_one_can_be_stopped_alone(world):
    plans(world, *map(step, "甲乙丙"), **{goal: [world.fetches(f"/slow{at}")] for at, goal in enumerate("甲乙丙")})
    async with typed(world) as stage:
        task = stage.begin()
        await stage.until(
            lambda: len(world.paths) == 2 and sum(action.kind == "page" for action in task.trace.open_actions) == 3
        )
        first = world.paths[0]
        assert stage.tasks.stop_by_id(f"{task.trace.id}-{int(first[-1]) + 1}")
        await world.until(lambda: len(world.paths) == 3 and world.hung_up)
        world.release()
        await task.done.wait()
    assert (world.hung_up, sorted(part.status for part in task.turn.steps)) == ([first], ["done", "done", "stopped"])


async def test_a_plan_that_runs_out_of_time_asks_again(world, monkeypatch):
    monkeypatch.setattr(grant, "USUAL_REQUEST_S", 0.01)
    plans(world, step("甲", pages=5), 甲=[world.fetches("/slow"), world.fetches("/guide")])
    async with typed(world, sites=S2, budget={"request_timeout_s": 1.3}) as stage:
        await stage.ask(confirm=(user := User("y", "n")))
    assert ([(card.expected_s, card.is_crawl) for card in user.cards], world.paths) == (
        [(1, False), (1, True)],
        ["/slow"],
    )
