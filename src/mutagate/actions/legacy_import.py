"""`import`: converting the allowlists that teams wrote for their own gate scripts."""

import re
import tomllib
from collections import Counter
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from mutagate.actions.approvals import Approval, Approver, Decision
from mutagate.adapters import TOOLS
from mutagate.core.excerpt import excerpt_of
from mutagate.core.identity import IdentifiedMutant, original_of
from mutagate.project.port import Port
from mutagate.source.text import squeeze
from mutagate.system import files
from mutagate.system.errors import Code, MutagateError

# Common names for groups of our mutators, spelt as `_plain` spells them.
_MUTATOR_FAMILIES = {
    "arithmeticbase": {"arithmetic", "unarysign"},
    "invertnegatives": {"arithmetic", "unarysign"},
    "equality": {"conditionalboundary", "conditionalnegation"},
    "update": {"incrementdecrement"},
    "unary": {"unarysign"},
    "assignment": {"selfassignment", "bitwiseassignment"},
    "conditionalexpression": {"conditiontrue", "conditionfalse"},
    "blockstatement": {"branchremoval", "blockremoval"},
    "booleanliteral": {"boolean", "negationremoval"},
    "stringliteral": {"string"},
}


class LegacyItem(Struct):
    """One item of an old allowlist. Each key that it gives narrows down the mutant that it means."""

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


class ImportPlan(NamedTuple):
    """What an import would do with each item."""

    decisions: list[Decision]
    already_approved: int
    unplaced: dict[int, str]  # why, by the item's number


class _NotPlaced(Exception):
    """An item does not mean exactly one survivor."""


def read_items(path: Path, table: str) -> list[Any]:
    text = files.read_document(path).removeprefix("\ufeff")
    if path.suffix.lower() == ".json" or re.match(r"\s*\[\s*(\{|\]\s*$)", text):
        return files.read_json(path, list[Any], "JSON list of items", Code.INVALID_SYNTAX)
    try:
        items: Any = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise MutagateError(Code.INVALID_SYNTAX, f"{path}: not valid TOML: {error}. Fix it.") from None
    for key in table.split("."):
        items = items.get(key) if isinstance(items, dict) else None
    if not isinstance(items, list):
        raise MutagateError(Code.MISSING_KEY, f"{path} has no [[{table}]] tables. Name the right ones with --table.")
    return items


def plan_import(approver: Approver, items: list[Any], base: str | None, template: Approval) -> ImportPlan:
    """Each approval is `template` with the item's reason."""
    approver.result.require_full()  # or an item could fit the wrong mutant
    verdicts = approver.result.assess().verdicts
    base_folder = _base_folder(approver.port, base)
    decisions: dict[str, Decision] = {}
    already_approved = 0
    unplaced = {}
    for number, raw_item in enumerate(items, 1):
        try:
            item = msgspec.convert(raw_item, LegacyItem, strict=False)
            decision = Decision(_only_survivor(approver, item, base_folder), template._replace(reason=item.reason))
            approver.entry(*decision)
        except (_NotPlaced, MutagateError, msgspec.ValidationError) as error:
            unplaced[number] = str(error)
            continue
        if decision.mutant.id in decisions:
            unplaced[number] = f"an earlier item fits the same survivor, {decision.mutant.id}"
        elif verdicts[decision.mutant.id] == "excused":
            already_approved += 1
        else:
            decisions[decision.mutant.id] = decision
    return ImportPlan(list(decisions.values()), already_approved, unplaced)


def _base_folder(port: Port, given: str | None) -> Path:
    if given is None:
        return port.folder
    for folder in (Path.cwd(), port.root, port.folder):
        if (folder / given).is_dir():
            return folder / given
    raise MutagateError(
        Code.BAD_ARGUMENT, f"--base: no folder `{given}`. Give the one that the items' paths start from."
    )


def _only_survivor(approver: Approver, item: LegacyItem, base: Path) -> IdentifiedMutant:
    if item == LegacyItem(item.reason, occurrence=item.occurrence):
        raise _NotPlaced("it says nothing about which mutant it means")
    fitting = approver.result.index.mutants
    if item.file or item.package:
        relative = Path((item.package or "").replace("\\", "/"), (item.file or "").replace("\\", "/"))
        path = files.within(approver.port.root, base / relative)
        fitting = [mutant for mutant in fitting if path and PurePosixPath(mutant.mutant.file).is_relative_to(path)]
    fitting = [mutant for mutant in fitting if _fits_place(item, mutant) and _fits_edit(item, mutant)]
    if item.occurrence is not None:
        fitting = _nth_in_each_file(fitting, item.occurrence)
    if not fitting:
        raise _NotPlaced("it fits no mutant")
    survivors = list(filter(approver.needs_entry, fitting))
    if not survivors:
        raise _NotPlaced(f"the mutant that it fits is {fitting[0].mutant.status}")
    if len(survivors) > 1:
        raise _NotPlaced(f"it fits {len(survivors)} survivors: {', '.join(mutant.id for mutant in survivors[:5])}")
    return survivors[0]


def _nth_in_each_file(mutants: list[IdentifiedMutant], occurrence: int) -> list[IdentifiedMutant]:
    seen: Counter[str] = Counter()
    chosen = []
    for identified in mutants:
        seen[identified.mutant.file] += 1
        if seen[identified.mutant.file] == occurrence:
            chosen.append(identified)
    return chosen


def _fits_place(item: LegacyItem, identified: IdentifiedMutant) -> bool:
    line, column = identified.source.position(identified.mutant.start)
    if item.mutant not in (None, identified.mutant.name) or item.line not in (None, line):
        return False
    if item.column not in (None, column):
        return False
    entry_line = identified.place.scope.texts[identified.place.line]
    return _is_one_of(item.code, entry_line, identified.source.lines[line - 1])


def _fits_edit(item: LegacyItem, identified: IdentifiedMutant) -> bool:
    """The original and the replacement may each be given as the span alone, or as its whole lines."""
    mutant, source = identified.mutant, identified.source
    if item.mutator is not None and _plain(mutant.mutator) not in _our_names_for(item.mutator):
        return False
    before, after = excerpt_of(source, mutant)
    originals = (source.text[mutant.start : mutant.end], original_of(source, mutant), "\n".join(before))
    return _is_one_of(item.original, *originals) and _is_one_of(item.replacement, mutant.replacement, "\n".join(after))


def _is_one_of(given: str | None, *texts: str) -> bool:
    return given is None or squeeze(given) in map(squeeze, texts)


@cache
def _our_names_for(mutator: str) -> set[str]:
    plain = _plain(mutator)
    names = {plain, *_MUTATOR_FAMILIES.get(plain, ())}
    for tool in TOOLS.values():
        for theirs, ours in tool.mutator_aliases.items():
            if _plain(theirs) == plain:
                names.add(_plain(ours))
    return names


def _plain(mutator: str) -> str:
    return re.sub(r"[\W_]|(mutation|mutator|operator)$", "", mutator.lower())
