"""Adding a case to a data file in that file's own format. No byte that it has is changed."""

import collections
import csv
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from mutagate.parity import json_checks
from mutagate.parity.cases import formats
from mutagate.parity.cases.corpus import Case, Corpus
from mutagate.parity.cases.formats import JsonPlace, Place, YamlPlace
from mutagate.parity.config import Scenario
from mutagate.system import files, yaml_nodes
from mutagate.system.errors import Code, MutagateError
from mutagate.system.hashing import value_digest

_FIELDS_THAT_NAME_A_CASE = ("name", "title", "description", "desc")
_PLAIN_KEY = re.compile(r"[A-Za-z_][\w-]*")


def case_fields(scenario: Scenario, value: Any, decision: Any) -> dict[str, Any] | None:
    """What a case for this input has in a data file. None if the scenario has no field for such a decision."""
    fields = _spread(value, scenario.input_fields)
    if scenario.expected is None and scenario.input:
        return fields
    expected = _spread(decision, scenario.expected or "decision")
    return fields | expected if fields and expected else None


def add_case(corpus: Corpus, value: Any, decision: Any) -> str:
    """Appends it to the corpus's last file, unless the corpus has it. Returns its place."""
    for case in corpus.cases:
        if json_checks.equal(case.input, value):
            return case.location
    file = corpus.cases[-1].file
    fields = case_fields(corpus.scenario, value, decision)
    if fields is None:
        raise _cannot_add(file, f"it has no field for the result {json_checks.shown(decision)}")
    path, text = corpus.root / file, corpus.text_of(file)
    old_cases = list(corpus.cases_in(text, file))
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    if edited := _with_case(text.removeprefix(mark), path, corpus.scenario, fields):
        new_text = mark + edited
    else:
        file, old_cases = _file_beside(corpus, file, fields), []
        new_text = _file_of_one_case(text, path, fields)
    added = _only_new_case(corpus, old_cases, list(corpus.cases_in(new_text, file)), value, decision)
    files.write_atomically(corpus.root / file, new_text.encode())
    corpus.cases.append(added)
    return added.location


def _only_new_case(corpus: Corpus, old: list[Case], new: list[Case], value: Any, decision: Any) -> Case:
    """The edited text is read again, so that no shape of file can lead to a wrong case."""
    *others, added = new
    if others != old or not json_checks.equal(added.input, value):
        raise _cannot_add(added.file, "the file's shape has no place for this input")
    if added.expected_json is not None and corpus.differences(added, decision):
        raise _cannot_add(added.file, "the file's format cannot hold this result")
    return added


def _with_case(text: str, path: Path, scenario: Scenario, fields: dict[str, Any]) -> str | None:
    """None if the file is one case, and not a list of them."""
    newline = "\r\n" if "\r\n" in text else "\n"
    kind = formats.format_of(path)
    if kind == "csv":
        return _ended(text, newline) + _csv_row(text, path, fields, newline)
    [last] = collections.deque(formats.records_in(text, path), maxlen=1)
    nested_lists = scenario.nested_lists
    if kind != "jsonl" and not _is_an_item(text, last):
        if not nested_lists:
            return None
        name, *nested_lists = nested_lists
        *_, last = (last.fields() or {})[name].items() or ()
    record = _record_like(last.value(), fields, nested_lists)
    if kind == "jsonl":
        return _ended(text, newline) + json.dumps(record, separators=(",", ":")) + newline
    if isinstance(last, JsonPlace):
        return _after_json_item(text, last.start, last.end, record, newline)
    assert isinstance(last, YamlPlace)
    return _after_yaml_item(text, last.node, record, newline)


def _is_an_item(text: str, record: Place) -> bool:
    """As opposed to the whole of the file."""
    if isinstance(record, JsonPlace):
        return bool(text[: record.start].strip())
    assert isinstance(record, YamlPlace)
    return record.node.is_item


def _record_like(template: dict[str, Any], fields: dict[str, Any], nested_lists: list[str]) -> dict[str, Any]:
    """Each field goes to the level at which the file's last case has it."""
    record = {}
    for key, old in template.items():
        if key in fields:
            record[key] = fields[key]
        elif key in _FIELDS_THAT_NAME_A_CASE and isinstance(old, str):
            record[key] = _name_of(fields)
    remaining = {key: value for key, value in fields.items() if key not in record}
    if not nested_lists:
        return record | remaining
    name, *deeper = nested_lists
    return record | {name: [_record_like((template.get(name) or [{}])[-1], remaining, deeper)]}


def _after_json_item(text: str, start: int, end: int, record: dict[str, Any], newline: str) -> str:
    before_on_its_line = text[text.rfind("\n", 0, start) + 1 : start]
    if before_on_its_line.strip():
        return f"{text[:end]}, {json.dumps(record)}{text[end:]}"
    inner_line = re.search(r"\n([ \t]*)", text[start:end])
    indent = inner_line[1].removeprefix(before_on_its_line) if inner_line else None
    lines = json.dumps(record, indent=indent).split("\n")
    return f"{text[:end]},{''.join(newline + before_on_its_line + line for line in lines)}{text[end:]}"


def _after_yaml_item(text: str, item: yaml_nodes.Node, record: dict[str, Any], newline: str) -> str:
    lines = yaml_nodes.split_lines(text)
    (start_line, start_column), (end_line, end_column) = item.start, item.end
    before_it = "".join(lines[max(start_line - 1, 0) : start_line]) + lines[start_line][:start_column]
    dash = re.search(r"^( *-)\s+\Z", before_it, re.MULTILINE)
    if not dash:  # a list in brackets
        end = len("".join(lines[:end_line])) + end_column
        return f"{text[:end]}, {_yaml_value(record)}{text[end:]}"
    following = end_line + (end_column > 0)  # a block of text ends at the start of the next line
    added = "".join(line + newline for line in _yaml_lines(record, f"{dash[1]} "))
    return _ended("".join(lines[:following]), newline) + added + "".join(lines[following:])


def _yaml_lines(record: dict[str, Any], first_prefix: str) -> Iterator[str]:
    indent = " " * len(first_prefix)
    for position, (key, value) in enumerate(record.items()):
        start = (indent if position else first_prefix) + (key if _PLAIN_KEY.fullmatch(key) else yaml_nodes.quote(key))
        if isinstance(value, list) and value and all(isinstance(item, dict) and item for item in value):
            yield f"{start}:"
            for item in value:
                yield from _yaml_lines(item, f"{indent}  - ")
        else:
            yield f"{start}: {_yaml_value(value)}"


def _yaml_value(value: Any) -> str:
    if isinstance(value, str):
        return yaml_nodes.quote(value)
    if isinstance(value, list):
        return f"[{', '.join(map(_yaml_value, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{yaml_nodes.quote(key)}: {_yaml_value(item)}" for key, item in value.items()) + "}"
    return re.sub(r"^(-?\d+)e", r"\1.0e", json.dumps(value))  # YAML 1.1 takes `1e+21` for text


def _csv_row(text: str, path: Path, fields: dict[str, Any], newline: str) -> str:
    _, headings = next(formats.csv_rows(text, path))
    by_column = {formats.column_name(name): value for name, value in fields.items()}
    cells = [by_column.get(formats.column_name(heading), "") for heading in headings]
    row = io.StringIO()
    csv.writer(row).writerow(cell if isinstance(cell, str) else json.dumps(cell) for cell in cells)
    return row.getvalue().removesuffix("\r\n") + newline


def _file_beside(corpus: Corpus, file: str, fields: dict[str, Any]) -> str:
    new_file = PurePosixPath(file).with_stem(_name_of(fields)).as_posix()
    if not corpus.names(new_file) or (corpus.root / new_file).exists():
        raise _cannot_add(file, f"it holds one case, and {new_file} exists or is not among the scenario's `cases`")
    return new_file


def _file_of_one_case(template: str, path: Path, fields: dict[str, Any]) -> str:
    [old] = formats.records_in(template, path)
    record = _record_like(old.value(), fields, [])
    if formats.format_of(path) == "json":
        return json.dumps(record, indent=2) + "\n"
    return "".join(f"{line}\n" for line in _yaml_lines(record, ""))


def _spread(value: Any, names: str | list[str]) -> dict[str, Any]:
    if isinstance(names, str):
        return {names: value}
    return {name: value[name] for name in names if isinstance(value, dict) and name in value}


def _name_of(fields: dict[str, Any]) -> str:
    return f"generated-{value_digest(fields)[:8]}"


def _ended(text: str, newline: str) -> str:
    return text if text.endswith(("\n", "\r")) else text + newline


def _cannot_add(file: str, cause: str) -> MutagateError:
    return MutagateError(Code.INVALID_SCENARIO, f"the case is not added to {file}, since {cause}. Add it by hand.")
