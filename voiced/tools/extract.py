"""Reads a page's title, date, text and guide sections out of its bytes. It runs in a worker process."""

import re
from contextlib import suppress
from datetime import date
from typing import TypedDict

_SECTION_NAMES = {
    "conditions": "(?:办理|申请|受理|申办|申领|参保|报名)(?:条件|对象|范围)|适用对象|服务对象"
    "|eligibility|who can apply|conditions|requirements",
    "materials": "(?:办理|申请|申报|申办|所需|需提交的?|需提供的?)(?:材料|资料)(?:清单|目录)?|材料清单"
    "|required documents|documents(?: required| needed)?|what you need",
    "time_limit": "(?:法定|承诺)?(?:办理|办结|审批|审核)(?:时限|期限|时长)|承诺时限"
    "|processing time|time limit|how long it takes",
}
_OTHER_SECTION = (
    r"(?:办理|受理|申请|收费|咨询|监督|投诉|设定|政策|注意|联系|温馨|常见)\w{2,3}"
    r"|fees?|contact|how to apply|where to apply"
)
_NUMBERING = r"[#\s【\[]*(?:[一二三四五六七八九十]+[、.．]|[（(][一二三四五六七八九十\d]+[)）]|\d+[、.．])?\s*"
_HEADING = re.compile(
    rf"{_NUMBERING}(?:{'|'.join(f'(?P<{name}>{words})' for name, words in _SECTION_NAMES.items())}|{_OTHER_SECTION})"
    r"(?:\s*[】\]:：|]+\s*(?P<rest>.*)|[?？]?)",
    re.IGNORECASE,
)
_NEW_PART = re.compile(r"#|[一二三四五六七八九十]+、|0\d ")
# For guides that word their headings freely: "一、分梯度申报条件".
_LOOSE_HEADING = re.compile(
    "(?P<conditions>条件|人群范围|(?:参保|申[请报]|报名)要求)|(?P<materials>材料|资料)|(?P<time_limit>时限|需要多久)"
)
_LONGEST_HEADING = 24
_DATE = re.compile(r"(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})")


class Extract(TypedDict):
    title: str
    site_name: str | None
    published_at: str | None
    description: str | None
    text: str
    sections: dict[str, str]


def extract(body: bytes, content_type: str) -> Extract:
    # Imported here, so that only the worker pays their memory.
    import trafilatura
    from w3lib.encoding import html_to_unicode

    _, html = html_to_unicode(content_type, body)
    if content_type.startswith("text/plain") or (tree := trafilatura.load_html(html)) is None:
        text = html.strip() if content_type.startswith("text/plain") else ""
        return Extract(
            title="", site_name=None, published_at=None, description=None, text=text, sections=sections(text)
        )
    # Chinese government sites must carry ArticleTitle, PubDate and SiteName, in whatever case.
    meta = {
        (tag.get("name") or tag.get("property") or "").lower(): (tag.get("content") or "").strip()
        for tag in tree.iter("meta")
    }
    found = trafilatura.extract_metadata(tree, extensive=False)
    marked_up = (
        trafilatura.extract(tree, output_format="markdown", include_formatting=True, include_comments=False, fast=True)
        or ""
    )
    marked_up = re.sub(r"\*{1,3}|\\(?=[^\w\s])|</?(?:u|sub|sup)>", "", marked_up)
    return Extract(
        title=meta.get("articletitle") or found.title or "",
        site_name=meta.get("sitename") or meta.get("og:site_name"),
        published_at=_iso_date(meta.get("pubdate") or meta.get("firstpublishedtime") or "") or found.date,
        description=meta.get("description"),
        text="\n".join(line.lstrip("# ").strip() for line in marked_up.splitlines() if line.strip()),
        sections=sections(marked_up),
    )


def sections(text: str) -> dict[str, str]:
    """The conditions, materials and time limit, each from its first heading to the next heading of any kind."""
    standard: dict[str, list[str]] = {}
    loose: dict[str, list[str]] = {}
    current: list[str] = []
    for line in filter(None, (line.strip().strip("| ") for line in text.splitlines())):
        if heading := _HEADING.fullmatch(line):
            current = [heading["rest"]] if heading["rest"] else []
            found, name = standard, next((name for name in _SECTION_NAMES if heading[name]), None)
        elif _NEW_PART.match(line):
            current, words = [], _LOOSE_HEADING.search(line) if len(line) <= _LONGEST_HEADING else None
            found, name = loose, words and words.lastgroup
        else:
            current += [line] if any(map(str.isalnum, line)) else []
            continue
        if name and not found.get(name):
            found[name] = current
    return {name: "\n".join(lines) for name in _SECTION_NAMES if (lines := standard.get(name) or loose.get(name))}


def _iso_date(text: str) -> str | None:
    with suppress(ValueError):
        if found := _DATE.search(text):
            return date(*map(int, found.groups())).isoformat()
    return None
