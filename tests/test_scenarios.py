import pytest

from tests.scenario import FILES, play


@pytest.mark.anyio
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
async def test_scenario(path):
    await play(path, is_heard=False)
