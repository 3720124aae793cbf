"""What voiced last told the user, for those who want to hear it again, keep it, or have it on their phone."""

from voiced.agent.turn import Turn
from voiced.language import Language
from voiced.tools.local import Saved
from voiced.tools.pages import Page
from voiced.tools.webhooks import Webhook

_LINKS_AT_MOST = 3


class LastAnswer:
    def __init__(self, language: Language) -> None:
        self.said = ""
        self.pages: list[Page] = []  # the latest that any answer came from
        self._lines = language.lines
        self._worth_sending = ""
        self._has_pages = False

    def note(self, turn: Turn, *, is_aside: bool) -> None:
        """An aside, such as "You're welcome", is not what the user means by the answer."""
        self.said = turn.output.answer
        if is_aside or self.said in (self._lines.very_well, self._lines.small_talk, self._lines.no_more):
            return
        saved = [page for result in turn.finished.values() if isinstance(result, Saved) for page in result.pages]
        known = [*self.pages, *saved, *turn.finished.values()]
        by_address = {page.source_url: page for page in known if isinstance(page, Page)}
        cited = [by_address[url] for source in turn.sources if (url := source["url"]) in by_address]
        self.pages = cited or self.pages
        self._has_pages = bool(cited)
        self._worth_sending = turn.written_answer or self.said.removesuffix(self._lines.offer_more)

    def as_message(self, max_bytes: int = Webhook.max_bytes) -> str:
        """The answer, the list of papers and the links. If that is too long, the links still arrive whole."""
        pages = self.pages if self._has_pages else []
        papers = [page.document.sections["materials"] for page in pages if "materials" in page.document.sections]
        heading = self._lines.sections["materials"].strip()
        text = "\n\n".join([self._worth_sending, *(f"{heading}\n{listed}" for listed in papers[:1])])
        links = "".join(f"\n\n{page.title[:100]}\n{page.source_url}" for page in pages[:_LINKS_AT_MOST])
        room = max(max_bytes - len(f"…{links}".encode(errors="replace")), 0)
        kept = text.encode(errors="replace")[:room].decode(errors="ignore")
        return kept + ("…" if len(kept) < len(text) else "") + links
