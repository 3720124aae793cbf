"""Recognises an error page, a challenge or a login wall that came with a successful status."""

import re

from voiced.reading.document import Problem
from voiced.reading.layout import Layout

_WORDS: dict[Problem, str] = {
    "not_found": r"(?:页面|网页|文章|稿件|内容|信息|栏目|资源|地址)[^。\n]{0,8}"
    r"(?:不存在|未找到|找不到|没有?找到|[已被]删除|走丢|撤稿)(?!相关)"
    r"|(?:找不到|没有?找到|未找到|无法找到)(?!.{0,30}相关)[^。\n]{0,8}(?:页面|网页)"
    r"|^404\b(?![.\d])|\b404 ?(?:not found|错误|页面)"
    r"|page (?:was )?not found|page you [\w ]{5,25} (?:cannot|could not|can't) be found",
    "anti_bot": r"(?:访问|请求|操作)(?:过于|太|过)频繁|人机验证|完成[^。\n]{0,4}验证|[拖滑]动[^。\n]{0,4}滑块|安全验证"
    r"|验证码[^。\n]{0,6}继续|(?:访问|请求)[^。\n]{0,20}(?:拦截|阻断)|正在(?:检查|检测|验证)您的浏览器"
    r"|checking your browser|just a moment|verify (?:that )?you are (?:a )?human|access denied",
    "login": r"请先?登[录陆]|登[录陆]后[^。\n]{0,4}(?:查看|访问|继续)|[尚还]未登[录陆]"
    r"|(?:log|sign) ?in to (?:continue|view)",
}
_PATTERNS = {problem: re.compile(words, re.IGNORECASE | re.MULTILINE) for problem, words in _WORDS.items()}
_CHALLENGE = re.compile(r"\$_ts\b|__jsl_clearance|acw_sc__|_cf_chl|document\.cookie\s*=")
_LOGIN_TITLE = re.compile(r"登[录陆]|身份认证|\b(?:log|sign) ?in\b", re.IGNORECASE)
_LONGEST_MESSAGE = 300


def problem(page: Layout, title: str, text: str, scripts: str) -> Problem | None:
    """For a page with no date and no list. One with much to say is about errors, rather than being one."""
    if len(text) > _LONGEST_MESSAGE:
        return None
    if not page.lines and _CHALLENGE.search(scripts):
        return "anti_bot"
    has_password = any(field.get("type", "").lower() == "password" for field in page.root.iter("input"))
    if has_password and (_LOGIN_TITLE.search(title) or len(page.lines) < 15) and "。" not in text:
        return "login"
    said = "\n".join([title, text, *(page.texts(0, 6) if len(page.lines) <= 6 else [])])[: 4 * _LONGEST_MESSAGE]
    return next((name for name, pattern in _PATTERNS.items() if pattern.search(said)), None)
