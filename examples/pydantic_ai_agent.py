"""A Pydantic AI agent that stops when you say stop: python examples/pydantic_ai_agent.py "What does a passport cost?"

It needs pydantic-ai-slim[openai], and reads OPENAI_BASE_URL, OPENAI_API_KEY and OPENAI_MODEL.
"""

import asyncio
import os
import sys

from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from voiced.core import open_core


async def main(question):
    async with open_core("en") as core, core.listening():
        provider = OpenAIProvider(openai_client=core.openai_client())
        agent = Agent(OpenAIChatModel(os.environ["OPENAI_MODEL"], provider=provider))
        web = core.httpx_client()

        @agent.tool_plain
        async def fetch_page(url: str) -> str:
            """Read a page."""
            return (await web.get(url)).text[:4000]

        with core.task() as task:
            print((await agent.run(question)).output)
    if task.stopped:
        print(task.receipt)


asyncio.run(main(sys.argv[1]))
