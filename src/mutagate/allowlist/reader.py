"""Reading an allowlist."""

import contextlib
import datetime
import posixpath
import re
from pathlib import Path
from typing import Any, NamedTuple

from mutagate.core.entry import Entry
from mutagate.project.port import Port
from mutagate.system import files, yaml_nodes, yaml_schema
from mutagate.system.errors import Code, MutagateError
from mutagate.system.yaml_nodes import Node
from mutagate.system.yaml_schema import StrictStruct

VERSION = 1

_DATE_FORMS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%b %d %Y", "%d %B %Y", "%B %d %Y")
_TWIN = re.compile(r"([1-9]\d{0,8}) of ([1-9]\d{0,8})")
_HASH_IN_TEXT = re.compile(r"[ \t]+#\S")


class AllowlistFile(StrictStruct):
    """The keys of an allowlist file."""

    version: int = VERSION
    entries: list[Entry] = []


class LocatedEntry(NamedTuple):
    """An entry with the file that holds it, and the line on which it starts."""

    entry: Entry
    path: Path
    line: int


class Allowlist(NamedTuple):
    """The entries of one gate, from all of its files."""

    located: list[LocatedEntry]

    @property
    def entries(self) -> list[Entry]:
        return [item.entry for item in self.located]


def read_allowlist(port: Port) -> Allowlist:
    located = []
    for path in port.workspace.allowlist_files(port.name):
        located += located_entries(port, read_text(path), path)
    return Allowlist(located)


def located_entries(port: Port, text: str, path: Path) -> list[LocatedEntry]:
    entries, document = parse(text, path)
    located = []
    for entry, node in zip(entries, entry_nodes(document), strict=True):
        if port.entry_file(entry.file) is None:
            message = f"{path}:{node.line}: `{entry.file}` is outside the repository. Give it relative to {port.path}."
            raise MutagateError(Code.OUTSIDE_REPOSITORY, message)
        located.append(LocatedEntry(entry, path, node.line))
    return located


def read_text(path: Path) -> str:
    """A missing allowlist is an empty one."""
    if not path.exists():
        return ""
    return files.read_document(path)


def parse(text: str, path: Path) -> tuple[list[Entry], Node]:
    document = yaml_nodes.parse(text, path)
    data = document.as_text()
    if data.get("version", "1") not in ("1", "1.0"):
        place = f"{path}:{document.fields['version'].line}"
        message = f"{place}: this mutagate reads version {VERSION}, not `{data['version']}`. Upgrade mutagate."
        raise MutagateError(Code.NEWER_FORMAT, message)
    lines = yaml_nodes.split_lines(text.removeprefix("\ufeff"))
    nodes = entry_nodes(document)
    for index, node in enumerate(nodes):
        if node.value == "":
            raise MutagateError(Code.INVALID_VALUE, f"{path}:{node.line}: an empty entry. Remove the `-`.")
        if node.fields:
            data["entries"][index] = _normalized_fields(data["entries"][index], node, lines, path)
    entries = yaml_schema.convert(data, AllowlistFile, document, path).entries
    for entry, node in zip(entries, nodes, strict=True):
        anchors = (entry.anchor, entry.anchor.tokens) if entry.anchor else ()
        if any(anchor and anchor.twin and not _is_valid_twin(anchor.twin) for anchor in anchors):
            message = f"{path}:{node.line}: the anchor's `twin` is damaged. Remove the anchor, and approve again."
            raise MutagateError(Code.INVALID_VALUE, message)
    return entries, document


def entry_nodes(document: Node) -> list[Node]:
    if "entries" not in document.fields:
        return []
    return document.fields["entries"].items


def iso_date(text: str) -> str:
    """Raises ValueError unless the text can mean only one day, as 01/02/2026 cannot."""
    with contextlib.suppress(ValueError):  # the usual form, quickly
        return datetime.datetime.fromisoformat(text.strip()).date().isoformat()
    without_time = re.sub(r"[T ]\d+:.*", "", text.strip())
    words = " ".join(re.split(r"[-/., ]+", without_time))
    days = set()
    for form in _DATE_FORMS:
        with contextlib.suppress(ValueError):
            days.add(datetime.datetime.strptime(words, form).date().isoformat())
    if not days:
        raise ValueError(f"`{text}` is not a date. Write it as YYYY-MM-DD.")
    if len(days) > 1:
        raise ValueError(f"`{text}` could be two days. Write it as YYYY-MM-DD.")
    return days.pop()


def _is_valid_twin(text: str) -> bool:
    twin = _TWIN.fullmatch(text)
    return twin is not None and int(twin[1]) <= int(twin[2])


def _normalized_fields(fields: dict[str, Any], entry: Node, lines: list[str], path: Path) -> dict[str, Any]:
    for key, value in fields.items():
        node = entry.fields[key]
        if not isinstance(value, str):
            continue
        try:
            if node.bare and key in ("line", "reason") and _HASH_IN_TEXT.match(lines[node.end[0]], node.end[1]):
                raise ValueError(f"YAML reads the `#` in this `{key}` as a comment. Put the text in double quotes.")
            fields[key] = _normalized(key, value)
        except ValueError as error:
            raise MutagateError(Code.INVALID_VALUE, f"{path}:{node.line}: {error}") from None
    return fields


def _normalized(key: str, value: str) -> str | None:
    """The value without the variation in how people type paths, kinds and dates."""
    if key in ("reason", "file", "mutator") and not value.strip():
        raise ValueError(f"`{key}` is blank. Fill it in.")
    if key == "file":
        return posixpath.normpath(value.strip().replace("\\", "/"))
    if key == "kind":
        return value.strip().lower()
    if key in ("approved_on", "expires"):
        return iso_date(value) if value.strip() else None
    return value
