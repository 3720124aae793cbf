"""`voiced run` with one panel open in Chromium and one stalled, for the rig:

RIG/rig.py 'python -m benchmarks.watched --config {config}' leak
"""

import signal
import subprocess
import sys
import time
from contextlib import suppress

import anyio

from tests.browser import opened, stalled_browser
from tests.stage import VOICED
from voiced.control.client import call
from voiced.errors import NoDaemonError


def address():
    while True:
        with suppress(NoDaemonError):
            return call({"command": "panel"})["addresses"][0]
        time.sleep(0.05)


async def watch():
    with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT) as signals, stalled_browser(where := address()):
        async with opened(where):
            await anext(signals)


if __name__ == "__main__":
    with subprocess.Popen([*VOICED, "run", *sys.argv[1:]]) as daemon:
        try:
            anyio.run(watch)
        finally:
            daemon.terminate()
