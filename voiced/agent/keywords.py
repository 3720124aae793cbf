"""How the built-in agent reads a question and judges a search hit."""

import re

_LOOKUP = re.compile(
    "查|搜|找|办|申[请领报]|指南|政策|条件|材料|流程|手续|规定|通知|公告|补贴|报销|缴|提取|领取|登记|社保|医保|公积金|证"
    r"|\b(?:look|find|search|check|apply|renew|register|replace|guide|policy|permit|licen[cs]e|documents|eligib\w+"
    r"|how (?:do|can|to))\b",
    re.IGNORECASE,
)
_BEYOND_LOOKUP = re.compile(
    "整理成|表格|翻译|写[一个首篇封]|笑话|故事|比较|对比|总结|天气|闹钟|提醒我"
    r"|\b(?:table|translate|write|joke|story|compare|summari[sz]e|weather|alarm|remind)\b",
    re.IGNORECASE,
)
_ASKING = re.compile(
    r"^(?:请问|请|麻烦你?|你|能不能|可以|顺便|再|先|改|那|(?:帮|给|替)我|帮忙|我(?:想|要)(?:知道|了解|问)?"
    r"|(?:查询|查查|查|搜索|搜|找找|找|看看|问)(?:一下|下)?|一下)+"
    r"|(?:本地|当地)?(?:政务|政府)(?:公开|服务)?(?:平台|网站|网)[里上中]?|本地|关于|有关|的|一下"
    r"|(?:应该|该|要)?(?:怎么样?|怎样|如何)|(?:都?需要|要|有|是)?(?:什么|哪些)|(?:在|去)哪[里儿]?|[了吗呢啊吧呀](?!\w)|了(?=怎|该|要)"
    r"|\b(?:please|can you|could you|look up|find out|find|search for|search|check|tell me|about"
    r"|how|what|where|which|do|does|can|is|are|i|my|to|the|a|an|for|of|need)\b",
    re.IGNORECASE,
)
# Every guide's title has some of these, so they say nothing about its topic.
_GENERIC = re.compile(r"办理|办事|指南|申请|流程|条件|材料|政策|\b(?:guide|apply|documents)\b")


def is_lookup(question: str) -> bool:
    return bool(_LOOKUP.search(question)) and not _BEYOND_LOOKUP.search(question)


def keywords(question: str) -> str:
    return " ".join(re.findall(r"\w+", _ASKING.sub(" ", question.strip())))[:200]


def relevance(topic: str, text: str) -> float:
    """The share of the topic's words, or of its pairs of characters, that the text has."""
    topic = topic.casefold()
    words = re.findall(r"[\u3400-\u9fff]+|[a-z\d]+", _GENERIC.sub(" ", topic).strip() or topic)
    pieces = {
        piece
        for word in words
        for piece in ([word[:5]] if word.isascii() else [word[at : at + 2] for at in range(len(word) - 1)])
    }
    text = text.casefold()
    return sum(piece in text for piece in pieces) / len(pieces) if pieces else 0
