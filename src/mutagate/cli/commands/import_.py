"""`import`: converting the allowlists that teams wrote for their own gate scripts."""

import re
import tomllib
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from mutagate.actions.approvals import Approval, Approver
from mutagate.actions.load import load_port
from mutagate.adapters.go.gremlins import OPERATORS
from mutagate.cli.commands.approve import described
from mutagate.cli.terminal import Terminal
from mutagate.core.identity import IdentifiedMutant
from mutagate.mutation.gate_result import excerpt
from mutagate.mutation.messages import pluralize
from mutagate.project.workspace import Workspace
from mutagate.render.labels import truncate
from mutagate.source.text import squeeze
from mutagate.system import files
from mutagate.system.errors import MutagateError

# Other tools' names for our mutators, spelt as `_plain` spells them.
_ALSO_KNOWN_AS = {
    **{name.lower().replace("_", ""): {ours.lower()} for name, (ours, _) in OPERATORS.items()},
    **{name: {"arithmetic", "unarysign"} for name in ("arithmeticbase", "invertnegatives")},
    "equality": {"conditionalboundary", "conditionalnegation"},
    "update": {"incrementdecrement"},
    "unary": {"unarysign"},
    "assignment": {"selfassignment", "bitwiseassignment"},
    "conditionalexpression": {"conditiontrue", "conditionfalse"},
    "blockstatement": {"branchremoval", "blockremoval"},
    "booleanliteral": {"boolean", "negationremoval"},
    "stringliteral": {"string"},
}


class Item(Struct):
    reason: str
    mutant: str | None = None
    file: str | None = None
    package: str | None = None
    line: int | None = None
    column: int | None = None
    code: str | None = None
    mutator: str | None = None
    original: str | None = None
    replacement: str | None = None
    occurrence: int | None = None


def import_allowlist(args: Namespace, terminal: Terminal) -> int:
    approver = Approver(load_port(Workspace.find(args.output_dir), args.gate), args.record)
    items = _read_items(args.file, args.table)
    if approver.record.partial:
        raise MutagateError(
            f"the latest result of {args.gate} is partial, so an item could fit the wrong mutant. Run it in full."
        )
    approver.require_unchanged()
    assessment, base = approver.assess(), _base(approver, args.base)
    placed: dict[str, tuple[IdentifiedMutant, Approval]] = {}
    unplaced = already = 0
    for number, raw in enumerate(items, 1):
        try:
            item = msgspec.convert(raw, Item, strict=False)
            found, approval = _survivor(approver, item, base), Approval(item.reason, args.kind, args.by)
            approver.entry(found, approval)
            if found.id in placed:
                raise MutagateError(f"an earlier item fits the same survivor, {found.id}")
        except (MutagateError, msgspec.ValidationError) as error:
            terminal.say((f"not placed: item {number}", "red"), f" {truncate(str(raw), 200)}: {error}")
            unplaced += 1
            continue
        if assessment.verdicts[found.id] == "excused":
            already += 1
        else:
            placed[found.id] = found, approval
            if args.dry_run:
                terminal.show(described(found, item.reason))
    if placed and not args.dry_run:
        approver.approve(list(placed.values()))
    done = "Would import" if args.dry_run else "Imported"
    terminal.say(
        f"{done} {len(placed)} of {pluralize(len(items), 'item')}; {already} approved already, {unplaced} not placed."
    )
    return int(unplaced > 0)


def _read_items(path: Path, table: str) -> list[Any]:
    text = files.read_document(path).removeprefix("\ufeff")
    if path.suffix.lower() == ".json" or re.match(r"\s*\[\s*(\{|\]\s*$)", text):
        return files.read_json(path, list[Any], "JSON list of items")
    try:
        items: Any = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise MutagateError(f"{path}: not valid TOML: {error}. Mend it.") from None
    for key in table.split("."):
        items = items.get(key) if isinstance(items, dict) else None
    if not isinstance(items, list):
        raise MutagateError(f"{path} has no [[{table}]] tables. Name the right ones with --table.")
    return items


def _base(approver: Approver, given: str | None) -> Path:
    if given is None:
        return approver.port.folder
    for folder in (Path.cwd(), approver.port.root, approver.port.folder):
        if (folder / given).is_dir():
            return folder / given
    raise MutagateError(f"--base: no folder `{given}`. Give the one that the items' paths start from.")


def _survivor(approver: Approver, item: Item, base: Path) -> IdentifiedMutant:
    tests = _tests(approver, item, base)
    if not tests:
        raise MutagateError("it says nothing about which mutant it means")
    fitting = [found for found in approver.index.mutants if all(test(found) for test in tests)]
    if item.occurrence is not None:
        in_file: dict[str, list[IdentifiedMutant]] = {}
        for found in fitting:
            in_file.setdefault(found.mutant.file, []).append(found)
        fitting = [found[item.occurrence - 1] for found in in_file.values() if 0 < item.occurrence <= len(found)]
    survivors = list(filter(approver.can_survive, fitting))
    if len(survivors) > 1:
        raise MutagateError(f"it fits {len(survivors)} survivors: {', '.join(found.id for found in survivors[:5])}")
    if not survivors:
        raise MutagateError(
            f"the mutant that it fits is {fitting[0].mutant.status}" if fitting else "it fits no mutant"
        )
    return survivors[0]


def _tests(approver: Approver, item: Item, base: Path) -> list[Callable[[IdentifiedMutant], bool]]:
    file = files.within(
        approver.port.root, base / (item.package or "").replace("\\", "/") / (item.file or "").replace("\\", "/")
    )

    def position(found: IdentifiedMutant) -> tuple[int, int]:
        return found.place.scope.source.position(found.mutant.start)

    def spellings(found: IdentifiedMutant, side: int) -> set[str]:
        """Of the original (0) or the replacement (1): the span alone, or the whole lines."""
        source, mutant = found.place.scope.source, found.mutant
        own = (source.text[mutant.start : mutant.end], mutant.replacement)[side]
        return set(
            map(squeeze, (own, own if side else own.partition("\n")[0], "\n".join(excerpt(source, mutant)[side])))
        )

    def lines(found: IdentifiedMutant) -> set[str]:
        scope, line = found.place
        return {scope.texts[line], squeeze(scope.source.lines[position(found)[0] - 1])}

    names = {plain := _plain(item.mutator or ""), *_ALSO_KNOWN_AS.get(plain, ())}
    tests: list[tuple[object, Callable[[IdentifiedMutant], bool]]] = [
        (item.file or item.package, lambda found: f"{found.mutant.file}/".startswith(f"{file}/") or file == "."),
        (item.mutant, lambda found: found.mutant.name == item.mutant),
        (item.line, lambda found: position(found)[0] == item.line),
        (item.column, lambda found: position(found)[1] == item.column),
        (item.mutator, lambda found: _plain(found.mutant.mutator) in names),
        (item.code, lambda found: squeeze(item.code or "") in lines(found)),
        (item.original, lambda found: squeeze(item.original or "") in spellings(found, 0)),
        (item.replacement, lambda found: squeeze(item.replacement or "") in spellings(found, 1)),
    ]
    return [test for given, test in tests if given is not None]


def _plain(mutator: str) -> str:
    return re.sub(r"[\W_]|(mutation|mutator|operator)$", "", mutator.lower())
