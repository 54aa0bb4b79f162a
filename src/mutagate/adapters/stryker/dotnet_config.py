"""The user's Stryker.NET config, and which files it mutates."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from wcmatch import glob

from mutagate.adapters.base import Job
from mutagate.adapters.stryker.base import find_user_config
from mutagate.project.globs import GLOB_FLAGS
from mutagate.project.port import Port
from mutagate.system import files, yaml_nodes
from mutagate.system.errors import Code, MutagateError

_CONFIG_NAMES = ("stryker-config.json", "stryker-config.yml", "stryker-config.yaml")
_SPANS = re.compile(r"(\{\d+\.\.\d+\})+$")
_TEST_PROJECT = re.compile(rb"Microsoft\.NET\.Test\.Sdk|xunit|nunit|mstest|tunit|<IsTestProject>true", re.IGNORECASE)


class _MutatePattern(NamedTuple):
    """One item of the config's `mutate` list."""

    glob: str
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
        data = yaml_nodes.parse(text, path).as_json()
    config = data.get("stryker-config") if isinstance(data, dict) else None
    if not isinstance(config, dict) or not isinstance(config.get("mutate", []), list):
        message = f"{path}: expected a `stryker-config` object, with a list for `mutate`. Fix it."
        raise MutagateError(Code.INVALID_TOOL_CONFIG, message)
    return config


def project_files(port: Port) -> list[Path]:
    return [Path(file) for file in port.files if file.endswith(".csproj")]


def mutated_files(port: Port, config: dict[str, Any]) -> dict[str, str]:
    """The files that the config mutates, each with the spans that it gives, if it gives any."""
    patterns = [_parse_pattern(str(text)) for text in config.get("mutate", [])]
    is_test_project = {}
    for project in project_files(port):
        is_test_project[project.parent] = bool(_TEST_PROJECT.search((port.root / project).read_bytes()))
    mutated = {}
    for file in port.files:
        if not file.endswith(".cs"):
            continue
        folder = next((parent for parent in Path(file).parents if parent in is_test_project), Path())
        names = [str(port.root / file).lstrip("/"), Path(file).relative_to(folder).as_posix()]
        spans = _mutated_spans(names, patterns)
        if spans is not None and not is_test_project.get(folder):
            mutated[file] = spans
    return mutated


def _parse_pattern(text: str) -> _MutatePattern:
    without_spans = _SPANS.sub("", text)
    pattern = without_spans.replace("\\", "/").lstrip("!/")
    return _MutatePattern(pattern, spans=text.removeprefix(without_spans), excludes=text.startswith("!"))


def _mutated_spans(names: list[str], patterns: list[_MutatePattern]) -> str | None:
    """None if the file with these names is not mutated, and an empty text if all of it is."""
    spans = []
    for pattern in patterns:
        if not glob.globfilter(names, pattern.glob, flags=GLOB_FLAGS):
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
