"""The key loop of `review`: one key for each decision."""

import os
import shlex
from pathlib import Path

from msgspec import structs

from mutagate.actions.review import ReviewItem, ReviewOutcome, ReviewSession, suggested_reasons, suggested_rule
from mutagate.cli.review_screen import ReviewView, review_screen
from mutagate.cli.terminal import Terminal
from mutagate.core.rules import IgnoreRule
from mutagate.system.errors import MutagateError, explain
from mutagate.system.process.runner import run_attached
from mutagate.system.text import pluralize

_SET_ASIDE = {"t": ReviewOutcome.NEEDS_TEST, "s": ReviewOutcome.SKIPPED}


class KeyLoop:
    """Shows the next item of a review, and acts on the key that is pressed."""

    def __init__(self, session: ReviewSession, terminal: Terminal) -> None:
        self._session = session
        self._terminal = terminal
        self._whole_group = False
        self._message = ""

    def run(self) -> None:
        while group := self._session.next_group():
            reasons = suggested_reasons(group[0], self._session.last_reason)
            view = ReviewView(
                group, self._position(group[0]), self._whole_group, reasons, suggested_rule(group), self._message
            )
            self._terminal.screen(review_screen(view, *self._terminal.size))
            self._message = ""
            key = self._terminal.read_key()
            if key == "q":
                return
            try:
                self._press(key, view)
            except (MutagateError, OSError) as error:
                self._message = f"Not saved: {explain(error)}"

    def _position(self, item: ReviewItem) -> str:
        position = f"{len(self._session.outcomes()) + 1} of {len(self._session.items)}"
        if self._session.was_marked_earlier(item):
            position += ", marked as needing a test"
        return position

    def _press(self, key: str, view: ReviewView) -> None:
        item = view.item
        chosen = view.group if self._whole_group else [item]
        if key in ("e", "d"):
            if reason := self._ask_reason(view.reasons):
                self._report(chosen, self._session.approve(chosen, reason, as_debt=key == "d"))
        elif key == "i" and view.rule:
            self._add_rule(item, view.rule)
        elif key == "c" and item.earlier:
            self._report([item], self._session.carry_over(item, item.earlier))
        elif key in _SET_ASIDE:
            self._report(chosen, self._session.set_aside(chosen, _SET_ASIDE[key]))
        elif key == "g" and len(view.group) > 1:
            self._whole_group = not self._whole_group
        elif key == "u":
            self._undo()
        elif key == "o":
            _open_in_editor(item.approver.port.root / item.record.file, item.record.line)

    def _ask_reason(self, suggestions: list[str]) -> str:
        prompt = "Reason, a number from above" if suggestions else "Reason"
        answer = self._terminal.ask(f"{prompt}, or nothing to go back: ")
        for number, reason in enumerate(suggestions, 1):
            if answer == str(number):
                return reason
        return answer

    def _add_rule(self, item: ReviewItem, rule: IgnoreRule) -> None:
        if reason := self._terminal.ask("Why these mutants do not matter, or nothing to go back: "):
            items = self._session.add_rule(item.approver, structs.replace(rule, reason=reason))
            self._report(items, ReviewOutcome.IGNORED)

    def _report(self, items: list[ReviewItem], outcome: ReviewOutcome) -> None:
        self._whole_group = False
        self._message = f"{pluralize(len(items), 'mutant')} {outcome}."

    def _undo(self) -> None:
        if self._session.undo():
            self._whole_group = False
            self._message = "Undone."
        else:
            self._message = "Nothing to undo."


def _open_in_editor(path: Path, line: int) -> None:
    editor = shlex.split(os.environ.get("EDITOR") or os.environ.get("VISUAL") or "vi")
    if Path(editor[0]).name in ("code", "codium", "cursor"):
        run_attached([*editor, "--goto", f"{path}:{line}"])
    else:
        run_attached([*editor, f"+{line}", str(path)])
