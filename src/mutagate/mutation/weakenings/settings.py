"""The changes to gate files and to the tools' configs, in words."""

import configparser
import difflib
import fnmatch
import json
import posixpath
import tomllib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from mutagate.adapters import tool_of
from mutagate.project.port import Port
from mutagate.project.workspace import Workspace
from mutagate.record.schema import GateRecord, Weakening
from mutagate.source.text import decode
from mutagate.system import files, yaml_nodes
from mutagate.system.errors import MutagateError
from mutagate.system.git import Change

Settings = dict[str, object]  # by dotted key

_EXCLUDING_KEYS = ("exclude", "do_not_mutate", "exclude-files", "exclude_globs")
_INCLUDING_KEYS = ("mutate", "source_paths", "paths_to_mutate", "only_mutate", "examine_globs")
_MOST_DIFF_LINES = 30


def removed_gates(workspace: Workspace, base: str) -> Iterator[Weakening]:
    names = workspace.gate_names()
    for file in workspace.git.files_at(base, "gates"):
        path = PurePosixPath(file)
        if path.parent.name == "gates" and path.suffix.lower() in (".yaml", ".yml") and path.stem not in names:
            yield Weakening(path.stem, "gate file", file, 1, "removes this gate")


def gate_file_changes(workspace: Workspace, base: str, gate: GateRecord) -> Iterator[Weakening]:
    """A new gate weakens nothing."""
    stem = posixpath.splitext(gate.gate_file)[0]
    for old_file in filter(None, (gate.gate_file, f"{stem}.yaml", f"{stem}.yml")):
        if (old := workspace.git.show(base, old_file)) is not None:
            new = _text_now(workspace, gate.gate_file)
            for message, code in _described(gate.gate_file, "", decode(old), new):
                yield Weakening(gate.name, "gate file", gate.gate_file, 1, message, code)
            return


def config_changes(port: Port, base: str, changes: list[Change]) -> Iterator[Weakening]:
    for change in changes:
        for file in filter(None, (change.path, change.renamed_from)):
            section = _section_of_config(port, file)
            if section is None:
                continue
            old = decode(port.workspace.git.show(base, file) or b"")
            for message, code in _described(file, section, old, _text_now(port.workspace, file)):
                yield Weakening(port.name, "tool config", file, 1, message, code)


def _section_of_config(port: Port, file: str) -> str | None:
    """None if the file is not a config of the port's tool."""
    if port.holds(file):
        for pattern, section in tool_of(port).configs.items():
            if fnmatch.fnmatchcase(posixpath.basename(file), pattern):
                return section
    if port.gate.config and file == files.within(port.root, port.workdir / port.gate.config):
        return ""
    return None


def _text_now(workspace: Workspace, file: str) -> str:
    path = workspace.root / file
    if files.within(workspace.root, path) is None or not path.is_file():
        return ""
    return decode(files.read_bytes(path, files.MAX_YAML_BYTES))


def _described(file: str, section: str, old_text: str, new_text: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    old, new = _settings(file, section, old_text), _settings(file, section, new_text)
    if old is None or new is None:
        diff = difflib.unified_diff(old_text.splitlines(), new_text.splitlines(), n=0, lineterm="")
        lines = [f"{line[0]} {line[1:]}" for line in list(diff)[2:] if not line.startswith("@@")]
        if lines:
            yield f"changes {len(lines)} of its lines", tuple(lines[:_MOST_DIFF_LINES])
        return
    for key in old | new:
        if old.get(key) != new.get(key):
            for message in _in_words(key, old.get(key), new.get(key)):
                yield message, ()


def _settings(file: str, section: str, text: str) -> Settings | None:
    """None for a script, or a file that cannot be read."""
    suffix = posixpath.splitext(file)[1].lower()
    try:
        if suffix == ".toml":
            data = tomllib.loads(text)
        elif suffix == ".cfg":
            parser = configparser.ConfigParser(interpolation=None)
            parser.read_string(text)
            data = {name: dict(parser[name]) for name in parser.sections()}
        elif suffix in (".json", ".yaml", ".yml"):
            data = yaml_nodes.parse(text, Path(file)).as_text()
        else:
            return None
    except (ValueError, configparser.Error, MutagateError):
        return None
    for key in filter(None, section.split(".")):
        data = data.get(key, {})
    return _flattened(data, "")


def _flattened(data: object, key: str) -> Settings:
    if not isinstance(data, dict):
        return {key: data}
    settings: Settings = {}
    for name, value in data.items():
        settings |= _flattened(value, f"{key}.{name}" if key else name)
    return settings


def _in_words(key: str, old: object, new: object) -> Iterator[str]:
    old_items, new_items = old or [], new or []
    if isinstance(old_items, list) and isinstance(new_items, list):
        added = [item for item in new_items if item not in old_items]
        removed = [item for item in old_items if item not in new_items]
        for item in added:
            yield _added_item(key, _shown(item), was_empty=not old_items)
        for item in removed:
            yield _removed_item(key, _shown(item))
        if added or removed:
            return
    if new is None:
        yield f"removes `{key}`, which was {_shown(old)}"
    elif old is None:
        yield f"sets `{key}` to {_shown(new)}"
    else:
        yield f"changes `{key}` from {_shown(old)} to {_shown(new)}"


def _added_item(key: str, item: str, *, was_empty: bool) -> str:
    name = key.rpartition(".")[2]
    if name in _EXCLUDING_KEYS or (name in _INCLUDING_KEYS and item.startswith("!")):
        return f"excludes {item.removeprefix('!')}"
    if name in _INCLUDING_KEYS:
        return f"narrows what is mutated to {item}" if was_empty else f"also mutates {item}"
    return f"adds {item} to `{key}`"


def _removed_item(key: str, item: str) -> str:
    name = key.rpartition(".")[2]
    if name in _EXCLUDING_KEYS or (name in _INCLUDING_KEYS and item.startswith("!")):
        return f"no longer excludes {item.removeprefix('!')}"
    return f"removes {item} from `{key}`"


def _shown(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
