"""An invented city's government site on loopback, which notes what it receives."""

import json
import select
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote_plus, urlsplit

from voiced.agent.keywords import relevance

SLOW_PATH = "/notice.html"
GUIDE_PATH = "/guide.html"
_SLOW_S = 4

_PAGES = {
    SLOW_PATH: (
        "关于做好灵活就业参保工作的通知",
        "<p>各区人力资源和社会保障局：为方便灵活就业人员参保，自本通知发布之日起，参保登记实行全市通办。"
        "各区要公开办事指南，不得另设证明事项。</p>",
    ),
    GUIDE_PATH: (
        "灵活就业参保办理指南",
        "<h2>一、办理条件</h2><p>年满十六周岁，没有在单位参保。</p>"
        "<h2>二、所需材料</h2><p>本人身份证。</p><p>户口簿或居住证。</p>"
        "<h2>三、办理时限</h2><p>五个工作日。</p>"
        "<h2>四、办理地点</h2><p>示例市政务服务中心二楼。本网站和其中的内容均为虚构，只用于演示。</p>",
    ),
}
_HEAD = (
    '<html><head><meta charset="utf-8"><title>{title}</title><meta name="SiteName" content="示例市人社局">'
    '<meta name="ArticleTitle" content="{title}"><meta name="PubDate" content="2026-03-02"></head><body><article>'
)


class DemoSite(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.seen: list[tuple[float, str]] = []  # Unix times
        self.download_began = threading.Event()
        self.hung_up_at: float | None = None

    def note(self, what: str) -> None:
        self.seen.append((time.time(), what))

    def forget(self) -> None:
        self.seen, self.hung_up_at = [], None
        self.download_began.clear()


class _Handler(BaseHTTPRequestHandler):
    server: DemoSite

    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_GET(self) -> None:
        self.server.note(f"GET {unquote_plus(self.path)}")
        address = urlsplit(self.path)
        if address.path == "/search":
            hits = [
                {"url": self.server.url + path, "title": title}
                for path, (title, _) in _PAGES.items()
                if relevance(title, unquote_plus(address.query))
            ]
            self._begin("application/json", json.dumps({"results": hits}))
        elif address.path in _PAGES:
            title, body = _PAGES[address.path]
            self._begin("text/html", _HEAD.format(title=title))
            if address.path != SLOW_PATH or self._dawdle():
                self.wfile.write(f"{body}</article></body></html>".encode())
                self.server.note(f"sent all of {address.path}")
        else:
            self.send_error(404)

    def _begin(self, content_type: str, text: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.end_headers()
        self.wfile.write(text.encode())

    def _dawdle(self) -> bool:
        """Keeps the download open, as a slow site does. Returns whether the client stayed."""
        self.server.download_began.set()
        if not select.select([self.connection], [], [], _SLOW_S)[0]:
            return True
        self.server.hung_up_at = time.time()
        self.server.note(f"the client hung up on {SLOW_PATH}")
        return False


@contextmanager
def serve() -> Iterator[DemoSite]:
    with DemoSite() as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        try:
            yield site
        finally:
            site.shutdown()
