import anyio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from voiced.brake import Brake, Reason


@given(st.lists(st.tuples(st.sampled_from(["shut", "clear", "stop"]), st.sampled_from(Reason))))
def test_gate_is_open_only_when_no_reason_remains(moves):
    brake, expected, tokens = Brake(), set(), []
    for move, reason in moves:
        tokens.append(brake.token().child())
        if move == "stop":
            brake.stop()
            expected &= {Reason.VOICE}
            assert all(token.cancelled for token in tokens)
            tokens.clear()
        else:
            getattr(brake, move)(reason)
            expected = expected | {reason} if move == "shut" else expected - {reason}
        assert brake.reasons == expected
        assert brake.is_open == (not expected)
        assert not any(token.cancelled for token in tokens)


@pytest.mark.anyio
@pytest.mark.parametrize("then", ["shut", "stop"])
async def test_work_woken_by_an_opening_does_not_pass_if_the_brake_moves_again(then):
    brake, passed = Brake(), []

    async def work(token):
        with token.scope():
            await brake.gate()
            passed.append(True)

    brake.shut(Reason.VOICE)
    async with anyio.create_task_group() as group:
        group.start_soon(work, brake.token())
        await anyio.wait_all_tasks_blocked()
        brake.clear(Reason.VOICE)
        brake.shut(Reason.PAUSE) if then == "shut" else brake.stop()
        await anyio.wait_all_tasks_blocked()
        assert not passed
        brake.clear(Reason.PAUSE)
    assert bool(passed) == (then == "shut")


@pytest.mark.anyio
async def test_held_time_counts_toward_no_timeout():
    brake, outlived = Brake(), False
    brake.shut(Reason.VOICE)
    with pytest.raises(TimeoutError), brake.timeout(0.01):  # noqa: PT012
        with anyio.move_on_after(0.05) as outlived:
            await anyio.sleep_forever()
        brake.clear(Reason.VOICE)
        await anyio.sleep_forever()
    assert outlived.cancelled_caught


def test_a_child_of_a_cancelled_token_is_born_cancelled():
    brake = Brake()
    token = brake.token()
    brake.stop()
    assert token.child().cancelled
    assert not brake.token().cancelled
