"""An openai client that sends through a given transport, and does nothing behind the gate's back."""

from typing import TYPE_CHECKING, Any

import httpx2

if TYPE_CHECKING:
    import openai


def openai_client(transport: httpx2.AsyncBaseTransport, **options: Any) -> "openai.AsyncOpenAI":
    # It is slow to import, and large.
    import openai

    http_client = httpx2.AsyncClient(transport=transport, follow_redirects=False)
    return openai.AsyncOpenAI(**{"max_retries": 0, **options}, http_client=http_client)
