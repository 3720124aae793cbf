"""What voiced listens for and what it says, in each language. Lists are spelled "a|b|c"."""

from dataclasses import dataclass
from typing import Literal

LanguageCode = Literal["zh", "en"]
Phrases = tuple[str, ...]


@dataclass(frozen=True)
class Words:
    """What the user may say."""

    wake: Phrases
    stop: Phrases
    stop_alone: Phrases  # too common inside other words to stop anywhere but as a clause of their own
    pause: Phrases
    resume: Phrases
    yes: Phrases
    no: Phrases
    once: Phrases  # these three say yes, and how far it reaches
    whole_task: Phrases
    always: Phrases
    later: Phrases
    negations: Phrases  # directly before a stop phrase, these undo it
    fillers: Phrases
    request_cues: Phrases  # what tells a new request from an aside, after a stop phrase
    asides: Phrases  # and what marks an aside even so: 我自己查
    clause_openers: Phrases  # these begin a new clause even where the transcript has no comma
    unfinished_endings: Phrases
    lookalikes: dict[str, str]  # everyday words that only a tone tells from a stop phrase
    vocabulary: Phrases
    comma: str
    full_stop: str


@dataclass(frozen=True)
class Lines:
    """What voiced says."""

    voice: str
    listening: str
    looking: str
    stopped: str
    already_sent: str
    departures: dict[str, str]
    cut_off: str
    never_sent: str
    paused: str
    confirm_stop: str
    confirm_site: str
    confirm_search: str
    confirm_tool: str
    confirm_crawl: str
    confirm_write: str
    confirm_again: str
    offer_always: str
    notices: dict[str, str]
    correction: str
    hearing_lost: str
    too_many_requests: str
    failed: str
    model_failed: str
    needs_model: str
    not_allowed: str
    search_failed: str
    page_failed: str
    nothing_found: str
    out_of_budget: str
    source: str
    sections: dict[str, str]
    see_page: str


@dataclass(frozen=True)
class Language:
    code: LanguageCode
    words: Words
    lines: Lines


def _list(spelled: str) -> Phrases:
    return tuple(spelled.split("|"))


MANDARIN = Language(
    "zh",
    Words(
        wake=("你好助手",),
        stop=_list("刹车|先别查了|别查了|停一下|停止|取消|不用继续了"),
        stop_alone=_list("停|停下|停下来"),
        pause=_list("等一下|等等|暂停|稍等"),
        resume=_list("继续|接着说|接着查|继续说|继续查"),
        yes=_list("对|是|可以|好|行|同意|确定|确认"),
        no=_list("不|不用|不要|不行|不可以|不是|不对|不好|不同意|别|算了"),
        once=_list("就这一次|只这一次|仅此一次|就这次"),
        whole_task=_list("都可以|全都可以|这次都可以"),
        always=_list("以后都可以|以后都行|以后不用问|总是允许"),
        later=_list("稍后|稍后再说|等会儿再说|待会儿再说|一会儿再说|先跳过"),
        negations=_list("不要|不用|别|不能|不许|不必|不想|没有"),
        fillers=_list("嗯|恩|啊|哦|噢|呃|哎|哎呀|呀|吧|了|啦|的|呢|那|你|请|快|先|再|一下|谢谢|知道|明白|没事|没错"),
        request_cues=_list("查|搜|找|问|帮我|告诉我|怎么|怎样|如何|什么|哪|多少|多久|几|吗|改成|换成"),
        asides=_list("我自己|不用查|不要查|不查|别查"),
        clause_openers=_list("改|换|帮|我|你|还是|先|再|查|别|不|然后"),
        unfinished_endings=_list("的|和|跟|把|里|在|还有|然后|那个|这个|关于|帮我|查一下|请问"),
        lookalikes={"停一下": "听一下", "停止": "停滞"},
        vocabulary=_list("社保|社保卡|医保|公积金|居住证|身份证|养老金|灵活就业|参保|办理指南|补办|报销|政务公开"),
        comma="，",
        full_stop="。",
    ),
    Lines(
        voice="sit/cmn-latn-pinyin",
        listening="请讲。",
        looking="正在查。",
        stopped="已停止。",
        already_sent="此前已{what}。",
        departures={
            "search": "搜索{count}次",
            "page": "访问网页{count}次",
            "model": "问模型{count}次",
            "write": "发送{count}次",
            "tool": "运行工具{count}次",
        },
        cut_off="{count}次被切断",
        never_sent="{count}次没有发出",
        paused="已暂停。",
        confirm_stop="要停下吗？",
        confirm_site="要访问{site}，可以吗？",
        confirm_search="要用{site}搜索，可以吗？",
        confirm_tool="要运行{site}，可以吗？",
        confirm_crawl="还要访问最多{pages}个网页，可以吗？",
        confirm_write="要向{site}发送“{content}”，可以吗？",
        confirm_again="发出后无法撤回，确定吗？",
        offer_always="下次可以说“以后都可以”。",
        notices={
            "second_channel": "请用命令再确认一次。",
            "sending": "三秒后发送。",
            "dropped": "周围一直有人说话，这次没有发送。",
        },
        correction="更正：",
        hearing_lost="麦克风没有声音，任务已暂停。",
        too_many_requests="排队的问题太多了，请稍后再问。",
        failed="抱歉，这次出错了。",
        model_failed="抱歉，模型服务没有正常回答。",
        needs_model="这个请求需要大模型。我现在只会查办事指南和政策，请先在配置里接入模型。",
        not_allowed="没有得到访问许可，这次不查了。",
        search_failed="抱歉，搜索服务现在用不了。",
        page_failed="找到了相关页面，但是读不到内容。",
        nothing_found="没有找到关于{topic}的官方信息。",
        out_of_budget="已经到了查询的上限，还没有查到答案。",
        source="根据{site}的《{title}》。",
        sections={"conditions": "办理条件：", "materials": "所需材料：", "time_limit": "办理时限："},
        see_page="其余内容请看原文。",
    ),
)

ENGLISH = Language(
    "en",
    Words(
        wake=("hello assistant",),
        stop=_list("stop|cancel|never mind"),
        stop_alone=(),
        pause=_list("wait|pause|hold on|hang on|wait a moment|wait a second|one moment"),
        resume=_list("continue|go on|resume|carry on|keep going"),
        yes=_list("yes|yeah|yep|sure|okay|ok|right|go ahead|confirm|i confirm"),
        no=_list("no|nope|don't|do not"),
        once=_list("once|just once|this time|only this time"),
        whole_task=_list("yes to all|all of them"),
        always=_list("always|from now on"),
        later=_list("later|not now|ask me later"),
        negations=_list("don't|not|never|can't|won't|non"),
        fillers=_list("uh|um|hmm|mm|mhm|huh|oh|ah|well|please|now|just|it|that|thanks|thank you|i see|got it|good|and"),
        request_cues=_list("look|find|search|check|tell|show|how|what|where|when|which|who|why|instead"),
        asides=_list("myself|don't"),
        clause_openers=_list("and|i|i'll|look|find|search|check|tell|how|what"),
        unfinished_endings=_list("the|a|an|of|to|for|and|or|about|in|my|look up"),
        lookalikes={},
        vocabulary=_list("social security|health insurance|housing fund|residence permit"),
        comma=", ",
        full_stop=".",
    ),
    Lines(
        voice="gmw/en-us",
        listening="Yes?",
        looking="Looking it up.",
        stopped="Stopped.",
        already_sent=" Already sent: {what}.",
        departures={
            "search": "{count} to search",
            "page": "{count} to websites",
            "model": "{count} to the model",
            "write": "{count} to deliver",
            "tool": "{count} to tools",
        },
        cut_off="{count} cut off",
        never_sent="{count} never sent",
        paused="Paused.",
        confirm_stop="Should I stop?",
        confirm_site="May I visit {site}?",
        confirm_search="May I search with {site}?",
        confirm_tool="May I run {site}?",
        confirm_crawl="May I visit up to {pages} more pages?",
        confirm_write='May I send "{content}" to {site}?',
        confirm_again="It cannot be taken back. Do you confirm?",
        offer_always='Next time you can say "always".',
        notices={
            "second_channel": "Please confirm once more, by command.",
            "sending": "Sending in three seconds.",
            "dropped": "The talk went on, so I did not send it.",
        },
        correction="Correction: ",
        hearing_lost="I cannot hear the microphone, so the task is paused.",
        too_many_requests="Too many questions are waiting. Please ask again later.",
        failed="Sorry, something went wrong.",
        model_failed="Sorry, the model server did not answer properly.",
        needs_model="That request needs a language model. Until one is configured, I can only look up official guides.",
        not_allowed="I have no permission for that site, so I did not look.",
        search_failed="Sorry, the search service is not available.",
        page_failed="I found a page, but could not read it.",
        nothing_found="I found no official information about {topic}.",
        out_of_budget="I reached the lookup limit without an answer.",
        source='According to "{title}" from {site}. ',
        sections={"conditions": "Conditions: ", "materials": "Documents: ", "time_limit": "Time limit: "},
        see_page="The page has the rest. ",
    ),
)

LANGUAGES: dict[str, Language] = {"zh": MANDARIN, "en": ENGLISH}
