"""YAML as people type it: every scalar is text, every node knows its place, and nothing is dropped silently."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import yaml

from mutagate.system.errors import Code, MutagateError

MAX_DEPTH = 64
CONFLICT_MARKER = re.compile(r"^(?:<{7}|>{7}|\|{7}|={7})(?=\s|$)", re.MULTILINE)

_LINE = re.compile("[^\r\n\x85\u2028\u2029]*(?:\r\n|[\r\n\x85\u2028\u2029])|[^\r\n\x85\u2028\u2029]+")
_JSON_SCALAR = re.compile(r"true|false|null|-?(?:0|[1-9]\d{0,30})(?:\.\d+)?(?:[eE][-+]?\d+)?")
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
QUOTE_IT = "If this is meant as text, put it in double quotes."


class Node(msgspec.Struct, gc=False):
    """A scalar, sequence or mapping. Places are 0-based (line, column)."""

    value: "str | list[Node] | dict[str, Node]"
    start: tuple[int, int]
    end: tuple[int, int]
    bare: bool = False  # a scalar without quotes, or a collection without brackets
    key_start: tuple[int, int] | None = None
    is_item: bool = False  # of a sequence

    @property
    def fields(self) -> dict[str, "Node"]:
        """The nodes of a mapping by their keys. Any other node has none."""
        if isinstance(self.value, dict):
            return self.value
        return {}

    @property
    def items(self) -> list["Node"]:
        """The nodes of a sequence. Any other node has none."""
        if isinstance(self.value, list):
            return self.value
        return []

    @property
    def line(self) -> int:
        return (self.key_start or self.start)[0] + 1

    def as_text(self) -> Any:
        """Plain data with text for scalars. A key with nothing after it is left out."""
        if isinstance(self.value, dict):
            return {key: node.as_text() for key, node in self.value.items() if node.value != "" or not node.bare}
        if isinstance(self.value, list):
            return [node.as_text() for node in self.value]
        return self.value

    def as_json(self) -> Any:
        """Plain data in which an unquoted scalar means what it would in JSON, so `no` and `010` stay text."""
        if isinstance(self.value, dict):
            return {key: node.as_json() for key, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.as_json() for node in self.value]
        word = self.value.lower() or "null"
        if self.bare and _JSON_SCALAR.fullmatch(word):
            return json.loads(word)
        return self.value


def split_lines(text: str) -> list[str]:
    """The lines as the YAML parser counts them, with their ends."""
    return _LINE.findall(text)


def quote(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(text, ensure_ascii=False))


def comments(text: str) -> list[str]:
    """The comments in a piece of valid YAML, in order."""
    if "#" not in text:
        return []
    text = text.removeprefix("\ufeff")
    between, done = [], 0
    for token in yaml.scan(text, Loader=yaml.CBaseLoader):
        if isinstance(token, yaml.ScalarToken):
            assert token.start_mark is not None and token.end_mark is not None  # the scanner marks every token
            start, end = token.start_mark.index, token.end_mark.index
            between.append(text[done:start])
            if token.style in (">", "|"):
                between.append(split_lines(text[start:end])[0])
            done = end
    return re.findall(r"#[^\r\n]*", "\n".join([*between, text[done:]]))


def parse(text: str, path: Path) -> Node:
    """The file's one mapping; an empty one if the file holds only comments."""
    documents = _finished_nodes(text, _TreeBuilder(path, splits_lists=False))
    root = next(documents, Node({}, (0, 0), (0, 0), bare=True))
    for second in documents:
        raise _syntax_error(path, second.line, "a second YAML document. Remove the `---` above it.")
    if not isinstance(root.value, dict):
        raise _syntax_error(path, root.line, "expected `key: value` lines at the top level.")
    return root


def parse_items(text: str, path: Path) -> Iterator[Node]:
    """The file's documents, or the items of those that are lists. Only one is in memory at a time."""
    return _finished_nodes(text, _TreeBuilder(path, splits_lists=True))


def _finished_nodes(text: str, builder: "_TreeBuilder") -> Iterator[Node]:
    text, path = text.removeprefix("\ufeff"), builder.path
    if marker := CONFLICT_MARKER.search(text):
        line = text.count("\n", 0, marker.start()) + 1
        message = f"{path}:{line}: a git conflict marker. Resolve the conflict; in an allowlist, `mutagate prune` does."
        raise MutagateError(Code.CONFLICT_MARKER, message)
    try:
        for event in iter(yaml.CBaseLoader(text).get_event, None):
            if type(event) is yaml.ScalarEvent:
                builder.add_scalar(event)
            else:
                builder.handle(event)
            if builder.finished:
                yield builder.finished.pop()
    except yaml.MarkedYAMLError as error:
        raise _parser_error(error, path) from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise _syntax_error(path, line, "a control character. Remove it, and save the file as UTF-8.") from None


class _TreeBuilder:
    """Builds nodes from the parser's events, and refuses what a YAML loader would drop without a word."""

    def __init__(self, path: Path, *, splits_lists: bool) -> None:
        self.finished: list[Node] = []  # a node at the top level, once its end has been read
        self.path = path
        self._splits_lists = splits_lists
        self._is_in_a_split_list = False
        self._open_nodes: list[Node] = []
        self._mapping: dict[str, Node] | None = None  # the innermost open node, if that is a mapping
        self._key: str | None = None  # that is waiting for its value
        self._key_start = (0, 0)

    def add_scalar(self, event: Any) -> None:
        """Nearly all events of a long allowlist come here."""
        start, value, style = event.start_mark, event.value, event.style
        if event.anchor or event.tag:
            raise self._refusal_of_aliases(event)
        if style and style in ">|" and not value.strip():
            raise _syntax_error(
                self.path, start.line + 1, f"a lone `{style}` starts a block of text in YAML. {QUOTE_IT}"
            )
        if self._mapping is None or self._key is not None:
            end = event.end_mark
            self._attach(Node(value, (start.line, start.column), (end.line, end.column), not style))
        elif value in self._mapping:
            raise _syntax_error(self.path, start.line + 1, f"duplicate key `{value}`. Keep one of the two.")
        else:
            self._key, self._key_start = value, (start.line, start.column)

    def handle(self, event: Any) -> None:
        is_at_the_top = not self._open_nodes
        if isinstance(event, yaml.CollectionEndEvent) and is_at_the_top:
            self._is_in_a_split_list = False
        elif isinstance(event, yaml.CollectionEndEvent):
            node = self._open_nodes.pop()
            _close(node, event)
            if not self._open_nodes:
                self.finished.append(node)
        elif isinstance(event, yaml.SequenceStartEvent) and is_at_the_top and self._may_split():
            self._is_in_a_split_list = True
        elif isinstance(event, yaml.NodeEvent):
            self._open(event)
        innermost = self._open_nodes[-1].value if self._open_nodes else None
        self._mapping = innermost if isinstance(innermost, dict) else None

    def _may_split(self) -> bool:
        return self._splits_lists and not self._is_in_a_split_list

    def _open(self, event: Any) -> None:
        if event.anchor or event.tag:
            raise self._refusal_of_aliases(event)
        start = (event.start_mark.line, event.start_mark.column)
        node = Node({} if isinstance(event, yaml.MappingStartEvent) else [], start, start, bare=not event.flow_style)
        if self._mapping is not None and self._key is None:
            raise _syntax_error(self.path, node.line, f"brackets where a key belongs. {QUOTE_IT}")
        self._attach(node)
        self._open_nodes.append(node)
        if len(self._open_nodes) > MAX_DEPTH:
            raise _syntax_error(self.path, node.line, f"nested more than {MAX_DEPTH} levels deep. Flatten it.")

    def _attach(self, node: Node) -> None:
        if self._mapping is not None and self._key is not None:
            node.key_start = self._key_start
            self._mapping[self._key] = node
            self._key = None
        elif self._open_nodes:
            node.is_item = True
            self._open_nodes[-1].items.append(node)
        else:
            node.is_item = self._is_in_a_split_list
            if isinstance(node.value, str) and node.value:
                self.finished.append(node)

    def _refusal_of_aliases(self, event: Any) -> MutagateError:
        problem = f"YAML aliases (*), anchors (&) and tags (!) are refused. {QUOTE_IT}"
        return _syntax_error(self.path, event.start_mark.line + 1, problem)


def _parser_error(error: yaml.MarkedYAMLError, path: Path) -> MutagateError:
    lines = [mark.line + 1 for mark in (error.problem_mark, error.context_mark) if mark]
    problem = f"not valid YAML: {error.problem}"
    if error.context:
        problem += f" {error.context} at line {lines[-1]}"
    return _syntax_error(path, lines[0], f"{problem}. Indent with spaces, and put text in double quotes.")


def _syntax_error(path: Path, line: int, problem: str) -> MutagateError:
    return MutagateError(Code.INVALID_SYNTAX, f"{path}:{line}: {problem}")


def _close(node: Node, event: Any) -> None:
    # The parser ends a block where the next one starts, which would take in the comments between them.
    if node.bare and isinstance(node.value, list):
        node.end = node.value[-1].end
    elif node.bare and isinstance(node.value, dict):
        node.end = next(reversed(node.value.values())).end
    else:
        node.end = (event.end_mark.line, event.end_mark.column)
