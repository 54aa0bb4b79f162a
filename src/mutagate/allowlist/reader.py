"""Reading an allowlist."""

import contextlib
import datetime
import posixpath
import re
from pathlib import Path
from typing import Any, NamedTuple

from mutagate.core.entry import Entry
from mutagate.project.gate_file import StrictStruct
from mutagate.project.port import Port
from mutagate.system import files, yaml_nodes
from mutagate.system.errors import MutagateError
from mutagate.system.yaml_nodes import Node

VERSION = 1

_DATE_FORMS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%b %d %Y", "%d %B %Y", "%B %d %Y")
_TWIN = re.compile(r"([1-9]\d{0,8}) of ([1-9]\d{0,8})")
_HASH_IN_TEXT = re.compile(r"[ \t]+#\S")


class AllowlistFile(StrictStruct):
    version: int = VERSION
    entries: list[Entry] = []


class Allowlist(NamedTuple):
    path: Path
    entries: list[Entry]
    lines: list[int]  # on which each entry starts


def read_allowlist(port: Port) -> Allowlist:
    path = port.workspace.allowlist_path(port.name)
    entries, document = parse(files.read_document(path) if path.exists() else "", path)
    allowlist = Allowlist(path, entries, [node.line for node in entry_nodes(document)])
    for entry, line in zip(entries, allowlist.lines, strict=True):
        if port.entry_file(entry.file) is None:
            raise MutagateError(
                f"{path}:{line}: `{entry.file}` is outside the repository. Give it relative to {port.path}."
            )
    return allowlist


def parse(text: str, path: Path) -> tuple[list[Entry], Node]:
    document = yaml_nodes.parse(text, path)
    assert isinstance(document.value, dict)
    data = document.as_text()
    if data.get("version", "1") not in ("1", "1.0"):
        raise MutagateError(
            f"{path}:{document.value['version'].line}: this mutagate reads version {VERSION}, not `{data['version']}`. "
            "Upgrade mutagate."
        )
    lines = yaml_nodes.split_lines(text.removeprefix("\ufeff"))
    for node in entry_nodes(document):
        if node.value == "":
            raise MutagateError(f"{path}:{node.line}: an empty entry. Remove the `-`.")
    for node, fields in zip(entry_nodes(document), data.get("entries", ()), strict=False):
        if isinstance(node.value, dict):
            _tidy(fields, node.value, lines, path)
    entries = yaml_nodes.convert(data, AllowlistFile, document, path).entries
    for entry, node in zip(entries, entry_nodes(document), strict=True):
        twin = _TWIN.fullmatch(entry.anchor.twin) if entry.anchor and entry.anchor.twin else None
        if entry.anchor and entry.anchor.twin and not (twin and int(twin[1]) <= int(twin[2])):
            raise MutagateError(
                f"{path}:{node.line}: the anchor's `twin` is damaged. Remove the anchor, and approve again."
            )
    return entries, document


def entry_nodes(document: Node) -> list[Node]:
    entries = document.value.get("entries") if isinstance(document.value, dict) else None
    return entries.value if entries and isinstance(entries.value, list) else []


def iso_date(text: str) -> str:
    """Raises ValueError unless the text can mean only one day, as 01/02/2026 cannot."""
    with contextlib.suppress(ValueError):  # the usual form, quickly
        return datetime.datetime.fromisoformat(text.strip()).date().isoformat()
    words, days = " ".join(re.split(r"[-/., ]+", re.sub(r"[T ]\d+:.*", "", text.strip()))), set()
    for form in _DATE_FORMS:
        with contextlib.suppress(ValueError):
            days.add(datetime.datetime.strptime(words, form).date().isoformat())
    if len(days) != 1:
        raise ValueError(f"`{text}` {'could be two days' if days else 'is no date'}. Write it as YYYY-MM-DD.")
    return days.pop()


def _tidy(fields: dict[str, Any], nodes: dict[str, Node], lines: list[str], path: Path) -> None:
    for key, value in fields.items():
        node = nodes[key]
        if not isinstance(value, str):
            continue
        try:
            if node.bare and key in ("line", "reason") and _HASH_IN_TEXT.match(lines[node.end[0]], node.end[1]):
                raise ValueError(f"YAML reads the `#` in this `{key}` as a comment. Put the text in double quotes.")
            if key in ("reason", "file", "mutator") and not value.strip():
                raise ValueError(f"`{key}` is blank. Fill it in.")
            if key == "file":
                fields[key] = posixpath.normpath(value.strip().replace("\\", "/"))
            elif key == "kind":
                fields[key] = value.strip().lower()
            elif key in ("approved_on", "expires"):
                fields[key] = iso_date(value) if value.strip() else None
        except ValueError as error:
            raise MutagateError(f"{path}:{node.line}: {error}") from None
