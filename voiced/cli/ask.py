"""voiced ask"""

import sys
from pathlib import Path
from typing import Any

from voiced.cli.printing import plain, print_json
from voiced.control.client import NoDaemonError, call

EXIT_CODES = {"done": 0, "failed": 1, "needs_approval": 3}
EXIT_CUT_SHORT = 4


def ask_and_print(text: str, config_file: Path | None, allow: list[str], *, as_json: bool) -> int:
    can_confirm = sys.stdin.isatty()
    try:
        report = call({"command": "ask", "text": text, "allow": allow, "can_confirm": can_confirm}, _confirm)
        if config_file:
            print(f"voiced: the running daemon answered with its own config, not {config_file}.", file=sys.stderr)
    except NoDaemonError:
        report = _ask_alone(text, config_file, allow, can_confirm=can_confirm)
    if as_json:
        print_json(report)
    else:
        sources = [f"- {source['title']} {source['url']}" for source in report["sources"]]
        print(plain("\n".join([report["answer"] or f"({report['status']})", *sources])))
    if "error" in report:
        print(plain(f"voiced: {report['error']}"), file=sys.stderr)
    return EXIT_CODES.get(report["status"], EXIT_CUT_SHORT)


def _confirm(request: str) -> bool:
    _show(request)
    return _is_yes()


def _show(request: str) -> None:
    print(plain(f"{request}\nAllow this host for this question? [y/N] "), end="", file=sys.stderr, flush=True)


def _is_yes() -> bool:
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _ask_alone(text: str, config_file: Path | None, allow: list[str], *, can_confirm: bool) -> dict[str, Any]:
    import anyio

    from voiced import paths
    from voiced.assistant import open_assistant
    from voiced.config import load_config
    from voiced.conversation.typed import TypedQuestions
    from voiced.gateway.proxy import Proxies

    config = load_config(config_file)

    async def confirm(request: str) -> bool:
        _show(request)
        # A thread blocked on the terminal would outlive Ctrl-C.
        await anyio.wait_readable(sys.stdin)
        return _is_yes()

    async def ask() -> dict[str, Any]:
        async with open_assistant(config, paths.audit_folder(), Proxies.from_environment()) as assistant:
            assistant.group.start_soon(assistant.pages.warm_up)
            questions = TypedQuestions(config, assistant.tasks, assistant.tasks.stop)
            return await questions.ask(text, allow, confirm if can_confirm else None)

    return anyio.run(ask)
