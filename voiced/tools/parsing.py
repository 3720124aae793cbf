"""What a worker process runs to read a page. It is apart, so that the worker imports nothing else of the tools."""

from voiced.reading.document import Document
from voiced.tools.feed import read_feed


def read_any(body: bytes, content_type: str, url: str) -> Document:
    # Imported here, so that only the worker pays for the readers.
    from voiced.reading.read import read

    return read_feed(body, url) or read(body, content_type, url)
