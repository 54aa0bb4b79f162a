"""Survivors that one reason may serve: every `ConfigureAwait(false)`, or the strings of one word list."""

import re
from bisect import bisect_left
from typing import NamedTuple

from mutagate.core.identity import IdentifiedMutant
from mutagate.source.file import Source
from mutagate.source.text import short_hash

_STRING = r"""(?:"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|`[^`\n]*+`)"""
_LITERAL = re.compile(rf"[a-zA-Z$@]{{0,2}}{_STRING}|\b\d[\w.]*")
_PUNCTUATION = re.compile(rf"{_STRING}|[()\[\]{{}},]")
_WHOLE_VALUE = re.compile(r"(?:\w+[=:])?(?:#|true|false|True|False),?")
_CALLEE = re.compile(r"(\w+)\s*$")


class _Slot(NamedTuple):
    """A place between brackets: after which bracket, and after how many commas."""

    bracket: int
    commas: int


class Grouper:
    def __init__(self) -> None:
        self._slots: dict[str, tuple[list[int], list[_Slot | None]]] = {}

    def key(self, found: IdentifiedMutant) -> str:
        (scope, line), edit = found.place, found.edit
        change = (edit.mutator, _LITERAL.sub("#", edit.original), _LITERAL.sub("#", edit.replacement))
        context = self._context(scope.source, found.mutant.start) if _WHOLE_VALUE.fullmatch(change[1]) else None
        return short_hash(repr((change, context) if context else (scope.texts[line], edit)))

    def _context(self, source: Source, offset: int) -> tuple[str, int] | None:
        """For a literal: the call and the argument that it is, or the one list that holds it."""
        if source.file not in self._slots:
            self._slots[source.file] = _slots(source.code)
        offsets, slots = self._slots[source.file]
        index = bisect_left(offsets, offset) - 1
        slot = slots[index]
        if slot is None or not re.fullmatch(
            r"\s*(?:[\w\"' ]+[=:]\s*)?", source.code[offsets[index] + 1 : offset][-200:]
        ):
            return None
        callee = _CALLEE.search(source.code[max(slot.bracket - 80, 0) : slot.bracket])
        if callee and source.code[slot.bracket] == "(":
            return callee[1], slot.commas
        return source.file, slot.bracket


def _slots(code: str) -> tuple[list[int], list[_Slot | None]]:
    offsets, slots = [-1], list[_Slot | None]([None])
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
        offsets.append(mark.start())
        slots.append(open_slots[-1] if open_slots else None)
    return offsets, slots
