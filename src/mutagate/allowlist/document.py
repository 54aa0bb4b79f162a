"""An allowlist's text, cut into one block per entry so that an edit touches no other."""

import re
from bisect import bisect_right
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from mutagate.allowlist import reader
from mutagate.core.entry import Entry
from mutagate.core.identity import Anchor
from mutagate.system import yaml_nodes
from mutagate.system.errors import MutagateError
from mutagate.system.yaml_nodes import Node


class Block(Struct):
    lead: str  # the comments and blank lines above the entry
    text: str
    entry: Entry | None  # None once removed, when `text` holds only the comments that were in it


class Document:
    def __init__(self, text: str, path: Path) -> None:
        self._path = path
        self._original = text
        self._changed = False
        entries, root = reader.parse(text, path)
        self._bom = "\ufeff" if text.startswith("\ufeff") else ""
        self._newline = next(iter(re.findall(r"\r\n|\r|\n", text[:4096])), "\n")
        text = text.removeprefix("\ufeff")
        lines = yaml_nodes.split_lines(text if text.endswith(("\n", "\r")) or not text else text + self._newline)
        self._dash = "  - "
        assert isinstance(root.value, dict)
        listing = root.value.get("entries")
        if root.bare and listing and listing.bare and entries:
            self._cut(lines, listing, entries)
        else:
            self._lay_out(lines, root, entries)
        self._index = {id(block.entry): block for block in self.blocks}
        self._added: list[Block] = []

    @property
    def entries(self) -> list[Entry]:
        return [block.entry for block in (*self.blocks, *self._added) if block.entry]

    def add(self, entry: Entry) -> None:
        self._place(Block("", self._written(entry), entry))

    def adopt(self, block: Block, origin: "Document") -> None:
        """Takes over a block of another version of this file."""
        assert block.entry
        text = block.text if origin._dash == self._dash else self._comments(block.text) + self._written(block.entry)
        self._place(Block(block.lead, text, block.entry))

    def remove(self, entry: Entry) -> None:
        """`entry` is one of `entries`, itself and not a copy. Its comments stay."""
        block = self._index.pop(id(entry))
        block.text, block.entry, self._changed = self._comments(block.text), None, True

    def replace(self, old: Entry, new: Entry) -> None:
        if old == new:
            return
        block = self._index.pop(id(old))
        edited = Block(block.lead, self._edited(block.text, old, new), new)
        if old.sort_key()[:3] == new.sort_key()[:3]:
            block.text, block.entry, self._index[id(new)], self._changed = edited.text, new, block, True
        else:
            block.lead, block.text, block.entry = "", "", None
            self._place(edited)

    def keep_comments_of(self, other: "Document") -> None:
        own = set(self._comments(self.text(), "").splitlines())
        missing = [
            line for line in self._comments(other.text(), "").splitlines(keepends=True) if line.strip() not in own
        ]
        self._footer += "".join(missing)
        self._changed |= bool(missing)

    def text(self) -> str:
        if not self._changed:
            return self._original
        blocks = self._in_order()
        text = "".join([self._bom, self._header, *(block.lead + block.text for block in blocks), self._footer])
        try:
            intact = reader.parse(text, self._path)[0] == [block.entry for block in blocks if block.entry]
        except MutagateError:
            intact = False
        if not intact:
            raise MutagateError(
                f"{self._path}: its layout cannot be edited safely, so nothing was changed. "
                'Write each entry as `- file: "..."` with one key to a line.'
            )
        return text

    def _place(self, block: Block) -> None:
        self._added.append(block)
        self._index[id(block.entry)], self._changed = block, True

    def _in_order(self) -> list[Block]:
        """New entries go where they sort. The others stay where the user put them."""
        kept = [(index, block.entry.sort_key()) for index, block in enumerate(self.blocks) if block.entry]
        keys = [key for _, key in kept]
        placed: list[tuple[tuple[object, ...], Block]] = [
            ((index, 1), block) for index, block in enumerate(self.blocks)
        ]
        for block in self._added:
            key = block.entry.sort_key() if block.entry else ("",)
            following = bisect_right(keys, key)
            placed.append(((kept[following][0] if following < len(kept) else len(self.blocks), 0, key), block))
        return [block for _, block in sorted(placed, key=lambda item: item[0])]

    def _cut(self, lines: list[str], listing: Node, entries: list[Entry]) -> None:
        assert listing.key_start and isinstance(listing.value, list)
        done = listing.key_start[0] + 1
        self._header, self.blocks = "".join(lines[:done]), []
        self._dash = " " * (len(lines[listing.start[0]]) - len(lines[listing.start[0]].lstrip())) + "- "
        for node, entry in zip(listing.value, entries, strict=True):
            start = next(line for line in range(node.start[0], -1, -1) if lines[line].lstrip().startswith("-"))
            end = node.end[0] + (node.end[1] > 0)
            self.blocks.append(Block("".join(lines[done:start]), "".join(lines[start:end]), entry))
            done = end
        self._footer = "".join(lines[done:])

    def _lay_out(self, lines: list[str], root: Node, entries: list[Entry]) -> None:
        """A file with no entries yet, or with them in brackets, takes the usual form at its first edit."""
        assert isinstance(root.value, dict)
        listing, opening = root.value.get("entries"), f"entries:{self._newline}"
        version = "" if "version" in root.value and root.bare else f"version: {reader.VERSION}{self._newline}"
        if not root.bare:
            start, end = root.start[0], root.end[0] + 1
        elif listing and listing.key_start:
            start, end = listing.key_start[0], listing.end[0] + 1
        else:
            start = end = root.end[0] + 1 if root.value else len(lines)
        self._header = "".join([*lines[:start], self._comments("".join(lines[start:end]), ""), version, opening])
        self._footer = "".join(lines[end:])
        self.blocks = [Block("", self._written(entry), entry) for entry in entries]

    def _written(self, entry: Entry) -> str:
        fields = [f"{key}: {_value(value)}" for key, value in structs.asdict(entry).items() if value is not None]
        return self._dash + f"{self._newline}{' ' * len(self._dash)}".join(fields) + self._newline

    def _edited(self, text: str, old: Entry, new: Entry) -> str:
        """Rewrites only the values that differ, so that the comments beside the others stay."""
        [node] = reader.entry_nodes(yaml_nodes.parse(f"entries:\n{text}", self._path))
        assert isinstance(node.value, dict)
        changes = {key: value for key, value in structs.asdict(new).items() if value != getattr(old, key)}
        spots = [node.value[key] for key in changes if key in node.value]
        on_one_line = all(spot.start[0] == spot.end[0] and spot.start != spot.end for spot in spots)
        if not (node.bare and on_one_line) or None in changes.values():
            return self._comments(text) + self._written(new)
        lines = ["", *yaml_nodes.split_lines(text)]
        for key, value in changes.items():
            if spot := node.value.get(key):
                line = lines[spot.start[0]]
                lines[spot.start[0]] = line[: spot.start[1]] + _value(value) + line[spot.end[1] :]
            else:
                lines.append(f"{' ' * node.start[1]}{key}: {_value(value)}{self._newline}")
        return "".join(lines)

    def _comments(self, text: str, indent: str | None = None) -> str:
        """The comments in a piece of YAML, each on a line of its own."""
        indent = self._dash[:-2] if indent is None else indent
        return "".join(f"{indent}{comment}{self._newline}" for comment in yaml_nodes.comments(text))


def _value(value: str | int | Anchor) -> str:
    if isinstance(value, Anchor):
        return "{" + ", ".join(f"{key}: {_value(item)}" for key, item in msgspec.to_builtins(value).items()) + "}"
    return yaml_nodes.quote(value) if isinstance(value, str) else str(value).lower()
