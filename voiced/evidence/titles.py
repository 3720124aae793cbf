"""A page's title in a few words."""

import re

_LONGEST_TITLE = 36
_SUBJECTS = (re.compile("《(.{6,})》"), re.compile("关于(?:印发|发布|转发)?(.{4,})的(?:通知|通告|公告|意见|决定)$"))


def short_title(title: str) -> str:
    """Official titles wrap their subject: 某局关于印发某某办法的通知 is 某某办法."""
    subject = next((found[1] for pattern in _SUBJECTS if (found := pattern.search(title))), title)
    subject = re.sub(r"^[【（(].{1,6}[】）)]\s*", "", subject)
    return subject[: _LONGEST_TITLE * 3 if subject.isascii() else _LONGEST_TITLE]
