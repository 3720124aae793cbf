"""The panel of a daemon in this process, in real Chromium."""

import shutil
import socket
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

from playwright.async_api import async_playwright

from tests.stage import live
from tests.world import PATIENCE_S
from voiced import paths
from voiced.daemon import open_controls

# Without these, Chromium calls home.
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@asynccontextmanager
async def served(world, **changes):
    async with (
        live(world, **changes) as stage,
        open_controls(stage.daemon, paths.state_folder()) as controls,
    ):
        stage.address = controls.panel_addresses[0]
        yield stage


@asynccontextmanager
async def opened(address, **options):
    """Any script error, broken content policy or request to another host fails the test."""
    async with async_playwright() as playwright:
        program = shutil.which("chromium") or shutil.which("chromium-browser")
        browser = await playwright.chromium.launch(executable_path=program, args=QUIET)
        page, faults = await browser.new_page(**options), []
        page.set_default_timeout(1000 * PATIENCE_S)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
        await page.goto(address)
        yield page
        await browser.close()
    assert not faults


def stalled_browser(address):
    """Asks for the events, and never reads them."""
    connection = socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
    connection.connect(("127.0.0.1", urlsplit(address).port))
    head = f"GET /api/events HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {address.partition('=')[2]}\r\n\r\n"
    connection.sendall(head.encode())
    return connection
