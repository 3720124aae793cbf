import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.stage import S2, User, tool_result, typed, voiced, write_config
from tests.world import GUIDE, article, calls
from voiced import paths
from voiced.gateway.approvals import Answer, Decision
from voiced.reading.document import Document
from voiced.tools.library import open_library
from voiced.tools.masking import masked

pytestmark = pytest.mark.anyio
QUESTION = "灵活就业参保怎么办理"


def titles():
    with open_library(paths.state_folder()) as library:
        return [entry.title for entry in library.entries()]


@pytest.mark.parametrize("way", ["answer", "afterwards", "site"])
async def test_a_page_that_was_let_in_answers_later_with_no_request(world, way):
    world.finds(("/guide", "灵活就业参保办理指南"))
    async with typed(world, model=False, sites=[{**S2[0], "library": way == "site"}]) as stage:
        await stage.ask(QUESTION, confirm=User("keep" if way == "answer" else "y"))
        if way == "afterwards":
            assert (titles(), await stage.answer("把这个存起来")) == ([], "已存进资料库：灵活就业参保办理指南。")
    seen = len(world.requests)
    async with typed(world, model=False, sites=S2) as stage:
        report = await stage.ask(QUESTION)
    assert all(words in report["answer"] for words in ("2026年3月2日", "示例市人社局", "存进资料库", "五个工作日"))
    assert (report["sources"][0]["url"], len(world.requests)) == (f"{world.url}/guide", seen)
    (page,) = json.loads(await tool_result(world, calls(("search_library", {"query": "参保"}))))["pages"]
    assert {"fetched_at", "published_at", "source_url", "excerpt"} <= page.keys()


async def test_a_page_marked_as_personal_stays_out(world):
    async def confirm(card):
        return Answer(Decision.APPROVED, "terminal", into_library=True, may_hold_personal_data=True)

    await tool_result(world, world.fetches("/guide"), confirm, sites=S2)
    assert (world.paths, titles()) == (["/guide"], [])


def test_search_finds_short_and_split_chinese_words_and_takes_no_commands():
    texts = {
        "社会保障卡补办须知": "挂失以后到银行网点办理。",
        "灵活就业人员参保": "个人缴费。",
        "Housing fund": "Withdrawals for rent.",
    }
    with open_library(paths.state_folder()) as library:
        for title, text in [*texts.items()] * 2:
            library.add(Document(title=title, text=text), title, "2026-01-01")
        found = [
            [entry.title for entry, _ in library.search(topic)]
            for topic in ("挂失", "社保卡", "灵活就业参保", "withdrawal", '护照" OR *', "")
        ]
    first, second, third = ([title] for title in texts)
    assert found == [first, first, second, third, [], []]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("身份证11010519491231002X。", "身份证110*************2X。"),
        ("１３８００１３８０００", "１３８******００"),
        ("电话138-0013-8000，138 0013 8000", "电话138********00，138********00"),
        ("证号130503670401001", "证号130**********01"),
        ("热线12333，020-83338888，91440101MA59ABCD1X，2026010112", None),
    ],
)
def test_masking(text, kept):
    assert masked(text) == (kept or text)


@given(st.text("甲，\n ", max_size=3), st.from_regex(r"1[3-9][0-9]{9}", fullmatch=True), st.text("乙。\n ", max_size=3))
def test_no_mobile_number_survives(before, number, after):
    assert masked(before + number + after) == f"{before}{number[:3]}******{number[-2:]}{after}"


def test_read_keep_list_and_delete(world, tmp_path):
    write_config(world, sites=[])
    world.shows(
        "/names",
        article("低保名单公示", "<p>申请人某甲，身份证号11010519491231002X，电话13800138000，家住独特巷。</p>"),
    )
    (page := tmp_path / "guide.html").write_bytes(GUIDE.replace("utf-8", "gb2312").encode("gbk"))
    result = voiced("read", page, tmp_path / "gone.html", f"{world.url}/names", f"{world.url}/gone", "--keep", "--json")
    guide, names = map(json.loads, result.stdout.splitlines())
    assert (result.returncode, result.stderr.count("\n"), guide["published_at"], names["source_url"]) == (
        1,
        2,
        "2026-03-02",
        f"{world.url}/names",
    ), result.stderr
    assert {"title", "issuer", "doc_number", "fetched_at", "text", "sections", "tables", "items"} <= guide.keys()

    def stored():
        return b"".join(path.read_bytes() for path in paths.state_folder().glob("library*"))

    assert ("独特".encode() in stored(), b"13800138000" in stored(), b"19491231" in stored()) == (True, False, False)
    (entry,) = map(json.loads, voiced("library", "list", "低保", "--json").stdout.splitlines())
    assert "no entry 99" in voiced("library", "delete", entry["id"], 99).stderr
    assert voiced("library", "delete", entry["id"]).returncode == 0
    assert (titles(), "独特".encode() in stored()) == (["灵活就业参保办理指南"], False)
