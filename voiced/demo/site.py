"""An invented city's government site on loopback, which notes what it receives."""

import json
import select
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote_plus, urlsplit

from voiced.demo.pages import SLOW_PATH, pages
from voiced.evidence.question import services_in

_SLOW_S = 4


class DemoSite(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages = pages()
        self.seen: list[tuple[float, str]] = []  # Unix times
        self.download_began = threading.Event()
        self.hung_up_at: float | None = None

    def note(self, what: str) -> None:
        self.seen.append((time.time(), what))

    def forget(self) -> None:
        self.seen = []
        self.hung_up_at = None
        self.download_began.clear()


class _Handler(BaseHTTPRequestHandler):
    server: DemoSite

    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_GET(self) -> None:
        self.server.note(f"GET {unquote_plus(self.path)}")
        address = urlsplit(self.path)
        if address.path == "/search":
            query = parse_qs(address.query).get("q", [""])[0]
            hits = [
                {"url": self.server.url + path, "title": page.title}
                for path, page in self.server.pages.items()
                if any(service in page.title for service in services_in(query))
            ]
            self._begin("application/json", json.dumps({"results": hits}))
        elif page := self.server.pages.get(address.path):
            self._begin("text/html", page.head)
            if address.path != SLOW_PATH or self._dawdle():
                self.wfile.write(page.body.encode())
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
