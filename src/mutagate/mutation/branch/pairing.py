"""Finding each statement of a branch at the merge base, though it may have been moved, renamed or reformatted."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher
from typing import NamedTuple

from mutagate.source.file import Source
from mutagate.source.statement_spans import StatementSpan, statement_spans
from mutagate.source.tokens import Token

RENAMED = "§"  # in the place of a name that only one side has

_NAME = re.compile(r"[^\W\d]\w*")
_BINDS = ("=", ":=", ":", "in", "of", "=>")


class Located(NamedTuple):
    """A statement of one version of a file."""

    source: Source
    span: StatementSpan
    renamed: frozenset[str]  # the names in it that the other version spells differently

    @property
    def tokens(self) -> list[Token]:
        return self.source.token_index.tokens[self.span.tokens.start : self.span.tokens.stop]

    @property
    def key(self) -> tuple[object, ...]:
        """Equal for two statements that are the same but for layout and renaming."""
        return tuple(
            (RENAMED if t.text in self.renamed else t.text, t.groups_opened, t.groups_closed) for t in self.tokens
        )


class StatementPairs:
    """The statements of the changed files, old and new. A new one with no partner was written by the branch."""

    def __init__(self, old: Mapping[str, Source], new: Mapping[str, Source]) -> None:
        """A file that was renamed has its new name as its key in both."""
        old_names, new_names = _Names(old), _Names(new)
        self._partners: dict[tuple[str, int], Located] = {}
        self.statements = {file: new_names.located(file, old_names) for file in new}
        old_left: list[Located] = []
        for file in old:
            old_left += self._pair_within_functions(old_names.located(file, new_names), self.statements.get(file, []))
        self._pair_moved(old_left)

    def partner_of(self, statement: Located) -> Located | None:
        return self._partners.get(_place(statement))

    def new_statements(self) -> list[Located]:
        return [item for items in self.statements.values() for item in items if not self.partner_of(item)]

    def _pair_within_functions(self, old: list[Located], new: list[Located]) -> list[Located]:
        """Returns the old statements that are left."""
        old_by_scope, new_by_scope = _by_scope(old), _by_scope(new)
        left = []
        for scope, before in old_by_scope.items():
            left += self._pair_in_order(before, new_by_scope.get(scope, []))
        return left

    def _pair_moved(self, old: list[Located]) -> None:
        """Runs of statements come first, so that a common one such as `return nil` stays with its neighbours."""
        left: dict[object, list[Located]] = defaultdict(list)
        for statement in self._pair_in_order(old, self.new_statements()):
            left[statement.key].append(statement)
        for statement in self.new_statements():
            if left[statement.key]:
                self._partners[_place(statement)] = left[statement.key].pop(0)

    def _pair_in_order(self, old: list[Located], new: list[Located]) -> list[Located]:
        old_keys, new_keys = [item.key for item in old], [item.key for item in new]
        blocks = [(0, 0, len(old))]
        if old_keys != new_keys:
            blocks = list(SequenceMatcher(None, old_keys, new_keys, autojunk=False).get_matching_blocks())
        paired = set()
        for old_start, new_start, size in blocks:
            for offset in range(size):
                self._partners[_place(new[new_start + offset])] = old[old_start + offset]
                paired.add(old_start + offset)
        return [statement for index, statement in enumerate(old) if index not in paired]


class _Names:
    """The names that one version of the changed files uses, and those that it binds, by file and scope."""

    def __init__(self, sources: Mapping[str, Source]) -> None:
        self._sources = sources
        self._spans = {file: statement_spans(source) for file, source in sources.items()}
        self.used: dict[object, set[str]] = defaultdict(set)  # None stands for all of the files
        self.bound: dict[object, set[str]] = defaultdict(set)
        for file, source in sources.items():
            for span in self._spans[file]:
                tokens = source.token_index.tokens[span.tokens.start : span.tokens.stop]
                is_signature = bool(span.scope) and (file, span.scope) not in self.used
                bound = {*_bound_names(tokens, is_signature=is_signature), *_NAME.findall(span.scope)}
                for key in (None, (file, span.scope)):
                    self.used[key].update(token.text for token in tokens)
                    self.bound[key].update(bound)

    def located(self, file: str, other: "_Names") -> list[Located]:
        """A name that is bound here and unknown there was renamed. A call of another library function was not."""
        everywhere = self.bound[None] - other.used[None]
        renamed = {}
        for scope in {span.scope for span in self._spans[file]}:
            key = (file, scope)
            local = self.bound[key] - other.used[key] if key in other.used else set()
            renamed[scope] = frozenset(everywhere | local)
        return [Located(self._sources[file], span, renamed[span.scope]) for span in self._spans[file]]


def _bound_names(tokens: list[Token], *, is_signature: bool) -> Iterable[str]:
    """Those of a signature, and the targets of an assignment or a loop, but not the names of keyword arguments."""
    texts = [token.text for token in tokens]
    if is_signature:
        for before, text, after in zip(["(", *texts], texts, [*texts[1:], ""], strict=False):
            if _NAME.fullmatch(text) and (before in ("(", ",") or (after in (",", ")") and before not in ("=", ":"))):
                yield text
        return
    head = list(itertools.takewhile(lambda text: text not in (*_BINDS, "(", "["), texts))
    is_binding = (
        texts[len(head) :][:1]
        and texts[len(head)] in _BINDS
        and (texts[len(head)] in ("=", ":=") or head[:1] == ["for"])
    )
    for text, after in zip(head, [*head[1:], ","], strict=False):
        if is_binding and after == "," and _NAME.fullmatch(text):
            yield text


def _by_scope(statements: list[Located]) -> dict[str, list[Located]]:
    by_scope = defaultdict(list)
    for statement in statements:
        by_scope[statement.span.scope].append(statement)
    return by_scope


def _place(statement: Located) -> tuple[str, int]:
    return statement.source.file, statement.span.start
