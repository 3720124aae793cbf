from voiced.cli.printing import plain, print_json
from voiced.control.client import call

_OUTCOMES = {
    "stop": ("Nothing was running.", "Stopped."),
    "pause": ("Nothing is running.", "Paused."),
    "resume": ("Nothing was paused.", "Resumed."),
}


def send_and_print(command: str, target: str | None, *, as_json: bool) -> None:
    result = call({"command": command, "target": target})
    if as_json:
        print_json(result)
    elif command in _OUTCOMES:
        print(_OUTCOMES[command][result["changed"]])
    else:
        print(result["state"])
        for task in result["tasks"]:
            print(plain(f"{task['trace_id']}  {task['question']}"))
