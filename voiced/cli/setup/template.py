"""Writes a config from the commented default."""

import json
import re
from collections.abc import Mapping

from voiced import paths

_SETTING = re.compile(r"(?P<indent> *)(?P<key>\w+):(?P<value>[^#]*?)(?P<comment>\s+#.*)?")
_HEADING = "# voiced's settings. Those that are commented out are at their defaults.\n"
# These hold a list or a mapping, and cannot be left empty.
_WHOLE = ("sites", "source_types")


def config_text(chosen: Mapping[str, object]) -> str:
    """`chosen` has keys like "llm.model". All others are commented out, so that they follow later defaults."""
    lines = [_HEADING]
    section = ""
    for line in paths.template("config.yaml").splitlines()[3:]:
        setting = _SETTING.fullmatch(line)
        section = setting["key"] if setting and not setting["indent"] else section
        name = setting and (f"{section}.{setting['key']}" if setting["indent"] else section)
        is_heading = setting and not setting["value"].strip() and section not in _WHOLE
        if setting and name and name in chosen:
            # JSON is YAML, and its quotes keep any text a text.
            assignment = f"{setting['indent']}{setting['key']}: {json.dumps(chosen[name], ensure_ascii=False)}"
            lines.append(f"{assignment:<23} {(setting['comment'] or '').strip()}".rstrip())
        else:
            lines.append(line if is_heading else re.sub(r"^( *)(?=[^#\s])", r"\1# ", line))
    return "\n".join(lines) + "\n"
