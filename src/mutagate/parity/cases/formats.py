"""Reading YAML, JSON, JSONL and CSV files one record at a time, each with its place in the text."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from mutagate.system import yaml_nodes
from mutagate.system.errors import Code, MutagateError

FORMATS = {".yaml": "yaml", ".yml": "yaml", ".json": "json", ".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv"}

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_BETWEEN_JSON_VALUES = re.compile(r"[ \t\r\n,:]*")
_DECODER = json.JSONDecoder()


class Place(Protocol):
    """A value in a data file."""

    @property
    def line(self) -> int: ...

    def value(self) -> Any: ...

    def fields(self) -> "dict[str, Place] | None":
        """None if it is not a mapping."""

    def items(self) -> "Iterable[Place] | None":
        """None if it is not a list."""


class YamlPlace(NamedTuple):
    """A value in a YAML file."""

    node: yaml_nodes.Node

    @property
    def line(self) -> int:
        return self.node.line

    def value(self) -> Any:
        return self.node.as_json()

    def fields(self) -> dict[str, Place] | None:
        if not isinstance(self.node.value, dict):
            return None
        return {key: YamlPlace(node) for key, node in self.node.value.items()}

    def items(self) -> Iterable[Place] | None:
        return map(YamlPlace, self.node.value) if isinstance(self.node.value, list) else None


class JsonPlace(NamedTuple):
    """A value in text that is known to be JSON. It is decoded when it is asked for, which keeps a large file small."""

    text: str
    start: int
    end: int
    line: int

    def value(self) -> Any:
        return _DECODER.raw_decode(self.text, self.start)[0]

    def fields(self) -> dict[str, Place] | None:
        if self.text[self.start] != "{":
            return None
        members = self.members()
        return {key.value(): next(members) for key in members}

    def items(self) -> Iterable[Place] | None:
        return self.members() if self.text[self.start] == "[" else None

    def members(self) -> Iterator["JsonPlace"]:
        """The items of a list, or the keys and values of a mapping in turns."""
        counted, line, end = self.start, self.line, self.start + 1
        while self.text[start := _after_separators(self.text, end)] not in "]}":
            line += self.text.count("\n", counted, start)
            counted, end = start, _DECODER.raw_decode(self.text, start)[1]
            yield JsonPlace(self.text, start, end, line)


class Cell(NamedTuple):
    """A cell of a CSV file, or a row with its cells by column."""

    content: "str | dict[str, Place]"
    line: int

    def value(self) -> Any:
        return self.content

    def fields(self) -> dict[str, Place] | None:
        return self.content if isinstance(self.content, dict) else None

    def items(self) -> None:
        return None


def format_of(path: Path) -> str:
    if path.suffix.lower() not in FORMATS:
        return "jsonl"  # as a file of cases with any other name always was
    return FORMATS[path.suffix.lower()]


def records_in(text: str, path: Path) -> Iterable[Place]:
    """The items of a file that is a list, the lines or rows of one that has those, or else its one value."""
    readers = {"yaml": _yaml_records, "json": _json_records, "jsonl": _jsonl_records, "csv": _csv_records}
    return readers[format_of(path)](text, path)


def data_error(path: Path, line: int, problem: str) -> MutagateError:
    return MutagateError(Code.INVALID_SCENARIO, f"{path}:{line}: {problem}")


def column_name(heading: str) -> str:
    return heading.strip().casefold()


def csv_rows(text: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each with the line that it starts on. Empty rows are left out."""
    reader = csv.reader((line[0] for line in _LINE.finditer(text.removeprefix("\ufeff"))), strict=True)
    line = 1
    try:
        for row in reader:
            if any(cell.strip() for cell in row):
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise data_error(path, line, f'not valid CSV: {error}. Write a " inside quotes as "".') from None


def json_root(text: str, path: Path, line: int = 1) -> JsonPlace:
    start = int(text.startswith("\ufeff"))
    try:
        json.loads(text[start:], object_pairs_hook=lambda _: None)  # only checked, so nothing is kept
    except json.JSONDecodeError as error:
        raise data_error(path, line + error.lineno - 1, f"not valid JSON: {error.msg}. Correct it.") from None
    except (RecursionError, ValueError):
        raise data_error(path, line, "the JSON is nested too deeply, or has too long a number. Simplify it.") from None
    start = _after_separators(text, start)
    return JsonPlace(text, start, len(text.rstrip()), line + text.count("\n", 0, start))


def _yaml_records(text: str, path: Path) -> Iterable[Place]:
    return map(YamlPlace, yaml_nodes.parse_items(text, path))


def _json_records(text: str, path: Path) -> Iterable[Place]:
    root = json_root(text, path)
    return root.items() or [root]


def _jsonl_records(text: str, path: Path) -> Iterator[Place]:
    for number, line in enumerate(_LINE.finditer(text), 1):
        if content := line[0].removeprefix("\ufeff").strip():
            yield json_root(content, path, number)


def _csv_records(text: str, path: Path) -> Iterator[Place]:
    rows = csv_rows(text, path)
    first_line, headings = next(rows, (1, []))
    columns = list(map(column_name, headings))
    for column in filter(None, columns):
        if columns.count(column) > 1:
            raise data_error(path, first_line, f"two columns are named `{column}`. Rename one.")
    for line, row in rows:
        if any(row[len(columns) :]):
            problem = f"{len(row)} cells, where the heading has {len(columns)}. Put a cell that has a comma in quotes."
            raise data_error(path, line, problem)
        yield Cell({column: Cell(cell, line) for column, cell in zip(columns, row, strict=False)}, line)


def _after_separators(text: str, position: int) -> int:
    separators = _BETWEEN_JSON_VALUES.match(text, position)
    assert separators
    return separators.end()
