"""Turns a question into search phrases, and judges how well a text bears on one."""

import re

_ASKING = re.compile(
    r"^(?:请问|请|麻烦你?|你|能不能|可以|顺便|重新|上网|再|先|改|那|把|(?:帮|给|替)我|帮忙|我(?:想|要)(?:知道|了解|问)?"
    r"|(?:查询|查查|查|搜索|搜|找找|找|看看|问)(?:一下|下)?|一下)+"
    r"|(?:政务|政府)(?:公开|服务)?(?:平台|网站|网)[里上中]?|关于|有关|(?<![目标])的|一下"
    r"|(?:应该|该|要)?(?:怎么样?|怎样|如何)|(?:都?需要|要|有|是)?(?:什么|哪些)|(?:在|去)哪[里儿]?|[了吗呢啊吧呀](?!\w)|了(?=怎|该|要)"
    r"|\b(?:please|can you|could you|look up|find out|find|search for|search|check|tell me|about"
    r"|how|what|where|which|do|does|can|is|are|i|my|to|the|a|an|for|of|in|need)\b",
    re.IGNORECASE,
)
_HERE = re.compile(
    r"(?<![成资基根样文版副])本(?:地|市)(?!户籍|户口)|当地|我们这[里边儿]?|\b(?:local|near me|my city)\b", re.I
)
# Every guide's title has some of these, so they say nothing about its topic.
_GENERIC = re.compile(r"办理|办事|指南|申请|流程|条件|材料|政策|最新|最近|\b(?:guide|apply|documents|latest)\b")
# People use the short names, and titles the long ones.
_FORMAL = {
    "社保卡": "社会保障卡",
    "社保": "社会保险",
    "医保": "医疗保险",
    "低保": "最低生活保障",
    "个税": "个人所得税",
    "驾照": "驾驶证",
    "公租房": "公共租赁住房",
    "失业金": "失业保险金",
}
_SHORT = re.compile("|".join(_FORMAL))
_ELSEWHERE = re.compile(
    "全国|国家|国务院|中央|北京|天津|上海|重庆|河北|山西|辽宁|吉林|黑龙江|江苏|浙江|安徽|福建|江西|山东|河南|湖北|湖南|广东|海南|四川"
    "|贵州|云南|陕西|甘肃|青海|台湾|内蒙古|广西|西藏|宁夏|新疆|香港|澳门|石家庄|太原|沈阳|大连|长春|哈尔滨|南京|苏州|无锡|杭州|宁波"
    "|温州|合肥|福州|厦门|泉州|南昌|济南|青岛|郑州|洛阳|武汉|长沙|广州|深圳|东莞|佛山|珠海|海口|三亚|成都|贵阳|昆明|西安|兰州|西宁"
    r"|呼和浩特|南宁|拉萨|银川|乌鲁木齐|^\w{2,3}(?:县|(?<![城上超本小社地园学景])[省市区](?![场民]))"
)
MIN_RELEVANCE = 0.4


def keywords(question: str) -> str:
    return " ".join(re.findall(r"\w+", _ASKING.sub(" ", _HERE.sub("", question).strip())))[:200]


def place_for(question: str, home: str | None) -> str | None:
    """The user's own city, unless the question names a place itself."""
    if home and _HERE.search(question):
        return home
    return None if not home or home.removesuffix("市") in question or _ELSEWHERE.search(keywords(question)) else home


def phrases(topic: str) -> list[str]:
    """One to three ways to search for it, the most exact first."""
    core = " ".join(_GENERIC.sub(" ", topic).split()) or topic
    return list(dict.fromkeys([topic, core, _formal(core)]))


def pieces(topic: str) -> set[str]:
    """Its words' stems, and its pairs of characters."""
    topic = topic.casefold()
    words = re.findall(r"[\u3400-\u9fff]+|[a-z\d]+", _GENERIC.sub(" ", topic).strip() or topic)
    return {
        piece
        for word in words
        for piece in ([word[:5]] if word.isascii() else [word[at : at + 2] for at in range(len(word) - 1)])
    }


def all_pieces(topic: str) -> set[str]:
    return pieces(topic) | pieces(_formal(topic))


def relevance(topic: str, text: str) -> float:
    """The share of the topic's pieces that the text has."""
    text = text.casefold()
    ways = filter(None, map(pieces, {topic, _formal(topic)}))
    return max((sum(piece in text for piece in way) / len(way) for way in ways), default=0)


def bearing(topic: str, title: str, snippet: str = "") -> float:
    """As `relevance`. A short title cannot hold a wordy question, so it also counts if the question holds the title."""
    return max(relevance(topic, title + snippet), relevance(title, topic) * (len(pieces(title)) > 3))


def _formal(topic: str) -> str:
    return _SHORT.sub(lambda short: _FORMAL[short[0]], topic)
