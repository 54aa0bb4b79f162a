"""Survivors that one reason may serve: every `ConfigureAwait(false)`, or the strings of one word list."""

import re
from bisect import bisect_left
from functools import cache
from typing import NamedTuple

from mutagate.core.identity import IdentifiedMutant
from mutagate.source.text import short_hash

_STRING = r"""(?:"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|`[^`\n]*+`)"""
_LITERAL = re.compile(rf"[a-zA-Z$@]{{0,2}}{_STRING}|\b\d[\w.]*")
_PUNCTUATION = re.compile(rf"{_STRING}|[()\[\]{{}},]")
_WHOLE_VALUE = re.compile(r"(?:\w+[=:])?(?:#|true|false|True|False),?")
_NUMBER = re.compile(r"(?:\w+[=:])?\d[\w.]*,?")
_CALLEE = re.compile(r"(\w+)\s*$")

_AT_MOST_A_KEYWORD = re.compile(r"\s*(?:[\w\"' ]+[=:]\s*)?")


class _Slot(NamedTuple):
    """A place between brackets: after which bracket, and after how many commas."""

    bracket: int
    commas: int


class _Slots:
    """For each offset into a file's code, the innermost brackets around it."""

    def __init__(self, code: str) -> None:
        self._offsets = [-1]
        self._slots: list[_Slot | None] = [None]
        open_slots: list[_Slot] = []
        for mark in _PUNCTUATION.finditer(code):
            if mark[0] in ("(", "[", "{"):
                open_slots.append(_Slot(mark.start(), 0))
            elif mark[0] == "," and open_slots:
                open_slots[-1] = open_slots[-1]._replace(commas=open_slots[-1].commas + 1)
            elif mark[0] in (")", "]", "}"):
                del open_slots[-1:]
            else:
                continue
            self._offsets.append(mark.start())
            self._slots.append(open_slots[-1] if open_slots else None)

    def at(self, offset: int) -> tuple[_Slot | None, int]:
        """The slot, and the offset after the last bracket or comma."""
        index = bisect_left(self._offsets, offset) - 1
        return self._slots[index], self._offsets[index] + 1


class Grouper:
    """Gives each mutant a key that it shares with the others of its group."""

    def __init__(self) -> None:
        self._slots_of = cache(_Slots)

    def key(self, identified: IdentifiedMutant) -> str:
        if key := self.literal_key(identified):
            return key
        # Why any other change is harmless depends on the code around it, so only copies of a function share a reason.
        scope, line = identified.place
        text = scope.texts[line]
        place = (scope.source.body(scope.name), text, scope.twins[text].rank(line))
        return short_hash(repr((identified.mutant.status, *place, identified.edit)))

    def literal_key(self, identified: IdentifiedMutant) -> str | None:
        """Only for a literal that is a whole argument, or an item of a list."""
        edit = identified.edit
        original = _LITERAL.sub("#", edit.original)
        if _WHOLE_VALUE.fullmatch(original) and (context := self._context(identified)):
            change = (edit.mutator, original, _LITERAL.sub("#", edit.replacement))
            return short_hash(repr((identified.mutant.status, change, context)))
        return None

    def _context(self, identified: IdentifiedMutant) -> tuple[str, int] | None:
        """For a literal: the call and the argument that it is, or the one list that holds it."""
        source, offset = identified.source, identified.mutant.start
        slot, slot_start = self._slots_of(source.code).at(offset)
        if slot is None or not _AT_MOST_A_KEYWORD.fullmatch(source.code[slot_start:offset][-200:]):
            return None
        callee = _CALLEE.search(source.code[max(slot.bracket - 80, 0) : slot.bracket])
        if callee and source.code[slot.bracket] == "(":
            is_number = _NUMBER.fullmatch(identified.edit.original)  # `range(0)` here says nothing of one there
            return None if is_number else (callee[1], slot.commas)
        return source.file, slot.bracket
