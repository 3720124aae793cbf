"""The files that a page offers."""

import re
from urllib.parse import unquote

from voiced.reading.document import Link
from voiced.reading.entries import link_title
from voiced.reading.layout import Layout
from voiced.reading.markup import absolute

_EXTENSION = r"\.(?:pdf|docx?|xls[xm]?|pptx?|wps|et|ofd|rtf|csv|txt|zip|rar|7z|ceb)"
_FILE_URL = re.compile(rf"{_EXTENSION}(?:$|[?#&;])", re.IGNORECASE)
_FILE_NAME = re.compile(rf"{_EXTENSION}(?![a-z])", re.IGNORECASE)
_DOWNLOAD = re.compile(r"down(?:load|file)|attach|getfile|fileid", re.IGNORECASE)
_NAMELESS = re.compile(r"\W*(?:(?:点击|立即|附件|文件)?(?:下载|查看|预览)|download)?\W*", re.IGNORECASE)


def is_file(url: str) -> bool:
    return bool(_FILE_URL.search(url))


def attachments(page: Layout, base: str, body: range) -> list[Link]:
    """A download script hides the file's type, which then shows only in the link's words."""
    titles: dict[str, str] = {}
    for anchor in page.anchors:
        in_body = anchor.line in body
        if anchor.line in page.furniture and not in_body:
            continue
        is_download = _DOWNLOAD.search(anchor.url) and (
            anchor.text.startswith("附件") or (in_body and "?" in anchor.url)
        )
        if is_file(anchor.url) or _FILE_NAME.search(anchor.text) or is_download or "download" in anchor.element.attrib:
            title = link_title(anchor)
            titles[anchor.url] = titles.get(anchor.url) or ("" if _NAMELESS.fullmatch(title) else title)
    for viewer in page.root.iter("iframe", "embed"):
        if (url := absolute(base, viewer.get("src"))) and is_file(url):
            titles.setdefault(url, "")
    return [Link(title=title or unquote(re.split("[/=]", url)[-1]), url=url) for url, title in titles.items()]
