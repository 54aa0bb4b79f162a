"""The selection for `judge: selection`: all that a branch may affect, since every survivor in it will be judged."""

from collections import defaultdict
from collections.abc import Iterable

from mutagate.mutation.branch.port_diff import PortDiff
from mutagate.mutation.reuse.snapshot import describe_unit
from mutagate.project.selection import FileTarget, PartTarget, Selection, SpanTarget, Target
from mutagate.source.units import Unit
from mutagate.system.text import truncate


def changed_code(diff: PortDiff) -> list[Target]:
    """The functions that differ, the declarations that are new, and the file if anything else in it differs."""
    targets: list[Target] = []
    for unit in sorted(diff.changes.units):
        file, _, key = unit.partition("\0")
        if file not in diff.sources:
            continue
        before = diff.old[file].units.get(key) if file in diff.old else None
        after = diff.new[file].units.get(key)
        if after and after.role == "function":
            targets.append(PartTarget(file, key))
        elif file not in diff.old:
            targets.append(FileTarget(file))
        elif after and not before and after.role in ("import", "declaration") and not _rebinds(diff, file, after):
            targets += [SpanTarget(file, diff.port.checkout[file].part_at(span[0]), *span) for span in after.spans]
        elif after or not before or before.role != "import":
            targets.append(FileTarget(file))
    return [target for target in targets if isinstance(target, FileTarget) or FileTarget(target.file) not in targets]


def code_of_edited_tests(diff: PortDiff, with_entries: Selection) -> dict[Target, str]:
    """With the reason for each. A new test takes no kill away, so it can only make an entry stale."""
    targets: dict[Target, str] = {}
    for test, units in sorted(diff.changes.edited_tests.items()):
        for unit in sorted(units):
            file, _, key = unit.partition("\0")
            if file not in diff.sources or key not in diff.new[file].units:
                continue
            may_lose_kills = unit in diff.weakened_tests.get(test, ()) and not diff.is_in_the_store(unit)
            for start, _ in diff.new[file].units[key].spans[:1]:
                if may_lose_kills or with_entries.contains(file, start):
                    targets.setdefault(
                        PartTarget(file, diff.port.checkout[file].part_at(start)), f"{describe_unit(test)} changed"
                    )
    return targets


def explained(reasons: Iterable[tuple[Target, str]]) -> list[str]:
    """One line for each change that brought other code into the run."""
    names: dict[str, dict[str, None]] = defaultdict(dict)
    for target, why in reasons:
        names[why][target.file if isinstance(target, FileTarget) or not target.part else f"`{target.part}`"] = None
    return [f"{why}, which brings in {truncate(', '.join(parts), 200)}." for why, parts in names.items()]


def _rebinds(diff: PortDiff, file: str, added: Unit) -> bool:
    """Whether the file's old code used a name that now means something else."""
    old_words = {
        word for unit in diff.old[file].units.values() for word in (unit.names if unit.role == "import" else unit.words)
    }
    return old_words.issuperset(name for name in added.names if not name.startswith("/")) and bool(added.names)
