"""The State Council's feed of its latest policies, read as a list page."""

from urllib.parse import urljoin

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from voiced.reading.document import Document, Link


class _Entry(BaseModel):
    title: str = Field(alias="TITLE")
    url: str = Field(alias="URL")
    date: str | None = Field(None, alias="DOCRELPUBTIME")


def read_feed(body: bytes, url: str) -> Document | None:
    """None if this is no such feed."""
    try:
        entries = TypeAdapter(list[_Entry]).validate_json(body.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError:
        return None
    items = [
        Link(title=entry.title.strip(), url=urljoin(url, entry.url), date=(entry.date or "")[:10] or None)
        for entry in entries
    ]
    return Document(title="最新政策", items=items, text="\n".join(item.title for item in items))
