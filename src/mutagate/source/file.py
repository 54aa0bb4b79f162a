"""One source file."""

import hashlib
import re
from bisect import bisect_right
from collections import defaultdict
from functools import cached_property

from mutagate.source.outline import Outline, Region, Span, blank, outline
from mutagate.source.parts import REST, split_into_parts
from mutagate.source.text import short_hash, squeeze
from mutagate.source.token_index import TokenIndex
from mutagate.source.tokens import tokenize

_WORD = re.compile(r"\w")
_STRING_OF_LINES = re.compile(r'''`|"""|@\$?"|\br#*"''')  # how one may start


class Source:
    """A file's text, with LF line ends and no BOM. Lines count from 0 here. A scope is known by its name."""

    def __init__(self, file: str, text: str, *, has_bom: bool = False) -> None:
        self.file = file
        self.text = text
        self.has_bom = has_bom
        self._bodies: dict[str, str] = {}
        self._has_string_of_lines: dict[str, bool] = {}

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:16]

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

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
        whole_file = Region("", "type", 0, len(self.text), (0, len(self.text)))
        scopes: dict[str, list[Region]] = {}
        for region in (whole_file, *self.outline.regions):
            scopes.setdefault(region.name, []).append(region)
        return scopes

    @cached_property
    def parts(self) -> dict[str, list[Span]]:
        return split_into_parts(self.file, self.text)

    def part_at(self, offset: int) -> str:
        starts, names = self._part_starts
        return names[bisect_right(starts, offset) - 1]

    @cached_property
    def _part_starts(self) -> tuple[list[int], list[str]]:
        """Where each span of a part starts, and the part's name. Two lists, for bisect."""
        names_by_start = {0: REST}
        for name, spans in self.parts.items():
            for start, end in spans:
                if start < end:
                    names_by_start[start] = name
        starts = sorted(names_by_start)
        return starts, [names_by_start[start] for start in starts]

    def scope_at(self, offset: int) -> str:
        starts, names = self._scope_changes
        return names[bisect_right(starts, offset) - 1]

    @cached_property
    def scope_lines(self) -> dict[str, list[int]]:
        """Each scope's own lines of code. A line on which one scope ends and another starts is in both."""
        starts, names = self._scope_changes
        ends = [*starts[1:], len(self.text)]
        code_lines = set(self.code_lines)
        own_lines: dict[str, set[int]] = defaultdict(set)
        for start, end, name in zip(starts, ends, names, strict=True):
            for line, text in enumerate(self.code[start:end].split("\n"), self.line_of(start)):
                if line in code_lines and text.strip():
                    own_lines[name].add(line)
        scope_lines = {}
        for name, regions in self.scopes.items():
            scope_lines[name] = sorted(own_lines[name]) or [self.line_of(regions[0].start)]
        return scope_lines

    def body(self, scope: str) -> str:
        """A hash of the scope's body, without its name, signature and comments."""
        if scope not in self._bodies:
            bodies = (squeeze(self.code[slice(*region.body)]) for region in self.scopes[scope])
            self._bodies[scope] = short_hash("\n".join(bodies))
        return self._bodies[scope]

    def has_meaningful_spacing(self, scope: str) -> bool:
        """Whether the scope could change its meaning and keep its `body`: by indentation, or in a string of lines."""
        if self.file.lower().endswith(".py"):
            return True
        if scope not in self._has_string_of_lines:  # each entry of a function asks
            strings = (_STRING_OF_LINES.search(self.code, *region.body) for region in self.scopes[scope])
            self._has_string_of_lines[scope] = any(strings)
        return self._has_string_of_lines[scope]

    @cached_property
    def scopes_by_body(self) -> dict[str, list[str]]:
        by_body: dict[str, list[str]] = {}
        for scope in self.scopes:
            by_body.setdefault(self.body(scope), []).append(scope)
        return by_body

    @cached_property
    def token_index(self) -> TokenIndex:
        return TokenIndex(tokenize(self.file, self.text), self.scopes, self.scope_at)

    @cached_property
    def _scope_changes(self) -> tuple[list[int], list[str]]:
        """The offsets at which the innermost scope changes, and its name from there on. Two lists, for bisect."""
        starts = [0]
        names = [""]
        enclosing = [self.scopes[""][0]]

        def leave_regions_ending_by(offset: int) -> None:
            while len(enclosing) > 1 and enclosing[-1].end <= offset:
                starts.append(enclosing.pop().end)
                names.append(enclosing[-1].name)

        for region in self.outline.regions:
            leave_regions_ending_by(region.start)
            enclosing.append(region)
            starts.append(region.start)
            names.append(region.name)
        leave_regions_ending_by(len(self.text))
        return starts, names
