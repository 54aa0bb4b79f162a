"""An allowlist's text, cut into one block per entry so that an edit touches no other."""

import contextlib
import re
from bisect import bisect_right
from collections import defaultdict
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from mutagate.allowlist import reader
from mutagate.core.entry import Entry
from mutagate.core.identity import Anchor
from mutagate.system import files, yaml_nodes
from mutagate.system.errors import Code, MutagateError
from mutagate.system.yaml_nodes import Node

_BOM = "\ufeff"


class Block(Struct):
    """The lines of one entry."""

    lead: str  # the comments and blank lines above the entry
    text: str
    entry: Entry | None  # None once removed, when `text` holds only the comments that were in it


class Document:
    """An allowlist that is being edited."""

    def __init__(self, text: str, path: Path) -> None:
        self._path = path
        self._original = text
        self._changed = False
        entries, root = reader.parse(text, path)
        self._bom = _BOM if text.startswith(_BOM) else ""
        self._newline = _first_line_end(text)
        self._dash = "  - "
        text = text.removeprefix(_BOM)
        if text and not text.endswith(("\n", "\r")):
            text += self._newline
        lines = yaml_nodes.split_lines(text)
        listing = root.fields.get("entries")
        if root.bare and listing and listing.bare and entries:
            self._cut_into_blocks(lines, listing, entries)
        else:
            self._lay_out_anew(lines, root, entries)
        self._added: list[Block] = []
        self._blocks_by_entry: dict[Entry | None, list[Block]] = defaultdict(list)
        for block in self.blocks:
            self._blocks_by_entry[block.entry].append(block)

    @property
    def entries(self) -> list[Entry]:
        return _entries_of([*self.blocks, *self._added])

    def add(self, entry: Entry) -> None:
        self._add_block(Block("", self._written(entry), entry))

    def adopt(self, block: Block, origin: "Document") -> None:
        """Takes over a block of another version of this file."""
        assert block.entry
        text = block.text
        if origin._dash != self._dash:
            text = self._indented_comments(block.text) + self._written(block.entry)
        self._add_block(Block(block.lead, text, block.entry))

    def remove(self, entry: Entry) -> None:
        """Of several equal entries, the last is removed. Its comments stay."""
        block = self._blocks_by_entry[entry].pop()
        block.text = self._indented_comments(block.text)
        block.entry = None
        self._changed = True

    def replace(self, old: Entry, new: Entry) -> None:
        """Of several equal entries, the first is replaced."""
        if old == new:
            return
        block = self._blocks_by_entry[old].pop(0)
        edited = self._edited(block.text, old, new)
        sorts_the_same = old.sort_key()[:3] == new.sort_key()[:3]
        if sorts_the_same:
            block.text = edited
            block.entry = new
            self._blocks_by_entry[new].insert(0, block)
            self._changed = True
        else:
            self._add_block(Block(block.lead, edited, new))
            block.lead = block.text = ""
            block.entry = None

    def keep_comments_of(self, other: "Document") -> None:
        own = set(yaml_nodes.comments(self.text()))
        for comment in yaml_nodes.comments(other.text()):
            if comment not in own:
                self._footer += comment + self._newline
                self._changed = True

    def text(self) -> str:
        if not self._changed:
            return self._original
        blocks = self._blocks_in_order()
        body = "".join(block.lead + block.text for block in blocks)
        text = self._bom + self._header + body + self._footer
        if len(text.encode()) > files.MAX_YAML_BYTES:
            raise MutagateError(
                Code.FILE_TOO_LARGE,
                f"{self._path} would be larger than the limit of {files.MAX_YAML_BYTES // files.MIB} MiB, so nothing "
                "was changed. Leave noise out with `ignore`, or make a folder of that name for one file per source.",
            )
        with contextlib.suppress(MutagateError):
            if reader.parse(text, self._path)[0] == _entries_of(blocks):
                return text
        raise MutagateError(
            Code.UNSAFE_EDIT,
            f"{self._path}: its layout cannot be edited safely, so nothing was changed. "
            'Write each entry as `- file: "..."` with one key to a line.',
        )

    def _add_block(self, block: Block) -> None:
        self._added.append(block)
        self._blocks_by_entry[block.entry].insert(0, block)
        self._changed = True

    def _blocks_in_order(self) -> list[Block]:
        """New entries go where they sort. The others stay where the user put them."""
        kept_indexes = []
        for index, block in enumerate(self.blocks):
            if block.entry:
                kept_indexes.append(index)
        kept_keys = [_sort_key(self.blocks[index]) for index in kept_indexes]
        kept_indexes.append(len(self.blocks))
        added_before: dict[int, list[Block]] = defaultdict(list)
        for block in sorted(self._added, key=_sort_key):
            added_before[kept_indexes[bisect_right(kept_keys, _sort_key(block))]].append(block)
        ordered = []
        for index, block in enumerate(self.blocks):
            ordered += [*added_before[index], block]
        return ordered + added_before[len(self.blocks)]

    def _cut_into_blocks(self, lines: list[str], listing: Node, entries: list[Entry]) -> None:
        done = listing.line
        self._header = "".join(lines[:done])
        self.blocks = []
        first_line = lines[listing.start[0]]
        self._dash = " " * (len(first_line) - len(first_line.lstrip())) + "- "
        for node, entry in zip(listing.items, entries, strict=True):
            start = node.start[0]
            while not lines[start].lstrip().startswith("-"):
                start -= 1
            end, end_column = node.end
            if end_column > 0:
                end += 1
            self.blocks.append(Block("".join(lines[done:start]), "".join(lines[start:end]), entry))
            done = end
        self._footer = "".join(lines[done:])

    def _lay_out_anew(self, lines: list[str], root: Node, entries: list[Entry]) -> None:
        """A file with no entries yet, or with them in brackets, takes the usual form at its first edit."""
        listing = root.fields.get("entries")
        if not root.bare:
            start, end = root.start[0], root.end[0] + 1
        elif listing:
            start, end = listing.line - 1, listing.end[0] + 1
        elif root.fields:
            start = end = root.end[0] + 1
        else:
            start = end = len(lines)
        self._header = "".join(lines[:start]) + self._comments("".join(lines[start:end]), indent="")
        if "version" not in root.fields or not root.bare:
            self._header += f"version: {reader.VERSION}{self._newline}"
        self._header += f"entries:{self._newline}"
        self._footer = "".join(lines[end:])
        self.blocks = [Block("", self._written(entry), entry) for entry in entries]

    def _written(self, entry: Entry) -> str:
        fields = [f"{key}: {_as_yaml(value)}" for key, value in structs.asdict(entry).items() if value is not None]
        return self._dash + f"{self._newline}{' ' * len(self._dash)}".join(fields) + self._newline

    def _edited(self, text: str, old: Entry, new: Entry) -> str:
        """Rewrites only the values that differ, so that the comments beside the others stay."""
        [node] = reader.entry_nodes(yaml_nodes.parse(f"entries:\n{text}", self._path))
        lines = ["", *yaml_nodes.split_lines(text)]  # numbered as in the parsed text, which has one line more
        for key, value in structs.asdict(new).items():
            if value == getattr(old, key):
                continue
            field = node.fields.get(key)
            if value is None or not node.bare or (field and not _is_on_one_line(field)):
                return self._indented_comments(text) + self._written(new)
            if field:
                line = lines[field.start[0]]
                lines[field.start[0]] = line[: field.start[1]] + _as_yaml(value) + line[field.end[1] :]
            else:
                lines.append(f"{' ' * node.start[1]}{key}: {_as_yaml(value)}{self._newline}")
        return "".join(lines)

    def _indented_comments(self, text: str) -> str:
        return self._comments(text, indent=self._dash.removesuffix("- "))

    def _comments(self, text: str, indent: str) -> str:
        """The comments in a piece of YAML, each on a line of its own."""
        return "".join(f"{indent}{comment}{self._newline}" for comment in yaml_nodes.comments(text))


def _entries_of(blocks: list[Block]) -> list[Entry]:
    return [block.entry for block in blocks if block.entry]


def _sort_key(block: Block) -> tuple[str | int, ...]:
    if block.entry is None:
        return ("",)
    return block.entry.sort_key()


def _first_line_end(text: str) -> str:
    if line_end := re.search(r"\r\n|\r|\n", text):
        return line_end[0]
    return "\n"


def _is_on_one_line(node: Node) -> bool:
    return node.start[0] == node.end[0] and node.start != node.end


def _as_yaml(value: object) -> str:
    if isinstance(value, Anchor):
        return _as_yaml(msgspec.to_builtins(value))
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_as_yaml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, str):
        return yaml_nodes.quote(value)
    return str(value).lower()
