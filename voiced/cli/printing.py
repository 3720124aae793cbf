import json
import re


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False), flush=True)


def plain(text: str) -> str:
    """Text from a page or a model, unable to steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", " ", text)
