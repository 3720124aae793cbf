import json
import logging

from voiced.characters import UNPRINTABLE


def print_json(value: object) -> None:
    text = json.dumps(value, ensure_ascii=False)
    print(UNPRINTABLE.sub(lambda found: json.dumps(found[0])[1:-1], text), flush=True)


def plain(text: str) -> str:
    """Text from a page or a model, unable to steer the terminal."""
    return UNPRINTABLE.sub(" ", text)


class PlainFormatter(logging.Formatter):
    """Keeps each message to one plain line, so that what it quotes cannot pass for another entry of the journal."""

    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        return plain(super().formatMessage(record)).replace("\n", " ")
