"""A plain tool loop that stops when you say 刹车: python examples/openai_loop.py "居住证怎么办理"

It reads OPENAI_BASE_URL, OPENAI_API_KEY and OPENAI_MODEL.
"""

import asyncio
import json
import os
import sys

from voiced.core import open_core

URL = {"type": "object", "properties": {"url": {"type": "string"}}, "required": ["url"]}
TOOLS = [{"type": "function", "function": {"name": "fetch_page", "description": "Read a page.", "parameters": URL}}]


async def answer(question, model, web):
    messages = [{"role": "user", "content": question}]
    while True:
        completion = await model.chat.completions.create(
            model=os.environ["OPENAI_MODEL"], messages=messages, tools=TOOLS
        )
        message = completion.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message.to_dict())
        for call in message.tool_calls:
            page = await web.get(json.loads(call.function.arguments)["url"])
            messages.append({"role": "tool", "tool_call_id": call.id, "content": page.text[:4000]})


async def main(question):
    async with open_core("zh") as core, core.listening():
        model = core.openai_client()
        with core.task() as task:
            print(await answer(question, model, core.httpx_client()))
    if task.stopped:
        print(task.receipt)


asyncio.run(main(sys.argv[1]))
