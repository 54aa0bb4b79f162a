"""`review`: one survivor at a time, one key for each decision, and each decision saved at once."""

import os
import shlex
from argparse import Namespace
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from mutagate.actions.approvals import Approval, Approver
from mutagate.actions.load import load_ports
from mutagate.allowlist.editing import Edited, undo
from mutagate.allowlist.reader import read_allowlist
from mutagate.cli.review_screen import Item, screen
from mutagate.cli.terminal import Terminal
from mutagate.core.grouping import Grouper
from mutagate.core.identity import IdentifiedMutant
from mutagate.core.mutant import Kind
from mutagate.mutation.messages import pluralize
from mutagate.project.workspace import Workspace
from mutagate.record.store import RunStore, read_record
from mutagate.render.allowlist_diff import allowlist_changes
from mutagate.source.text import squeeze
from mutagate.system import files
from mutagate.system.errors import MutagateError, explain
from mutagate.system.process import runner

_MOST_REASONS = 5


def review(args: Namespace, terminal: Terminal) -> int:
    workspace = Workspace.find(args.output_dir)
    ports = load_ports(workspace, args.gates)
    if args.since is not None:
        terminal.write(allowlist_changes(ports, workspace.git.merge_base(args.since)))
        return 0
    if args.format or not terminal.is_interactive:
        raise MutagateError(
            "review needs a terminal, or --since REF. In a script, use `mutagate approve GATE ID --reason TEXT`."
        )
    if args.record and not args.gates:
        judged = {gate.name for gate in read_record(RunStore(workspace).path_of(args.record)).gates if gate.has_verdict}
        ports = [port for port in ports if port.name in judged]
    approvers = [
        approver for approver in (Approver(port, args.record) for port in ports) if args.gates or approver.result
    ]
    if not approvers:
        raise MutagateError("no gate has a result yet. Run `mutagate run`, or give a record with --from.")
    session = _Session(
        [item for approver in approvers for item in _items(approver, recheck=args.recheck)],
        workspace,
        args.by,
        terminal,
    )
    try:
        session.run()
    finally:
        session.sum_up()
        for approver in approvers:
            for file in approver.changed:
                terminal.say(
                    f"Not shown: {file} has changed since the result. Run `mutagate run {approver.port.name}` again."
                )
    return 0


def _items(approver: Approver, *, recheck: bool) -> list[Item]:
    assessment, grouper = approver.assess(), Grouper()
    records = {mutant.id: mutant for mutant in approver.record.mutants}
    if recheck:
        matches = (result.match for result in assessment.entry_results if result.recheck)
        return [
            Item(approver, m.found, records[m.found.id], m.found.id, m.entry, "recheck")
            for m in matches
            if isinstance(m.found, IdentifiedMutant)
        ]
    entry_results = zip(assessment.entry_results, assessment.moves, strict=True)
    earlier = {
        move.found.id: (result.match.entry, str(move.cause)) for result, move in entry_results if move and move.found
    }
    for result in assessment.entry_results:
        entry = result.match.entry
        if result.state == "ambiguous":
            earlier = (
                dict.fromkeys((found.id for found in assessment.candidates_for(entry)), (entry, "ambiguous")) | earlier
            )
        elif isinstance(result.match.found, IdentifiedMutant):
            earlier[result.match.found.id] = entry, "expired" if result.state == "expired" else "of the wrong kind"
    return [
        Item(approver, found, records[found.id], grouper.key(found), *earlier.get(found.id, ()))
        for found in assessment.survivors
    ]


class _Decision(NamedTuple):
    items: list[Item]
    outcome: str
    edit: Edited | None = None


class _Session:
    def __init__(self, items: list[Item], workspace: Workspace, by: str | None, terminal: Terminal) -> None:
        self._terminal = terminal
        self._by = by
        self._notes = workspace.state_folder("review") / "needs-a-test.txt"
        self._marked_before = set(self._notes.read_text().split()) if self._notes.exists() else set()
        self._items = sorted(items, key=lambda item: item.found.id in self._marked_before)
        self._decisions: list[_Decision] = []
        self._as_group = False
        self._message = ""

    def run(self) -> None:
        while self._items:
            decided = {id(item) for decision in self._decisions for item in decision.items}
            waiting = [item for item in self._items if id(item) not in decided]
            if not waiting:
                return
            item, *others = waiting
            alike = (other for other in others if other.approver is item.approver and other.pattern == item.pattern)
            group, reasons = [item, *(other for other in alike if not other.earlier)], self._reasons(item)
            position = f"{len(decided) + 1} of {len(self._items)}"
            position += ", marked as needing a test" if item.found.id in self._marked_before else ""
            self._terminal.screen(
                screen(item, position, group, self._as_group, reasons, self._message, self._terminal.size)
            )
            key, self._message = self._terminal.read_key(), ""
            if key == "q":
                return
            try:
                self._press(key, item, group if self._as_group else [item], reasons)
            except (MutagateError, OSError) as error:
                self._message = f"Not saved: {explain(error)}"
            self._as_group = self._as_group != (key == "g" and len(group) > 1)

    def sum_up(self) -> None:
        outcomes = Counter(decision.outcome for decision in self._decisions for _ in decision.items)
        if not self._items:
            self._terminal.say("Nothing to review.")
            return
        left = len(self._items) - outcomes.total()
        self._terminal.say()
        self._terminal.say(
            f"Of {pluralize(len(self._items), 'mutant')}: ",
            ", ".join([*(f"{n} {what}" for what, n in outcomes.items()), f"{left} left."]),
        )
        for item in self._with_outcome("needing a test"):
            self._terminal.say(f"  needs a test: {item.record.location}  {item.found.id}")

    def _press(self, key: str, item: Item, chosen: list[Item], reasons: list[str]) -> None:
        if key in ("e", "d"):
            hint = ", a number from above" if reasons else ""
            answer = self._terminal.ask(f"Reason{hint}, or nothing to go back: ")
            if answer:
                reason = reasons[int(answer) - 1] if answer in map(str, range(1, len(reasons) + 1)) else answer
                self._approve(chosen, reason, "debt" if key == "d" else None)
        elif key == "c" and item.earlier:
            # An expired entry is approved anew; any other keeps its date of expiry.
            expires = item.earlier.expires if item.relation != "expired" else None
            self._approve(
                [item], item.earlier.reason, "debt" if item.earlier.kind == "debt" else None, expires, carries=True
            )
        elif key in ("t", "s"):
            self._decide(_Decision(chosen, "needing a test" if key == "t" else "skipped"))
        elif key == "u":
            self._undo()
        elif key == "o":
            self._edit(item)

    def _approve(
        self, chosen: list[Item], reason: str, kind: Kind | None, expires: str | None = None, *, carries: bool = False
    ) -> None:
        approval, first = Approval(reason, kind, self._by, expires), chosen[0]
        # An ambiguous entry may be another twin's, so it goes only when it is carried over.
        superseded = first.earlier if carries or first.relation != "ambiguous" else None
        edit = first.approver.approve([(item.found, approval) for item in chosen], superseded)
        self._decide(_Decision(chosen, "recorded as debt" if kind else "approved", edit))

    def _decide(self, decision: _Decision) -> None:
        self._decisions.append(decision)
        self._as_group = False
        self._message = f"{pluralize(len(decision.items), 'mutant')} {decision.outcome}."
        self._save_marks()

    def _undo(self) -> None:
        self._message = "Undone." if self._decisions else "Nothing to undo."
        if self._decisions:
            if edit := self._decisions[-1].edit:
                undo(self._decisions[-1].items[0].approver.port, edit)
            self._decisions.pop()
            self._as_group = False
            self._save_marks()

    def _save_marks(self) -> None:
        marked = self._marked_before | {item.found.id for item in self._with_outcome("needing a test")}
        marked -= {item.found.id for decision in self._decisions if decision.edit for item in decision.items}
        files.write_atomically(self._notes, "".join(f"{mutant}\n" for mutant in sorted(marked)).encode())

    def _with_outcome(self, outcome: str) -> list[Item]:
        return [item for decision in self._decisions if decision.outcome == outcome for item in decision.items]

    def _edit(self, item: Item) -> None:
        editor = shlex.split(os.environ.get("EDITOR") or os.environ.get("VISUAL") or "vi")
        path, line = item.approver.port.root / item.record.file, item.record.line
        is_code = Path(editor[0]).name in ("code", "codium", "cursor")
        runner.run_attached([*editor, *(["--goto", f"{path}:{line}"] if is_code else [f"+{line}", str(path)])])

    def _reasons(self, item: Item) -> list[str]:
        """Those given for like mutants, the likest first."""
        edit, (scope, line) = item.found.edit, item.found.place
        alike = [
            entry
            for entry in read_allowlist(item.approver.port).entries
            if entry.mutator == edit.mutator and entry.kind != "debt"
        ]
        alike.sort(
            key=lambda e: (
                squeeze(e.line) != scope.texts[line],
                squeeze(e.replacement) != edit.replacement,
                e.scope != scope.name,
            )
        )
        return list(dict.fromkeys(entry.reason for entry in alike))[:_MOST_REASONS]
