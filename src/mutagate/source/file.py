"""One source file, and the checkout that holds them all."""

import codecs
import hashlib
import os
import re
from bisect import bisect_right
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from mutagate.source.outline import Outline, Region, blank, outline
from mutagate.source.text import decode, short_hash, squeeze
from mutagate.system import files
from mutagate.system.errors import MutagateError

_WORD = re.compile(r"\w")


class Source:
    """A file's text, with LF line ends and no BOM. Lines count from 0 here. A scope is known by its name."""

    def __init__(self, file: str, text: str, *, has_bom: bool = False) -> None:
        self.file = file
        self.text = text
        self.has_bom = has_bom
        self._bodies: dict[str, str] = {}

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:16]

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]

    def line_of(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset) - 1

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column as people count them: from 1, in characters."""
        line = self.line_of(offset)
        return line + 1, offset - self.line_starts[line] + 1

    def location(self, offset: int) -> str:
        return "{}:{}:{}".format(self.file, *self.position(offset))

    @cached_property
    def outline(self) -> Outline:
        return outline(self.file, self.text)

    @cached_property
    def code(self) -> str:
        """The text with its comments blanked."""
        return blank(self.text, self.outline.comments)

    @cached_property
    def code_lines(self) -> list[int]:
        """The lines that have a word character outside comments."""
        return [index for index, line in enumerate(self.code.split("\n")) if _WORD.search(line)]

    @cached_property
    def scopes(self) -> dict[str, list[Region]]:
        """The definitions of each scope. The file itself is the scope with no name."""
        found = defaultdict(list)
        for region in (Region("", "type", 0, len(self.text), (0, len(self.text))), *self.outline.regions):
            found[region.name].append(region)
        return dict(found)

    def scope_at(self, offset: int) -> str:
        starts, names = self._stretches
        return names[bisect_right(starts, offset) - 1]

    @cached_property
    def scope_lines(self) -> dict[str, list[int]]:
        """Each scope's own lines of code. A line on which one scope ends and another starts is in both."""
        starts, names = self._stretches
        is_code = set(self.code_lines)
        found: dict[str, set[int]] = {name: set() for name in self.scopes}
        for start, end, name in zip(starts, [*starts[1:], len(self.text)], names, strict=True):
            parts = enumerate(self.code[start:end].split("\n"), self.line_of(start))
            found[name].update(line for line, part in parts if line in is_code and part.strip())
        return {name: sorted(lines) or [self.line_of(self.scopes[name][0].start)] for name, lines in found.items()}

    def body(self, scope: str) -> str:
        """A hash of the scope's body, without its name, signature and comments."""
        if scope not in self._bodies:
            bodies = (squeeze(self.code[slice(*region.body)]) for region in self.scopes[scope])
            self._bodies[scope] = short_hash("\n".join(bodies))
        return self._bodies[scope]

    @cached_property
    def scopes_by_body(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for scope in self.scopes:
            found[self.body(scope)].append(scope)
        return dict(found)

    @cached_property
    def _stretches(self) -> tuple[list[int], list[str]]:
        """The offsets at which the innermost scope changes, and its name from there on."""
        changes = [(0, "")]
        enclosing: list[Region] = []
        for region in (*self.outline.regions, None):
            while enclosing and (region is None or enclosing[-1].end <= region.start):
                end = enclosing.pop().end
                changes.append((end, enclosing[-1].name if enclosing else ""))
            if region:
                enclosing.append(region)
                changes.append((region.start, region.name))
        return [offset for offset, _ in changes], [name for _, name in changes]


class Checkout:
    """The source files under a root, each read once. Nothing outside the root is ever opened."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._sources: dict[str, Source | None] = {}

    def find(self, file: str) -> Source | None:
        if file not in self._sources:
            self._sources[file] = self._read(file)
        return self._sources[file]

    def __getitem__(self, file: str) -> Source:
        source = self.find(file)
        if source is None:
            raise MutagateError(f"{file}: no such file in the repository, so the result is old. Run the tool again.")
        return source

    def _read(self, file: str) -> Source | None:
        path = self.root / file
        if files.within(self.root, path) is None or not os.path.isfile(path):  # noqa: PTH113 (a name may be too long)
            return None
        data = files.read_bytes(path, files.MAX_SOURCE_BYTES)
        return Source(file, decode(data), has_bom=data.startswith(codecs.BOM_UTF8))
