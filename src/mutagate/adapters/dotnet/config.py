"""The user's Stryker.NET config, and which files it mutates."""

import posixpath
import re
from typing import Any, NamedTuple

from mutagate.adapters.dotnet.msbuild import Project
from mutagate.adapters.stryker.base import find_user_config
from mutagate.project.job import Job
from mutagate.project.port import Port
from mutagate.system import files, yaml_nodes
from mutagate.system.errors import Code, MutagateError
from mutagate.system.yaml_nodes import Node

_CONFIG_NAMES = ("stryker-config.json", "stryker-config.yml", "stryker-config.yaml")
_SPANS = re.compile(r"(\{\d+\.\.\d+\})+$")
_NUMBER_KEYS = ("concurrency", "additional-timeout", "thresholds")
_GLOB_TOKEN = re.compile(r"\*\*/|\*\*|\*|\?|\[[^\]]+\]|.")
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class _MutatePattern(NamedTuple):
    """One item of the config's `mutate` list."""

    regex: re.Pattern[str]
    spans: str  # such as "{10..90}"; empty for the whole file
    excludes: bool


def read_config(job: Job) -> dict[str, Any]:
    path = find_user_config(job, _CONFIG_NAMES)
    if path is None:
        return {}
    text = files.read_document(path).removeprefix("\ufeff")
    if path.suffix.lower() == ".json":
        import json5  # Stryker.NET allows comments

        try:
            data = json5.loads(text)
        except (ValueError, RecursionError) as error:
            raise MutagateError(Code.INVALID_TOOL_CONFIG, f"{path}: not valid JSON ({error}). Fix it.") from None
    else:
        data = _as_tool_json(yaml_nodes.parse(text, path))
    config = data.get("stryker-config") if isinstance(data, dict) else None
    if not isinstance(config, dict) or not isinstance(config.get("mutate", []), list):
        message = f"{path}: expected a `stryker-config` object, with a list for `mutate`. Fix it."
        raise MutagateError(Code.INVALID_TOOL_CONFIG, message)
    return _without_empty_values(config)


def mutated_files(port: Port, config: dict[str, Any], libraries: list[Project]) -> dict[str, str]:
    """The compiled files that the config mutates, each with the spans that it gives, if it gives any."""
    patterns = [_parse_pattern(str(text)) for text in config.get("mutate", [])]
    mutated = {}
    for library in libraries:
        for file in filter(port.files.__contains__, library.compiled):
            names = [str(port.root / file).lstrip("/"), posixpath.relpath(f"/{file}", f"/{library.path}/..")]
            spans = _mutated_spans(names, patterns)
            if spans is not None:
                mutated[file] = spans
    return mutated


def _without_empty_values(config: dict[str, Any]) -> dict[str, Any]:
    """`dotnet stryker init` writes them, and the tool then refuses them."""
    kept = {}
    for key, value in config.items():
        if isinstance(value, dict):
            value = _without_empty_values(value)
        if value not in (None, "", [], {}):
            kept[key] = value
    return kept


def _as_tool_json(node: Node) -> Any:
    """In YAML the tool converts `language-version: 12` to text; in JSON it refuses the number."""
    if isinstance(node.value, dict):
        return {key: item.as_json() if key in _NUMBER_KEYS else _as_tool_json(item) for key, item in node.value.items()}
    if isinstance(node.value, list):
        return list(map(_as_tool_json, node.value))
    if type(node.as_json()) in (int, float):
        return node.value
    return node.as_json()


def _parse_pattern(text: str) -> _MutatePattern:
    without_spans = _SPANS.sub("", text)
    regex = _glob_as_regex(without_spans.replace("\\", "/").lstrip("!/"))
    return _MutatePattern(regex, spans=text.removeprefix(without_spans), excludes=text.startswith("!"))


def _glob_as_regex(pattern: str) -> re.Pattern[str]:
    """In the tool's globs `**` crosses folders wherever it stands, and braces are ordinary characters."""
    regex = ""
    for token in _GLOB_TOKEN.findall(pattern):
        if token in _WILDCARDS:
            regex += _WILDCARDS[token]
        elif len(token) > 1:  # a set of characters
            regex += token.replace("[!", "[^")
        else:
            regex += re.escape(token)
    return re.compile(regex)


def _mutated_spans(names: list[str], patterns: list[_MutatePattern]) -> str | None:
    """None if the file with these names is not mutated, and an empty text if all of it is."""
    spans = []
    for pattern in patterns:
        if not any(map(pattern.regex.fullmatch, names)):
            continue
        if not pattern.excludes:
            spans.append(pattern.spans)
        elif not pattern.spans:
            return None
    if not spans and not all(pattern.excludes for pattern in patterns):
        return None
    if "" in spans:
        return ""
    return "".join(spans)
