"""How a YAML file becomes the settings, and what is said when it cannot."""

import difflib
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import ValidationError

from voiced import paths
from voiced.config import Config, Tools
from voiced.errors import VoicedError

MAX_FILE_BYTES = 256 * 1024


def load_config(path: Path | None) -> Config:
    """Reads `path`; without one, the user's own file if there is one."""
    if path is None:
        return load_config(paths.config_file()) if paths.config_file().exists() else Config()
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise VoicedError(f"{path} is over {MAX_FILE_BYTES // 1024} KB, too large for a config. Check --config.")
        config = parse_config(yaml.load(content, _Loader), str(path), yaml.compose(content, _Loader))
        files = [path.parent / file.expanduser() for file in config.tools.files]
        return config.model_copy(update={"tools": Tools(files=files)})
    except OSError as error:
        raise VoicedError(f"Cannot read the config {path}: {error.strerror}. Check the path.") from error
    except yaml.reader.ReaderError as error:
        raise VoicedError(f"{path} is not UTF-8 text ({error.reason}). Save it as UTF-8.") from error
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark or error.problem_mark
        raise VoicedError(
            f"{path}, line {mark.line + 1 if mark else 1}: {error.problem}."
            ' Indent with spaces, use plain ":" and ",", and put quotes around a host that starts with *.'
        ) from error
    except RecursionError as error:
        raise VoicedError(f"{path} is nested too deeply for a config. Check --config.") from error


def parse_config(settings: object, origin: str, root: yaml.Node | None = None) -> Config:
    """`root` is the file's own structure, in which a fault's line is found."""
    try:
        return Config.model_validate(settings)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        key = ".".join(map(str, error["loc"])) or "the top level"
        if error["type"] == "extra_forbidden":
            problem = f'unknown key "{key}". {_suggest(error["loc"])}'
        elif error["type"] == "model_type":
            problem = f'{key} must hold lines like "key: value", with a plain colon and a space.'
        else:
            problem = f"{key}: {error['msg'].removeprefix('Value error, ')}."
        line = f", line {_line_of(root, error['loc'])}" if root else ""
        raise VoicedError(f"{origin}{line}: {problem}") from invalid


def _line_of(node: yaml.Node, location: tuple[int | str, ...]) -> int:
    line = node.start_mark.line
    for step in location:
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            node = node.value[step]
            line = node.start_mark.line
        elif isinstance(node, yaml.MappingNode):
            key, node = next((pair for pair in node.value if pair[0].value == step), (node, node))
            line = key.start_mark.line
    # "phrases：[刹车]" on a line of its own reads as the text of the heading above it.
    return int(node.start_mark.line if isinstance(node, yaml.ScalarNode) and node.value else line) + 1


def _suggest(location: tuple[int | str, ...]) -> str:
    section: Any = Config
    for step in location[:-1]:
        # A step into a list or a mapping leads to the type of its values.
        section = get_args(section)[-1] if get_args(section) else section.model_fields[step].annotation
    if "：" in str(location[-1]):
        return "Write a plain colon and a space after it."
    nearest = difflib.get_close_matches(str(location[-1]), section.model_fields, n=1)
    return f'Did you mean "{nearest[0]}"?' if nearest else f"The keys here are {', '.join(section.model_fields)}."


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, which YAML readers otherwise settle silently in favour of the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise VoicedError(
                    f'The config sets "{key.value}" again on line {key.start_mark.line + 1}. Merge the two.'
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)
