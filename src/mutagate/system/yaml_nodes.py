"""YAML as people type it: every scalar is text, every node knows its place, and nothing is dropped silently."""

import difflib
import json
import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml

from mutagate.system.errors import MutagateError

MAX_DEPTH = 64
CONFLICT_MARKER = re.compile(r"^(?:<{7}|>{7}|\|{7}|={7})(?=\s|$)", re.MULTILINE)

T = TypeVar("T")
_LINE = re.compile("[^\r\n\x85\u2028\u2029]*(?:\r\n|[\r\n\x85\u2028\u2029])|[^\r\n\x85\u2028\u2029]+")
_JSON_SCALAR = re.compile(r"true|false|null|-?(?:0|[1-9]\d{0,30})(?:\.\d+)?(?:[eE][-+]?\d+)?")
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_QUOTE_IT = "If this is meant as text, put it in double quotes."


class Node(msgspec.Struct, gc=False):
    """A scalar, sequence or mapping. Places are 0-based (line, column)."""

    value: "str | list[Node] | dict[str, Node]"
    start: tuple[int, int]
    end: tuple[int, int]
    bare: bool = False  # a scalar without quotes, or a collection without brackets
    key_start: tuple[int, int] | None = None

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
        return json.loads(word) if self.bare and _JSON_SCALAR.fullmatch(word) else self.value


def split_lines(text: str) -> list[str]:
    """The lines as the YAML parser counts them, with their ends."""
    return _LINE.findall(text)


def quote(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def comments(text: str) -> list[str]:
    """The comments in a piece of valid YAML, in order."""
    if "#" not in text:
        return []
    text = text.removeprefix("\ufeff")
    between, done = [], 0
    for token in yaml.scan(text, Loader=yaml.CBaseLoader):
        if isinstance(token, yaml.ScalarToken):
            between.append(text[done : token.start_mark.index])
            if token.style in (">", "|"):
                between.append(split_lines(text[token.start_mark.index : token.end_mark.index])[0])
            done = token.end_mark.index
    return re.findall(r"#[^\r\n]*", "\n".join([*between, text[done:]]))


def parse(text: str, path: Path) -> Node:
    """The file's one mapping; an empty one if the file holds only comments."""
    text = text.removeprefix("\ufeff")
    if marker := CONFLICT_MARKER.search(text):
        line = text.count("\n", 0, marker.start()) + 1
        raise MutagateError(
            f"{path}:{line}: a git conflict marker. Resolve it; in an allowlist, `mutagate prune` does."
        )
    try:
        root = _compose(text, path)
    except yaml.MarkedYAMLError as error:
        marks = [mark.line + 1 for mark in (error.problem_mark, error.context_mark) if mark]
        since = f" {error.context} at line {marks[-1]}" if error.context else ""
        raise MutagateError(
            f"{path}:{marks[0]}: not valid YAML: {error.problem}{since}. "
            "Indent with spaces, and put text in double quotes."
        ) from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise MutagateError(f"{path}:{line}: a control character. Remove it, and save the file as UTF-8.") from None
    if root is None or root.value == "":
        return Node({}, (0, 0), (0, 0), bare=True)
    if not isinstance(root.value, dict):
        raise MutagateError(f"{path}:{root.line}: expected `key: value` lines at the top level.")
    return root


def _compose(text: str, path: Path) -> Node | None:
    root: Node | None = None
    open_nodes: list[Node] = []
    key: Node | None = None
    for event in yaml.parse(text, Loader=yaml.CBaseLoader):
        if isinstance(event, yaml.CollectionEndEvent):
            _close(open_nodes.pop(), event)
        elif isinstance(event, yaml.NodeEvent):
            node = _node(event, path)
            parent = open_nodes[-1].value if open_nodes else None
            if isinstance(parent, list):
                parent.append(node)
            elif isinstance(parent, dict) and key is None:
                if not isinstance(node.value, str):
                    raise MutagateError(f"{path}:{node.line}: brackets where a key belongs. {_QUOTE_IT}")
                if node.value in parent:
                    raise MutagateError(f"{path}:{node.line}: duplicate key `{node.value}`. Keep one of the two.")
                key = node
            elif isinstance(parent, dict) and key is not None:
                node.key_start, parent[str(key.value)], key = key.start, node, None
            elif root is None:
                root = node
            elif node.value != "":
                raise MutagateError(f"{path}:{node.line}: a second YAML document. Remove the `---` above it.")
            if not isinstance(node.value, str):
                open_nodes.append(node)
                if len(open_nodes) > MAX_DEPTH:
                    raise MutagateError(f"{path}:{node.line}: nested more than {MAX_DEPTH} levels deep. Flatten it.")
    return root


def _node(event: Any, path: Path) -> Node:
    start, end = (event.start_mark.line, event.start_mark.column), (event.end_mark.line, event.end_mark.column)
    if event.anchor or event.tag:
        raise MutagateError(
            f"{path}:{start[0] + 1}: YAML aliases (*), anchors (&) and tags (!) are refused. {_QUOTE_IT}"
        )
    if not isinstance(event, yaml.ScalarEvent):
        return Node({} if isinstance(event, yaml.MappingStartEvent) else [], start, end, not event.flow_style)
    if event.style in (">", "|") and not event.value.strip():
        raise MutagateError(
            f"{path}:{start[0] + 1}: a lone `{event.style}` starts a block of text in YAML. {_QUOTE_IT}"
        )
    return Node(event.value, start, end, not event.style)


def _close(node: Node, event: Any) -> None:
    # The parser ends a block where the next one starts, which would take in the comments between them.
    if node.bare and isinstance(node.value, list):
        node.end = node.value[-1].end
    elif node.bare and isinstance(node.value, dict):
        node.end = next(reversed(node.value.values())).end
    else:
        node.end = (event.end_mark.line, event.end_mark.column)


def convert(data: Any, shape: type[T], root: Node, path: Path) -> T:
    """`data`, taken from `root`, as `shape`; or an error with the line at fault."""
    try:
        return msgspec.convert(data, shape, strict=False)
    except msgspec.ValidationError as error:
        problem, _, where = str(error).partition(" - at `$")
    node, info, name = root, msgspec.inspect.type_info(shape), ""
    for key, index in re.findall(r"\.(\w+)|\[(\d+|\.\.\.)\]", where):
        info = _inner_type(info, key)
        if key and isinstance(node.value, dict):
            node, name = node.value.get(key, node), key
        elif index.isdigit() and isinstance(node.value, list):
            node = node.value[int(index)]
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem, re.DOTALL):
        valid = [field.encode_name for field in getattr(_without_none(info), "fields", ())]
        node = node.value.get(unknown[1], node) if isinstance(node.value, dict) else node
        problem = f"unknown key `{unknown[1]}`. {nearest(unknown[1], valid)}"
    elif missing := re.fullmatch(r"Object missing required field `(.*)`", problem):
        problem = f'`{missing[1]}` is missing or blank. Add it, as in {missing[1]}: "...".'
    elif choices := getattr(_without_none(info), "values", None):
        problem = f"`{name}` cannot be `{node.as_text()}`. Use one of: {', '.join(map(str, choices))}."
    elif problem.startswith("Expected `str"):
        problem = f"`{name}` takes text. {_QUOTE_IT}"
    elif problem.startswith("Expected `array"):
        problem = f"`{name}` takes a list here. Write it in brackets, as in [first, second]."
    elif problem.startswith("Expected `bool"):
        problem = f"`{name}` takes true or false. Write one of those."
    elif problem.startswith("Expected"):
        problem = f"`{name}`: {problem.replace('`object', '`mapping').replace('`str`', 'text')}. Correct the value."
    raise MutagateError(f"{path}:{node.line}: {problem}")


def nearest(word: str, valid: list[str]) -> str:
    close = difflib.get_close_matches(word.lower(), valid, n=1, cutoff=0)
    return f"Did you mean `{close[0]}`?" if close else "Remove it."


def _without_none(info: Any) -> Any:
    return info.types[0] if isinstance(info, msgspec.inspect.UnionType) else info


def _inner_type(info: Any, key: str) -> Any:
    info = _without_none(info)
    if key:
        return next((field.type for field in getattr(info, "fields", ()) if field.encode_name == key), None)
    return getattr(info, "item_type", None) or getattr(info, "value_type", None)
