"""The ordinary ways in which a change weakens tests, as random edits of Python, Go and TypeScript."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from tree_sitter import Node

from mutagate.source.languages import language_of

_ASSERTION = re.compile(r"(self\.)?assert|expect\(|require\.|t\.(Error|Fatal|Fail)")
_TEST_CALL = re.compile(r"(test|it|describe)(?=[(.])")
_FUNCTIONS = "function_definition|function_declaration|arrow_function"
_TABLES = "list|tuple|array|literal_value|object|dictionary"
_LEAST_ROWS = 3


class Weakening(NamedTuple):
    kind: str
    file: str
    start: int
    end: int
    replacement: str

    def applied_to(self, text: str) -> str:
        return text[: self.start] + self.replacement + text[self.end :]


def random_weakenings(texts: Mapping[str, str], chance: random.Random) -> Iterator[Weakening]:
    """Each once. The kinds take turns, so that the many assertions do not crowd out the few helpers."""
    by_kind = defaultdict(list)
    for file, text in sorted(texts.items()):
        for weakening in _of_code(file, text, chance) if language_of(file) else _of_data(file, text):
            by_kind[weakening.kind].append(weakening)
    queues = [chance.sample(weakenings, len(weakenings)) for _, weakenings in sorted(by_kind.items())]
    chance.shuffle(queues)
    while any(queues):
        for queue in filter(None, queues):
            yield queue.pop()


def _of_data(file: str, text: str) -> Iterator[Weakening]:
    """The file ends early, before one of its top-level items."""
    for item in list(re.finditer(r"^[^\s#]", text, re.MULTILINE))[1:]:
        yield Weakening("data cut", file, item.start(), len(text), "")


def _of_code(file: str, text: str, chance: random.Random) -> Iterator[Weakening]:
    language = language_of(file)
    assert language
    root, suffix = language.parse(text), PurePosixPath(file).suffix

    def nodes(kinds: str) -> list[Node]:
        return sorted(language.nodes_of_kind(kinds, root), key=lambda node: node.byte_range)

    for statement in nodes("assert_statement|expression_statement"):
        code = text[statement.start_byte : statement.end_byte]
        if _ASSERTION.match(code):
            nothing = {".py": "pass", ".go": f"_ = func() {{ {code} }}"}.get(suffix, ";")  # Go refuses unused names
            yield Weakening("assertion removed", file, *statement.byte_range, nothing)
        elif suffix not in (".py", ".go") and (call := _TEST_CALL.match(code)):
            after_name = statement.start_byte + call.end()
            yield Weakening("test skipped", file, after_name, after_name, ".skip")
    for table in nodes(_TABLES):
        rows = [child for child in table.named_children if not child.is_extra]
        if len(rows) >= _LEAST_ROWS and rows[0].start_point.row != rows[-1].start_point.row:
            for _ in range(_LEAST_ROWS):
                first, kept = sorted(chance.sample(rows, 2), key=lambda row: row.start_byte)
                yield Weakening("cases removed", file, first.start_byte, kept.start_byte, "")
    for function in nodes(_FUNCTIONS):
        if weakening := _ending_early(file, text, function):
            yield weakening


def _ending_early(file: str, text: str, function: Node) -> Weakening | None:
    name, body = function.child_by_field_name("name"), function.child_by_field_name("body")
    if body is None or body.type not in ("block", "statement_block") or function.child_by_field_name("result"):
        return None
    is_test = name is not None and text[name.start_byte : name.end_byte].lower().startswith("test")
    kind = "test skipped" if is_test else "helper emptied"
    if file.endswith(".py"):
        statement = "__import__('pytest').skip()" if is_test else "return"
        return Weakening(kind, file, body.start_byte, body.start_byte, f"{statement}\n{' ' * body.start_point.column}")
    if file.endswith(".go"):
        statement = "t.Skip();" if is_test else "if true { return };"
    elif function.parent and function.parent.type == "arguments":
        kind, statement = "test emptied", "return;"
    else:
        statement = "return;"
    return Weakening(kind, file, body.start_byte + 1, body.start_byte + 1, statement)
