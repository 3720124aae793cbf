"""Keeps secrets out of the audit log."""

import re
from collections.abc import Iterable
from typing import Any

MASK = "***"
_NAMES = (
    r"(?:[\w-]{0,30}[_-])?(?:(?:api|app|access|auth)?(?:key|token|secret)|passw(?:or)?d|pwd|sign(?:ature)?|sig|auth)"
)
_SECRET_NAME = re.compile(_NAMES, re.IGNORECASE)
_IN_ADDRESS = re.compile(rf"(?<=://)[^\s/?#]{{1,300}}(?=@)|(?P<name>[?&]{_NAMES}=)[^\s&#]+", re.IGNORECASE)
_SHORTEST_SECRET = 6  # masking anything shorter would garble ordinary words


class Redactor:
    def __init__(self, secrets: Iterable[str]) -> None:
        self._secrets = sorted({secret for secret in secrets if len(secret) >= _SHORTEST_SECRET}, key=len, reverse=True)

    def __call__(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: MASK if _SECRET_NAME.fullmatch(name) else self(inner) for name, inner in value.items()}
        if isinstance(value, list | tuple):
            return list(map(self, value))
        if not isinstance(value, str):
            return value
        for secret in self._secrets:
            value = value.replace(secret, MASK)
        return _IN_ADDRESS.sub(lambda found: (found["name"] or "") + MASK, value) if "://" in value else value
