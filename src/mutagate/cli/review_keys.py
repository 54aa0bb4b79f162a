"""The key loop of `review`: one key for each decision."""

import os
import shlex
from pathlib import Path

from msgspec import structs

from mutagate.actions.review import ReviewItem, suggested_reasons, suggested_rule
from mutagate.actions.review_session import ReviewOutcome, ReviewSession
from mutagate.actions.suggest import can_search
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
        self._all_ports = False
        self._message = ""

    def run(self) -> None:
        while group := self._session.next_group():
            view = ReviewView(
                group,
                self._position(group[0]),
                self._whole_group,
                self._session.undecided_siblings(group if self._whole_group else group[:1]),
                self._all_ports,
                suggested_reasons(group[0], self._session.last_reason),
                suggested_rule(group),
                self._message,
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
        decided = self._session.outcomes().keys() & self._session.items
        position = f"{len(decided) + 1} of {len(self._session.items)}"
        if self._session.was_marked_earlier(item):
            position += ", marked as needing a test"
        return position

    def _press(self, key: str, view: ReviewView) -> None:
        item = view.item
        own = view.group if self._whole_group else [item]
        chosen = own + view.siblings if self._all_ports else own
        if key in ("e", "d"):
            self._approve(chosen, view.reasons, as_debt=key == "d")
        elif key == "w" and can_search(item.approver.port):
            self._write_tests(own)
        elif key == "i" and view.rule:
            self._add_rule(item, view.rule)
        elif key == "c" and item.earlier:
            self._report([item], self._session.carry_over(item, item.earlier))
        elif key in _SET_ASIDE:
            self._report(chosen, self._session.set_aside(chosen, _SET_ASIDE[key]))
        elif key == "g" and len(view.group) > 1:
            self._whole_group = not self._whole_group
        elif key == "p" and view.siblings:
            self._all_ports = not self._all_ports
        elif key == "u":
            self._undo()
        elif key == "o":
            _open_in_editor(item.approver.port.root / item.record.file, item.record.line)

    def _approve(self, items: list[ReviewItem], suggestions: list[str], *, as_debt: bool) -> None:
        reason = self._ask_reason(suggestions)
        if not reason:
            return
        with self._terminal.progress(items[0].approver.port.name) as progress:
            remark = "" if as_debt else self._session.challenge(items, reason, progress)
        self._report(items, self._session.approve(items, reason, as_debt=as_debt))
        self._message = f"{self._message} {remark}".strip()

    def _write_tests(self, items: list[ReviewItem]) -> None:
        with self._terminal.progress(items[0].approver.port.name) as progress:
            files = self._session.write_tests(items, progress)
        self._whole_group = self._all_ports = False
        self._message = "No test was found, which is not a proof that there is none."
        if files:
            self._message = f"Wrote {', '.join(files)}. It pins what the code does today, so check that this is right."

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
        self._whole_group = self._all_ports = False
        self._message = f"{pluralize(len(items), 'mutant')} {outcome}."

    def _undo(self) -> None:
        if self._session.undo():
            self._whole_group = self._all_ports = False
            self._message = "Undone."
        else:
            self._message = "Nothing to undo."


def _open_in_editor(path: Path, line: int) -> None:
    editor = shlex.split(os.environ.get("EDITOR") or os.environ.get("VISUAL") or "vi")
    if Path(editor[0]).name in ("code", "codium", "cursor"):
        run_attached([*editor, "--goto", f"{path}:{line}"])
    else:
        run_attached([*editor, f"+{line}", str(path)])
