"""What the reader finds in a page or a file."""

from typing import Literal

from pydantic import BaseModel

Problem = Literal["not_found", "anti_bot", "login"]
Table = list[list[str]]


class Link(BaseModel):
    title: str
    url: str
    date: str | None = None


class Document(BaseModel):
    """Dates are ISO dates, and addresses are absolute."""

    title: str = ""
    issuer: str | None = None
    doc_number: str | None = None
    published_at: str | None = None
    is_lapsed: bool = False  # the page marks the document as expired or repealed
    site_name: str | None = None
    description: str | None = None
    text: str = ""
    sections: dict[str, str] = {}
    tables: list[Table] = []
    attachments: list[Link] = []
    items: list[Link] = []
    next_page: str | None = None
    columns: list[Link] = []
    search_url: str | None = None
    problem: Problem | None = None
