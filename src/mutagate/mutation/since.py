"""`--since`: what the changes since a merge base call for. A change that is not understood calls for everything."""

import re

from mutagate.adapters import tool_of
from mutagate.allowlist.history import changes_since
from mutagate.allowlist.reader import Allowlist
from mutagate.core.identity import Scopes
from mutagate.core.matching import Matcher
from mutagate.mutation.plan import Extent, RunPlan, widened
from mutagate.project.globs import Globs
from mutagate.project.port import Port
from mutagate.project.selection import FileTarget, PartTarget, Target
from mutagate.source.added_tests import inline_tests_weakened, only_adds_tests
from mutagate.source.file import Source
from mutagate.source.parts import REST
from mutagate.source.text import decode
from mutagate.system.clock import today
from mutagate.system.git import Change


def plan_since(port: Port, base: str, allowlist: Allowlist) -> RunPlan:
    changes = port.workspace.git.changes(base)
    gate_file = port.workspace.relative(port.workspace.gate_path(port.name).resolve())
    if any(change.path == gate_file for change in changes):
        return widened(f"{gate_file} changed")
    diff = _PortDiff(port, base)
    targets: list[Target] = []
    for change in changes:
        if why := diff.why_everything_is_affected(change):
            return widened(why)
        if diff.is_source_change(change):
            targets += diff.changed_targets(change)
    changed_files = tuple(dict.fromkeys(target.file for target in targets))
    targets += _targets_of_changed_entries(port, base, allowlist)
    return RunPlan(
        extent=Extent.TARGETS,
        why="they or their entries changed since the merge base",
        targets=tuple(dict.fromkeys(targets)),
        changed_files=changed_files,
    )


class _PortDiff:
    """Compares the files of a port with their versions in a commit."""

    def __init__(self, port: Port, base: str) -> None:
        self._port = port
        self._tool = tool_of(port)
        self._sources = set(filter(port.covers, self._tool.sources.files(port)))
        self._tests = Globs(self._tool.sources.tests)
        self._ignored = Globs(port.gate.ignore_changes)
        self._base = base
        self._old_sources: dict[str, Source] = {}

    def is_source_change(self, change: Change) -> bool:
        was_a_test = change.renamed_from is not None and self._tests.match(change.renamed_from)
        return change.path in self._sources and not was_a_test

    def why_everything_is_affected(self, change: Change) -> str | None:
        if self.is_source_change(change):
            if inline_tests_weakened(self._old(change.renamed_from or change.path), self._port.checkout[change.path]):
                return f"the tests in {change.path} changed"
            return None
        for path in (change.path, change.renamed_from):
            if path and self._concerns_the_port(path) and not self._only_gains_tests(path):
                return f"{path} changed"
        return None

    def changed_targets(self, change: Change) -> list[Target]:
        """The functions that differ, or the file if anything else does."""
        file = change.path
        if change.renamed_from:
            return [FileTarget(file)]
        old, new = self._old(file), self._port.checkout[file]
        before, after = _part_texts(old), _part_texts(new)
        function_was_removed = not before.keys() <= after.keys()
        # A suppression comment reaches beyond the function that holds it.
        if before[REST] != after[REST] or function_was_removed or self._suppressions(old) != self._suppressions(new):
            return [FileTarget(file)]
        return [PartTarget(file, name) for name in sorted(after) if after[name] != before.get(name)]

    def _concerns_the_port(self, path: str) -> bool:
        port = self._port
        if self._ignored.match_any({path, *port.names(path)}):
            return False
        return port.holds(path) or port.input_globs.match(path) or self._is_submodule_with_port_files(path)

    def _is_submodule_with_port_files(self, path: str) -> bool:
        """git reports a change inside a submodule as a change of the submodule's folder."""
        port = self._port
        return (port.root / path).is_dir() and any(file.startswith(f"{path}/") for file in (*port.files, *port.inputs))

    def _only_gains_tests(self, path: str) -> bool:
        if not path.endswith(self._tool.sources.suffixes) or not self._tests.match_any(self._port.names(path)):
            return False
        new = self._port.checkout.find(path)
        return new is not None and only_adds_tests(self._old(path), new)

    def _suppressions(self, source: Source) -> list[str]:
        marks = "|".join(filter(None, (self._tool.suppression, self._tool.suppression_end)))
        if not marks:
            return []
        return [line[0] for line in re.finditer(f"(?:{marks}).*", source.text)]

    def _old(self, file: str) -> Source:
        if file not in self._old_sources:
            self._old_sources[file] = Source(file, decode(self._port.workspace.git.show(self._base, file) or b""))
        return self._old_sources[file]


def _part_texts(source: Source) -> dict[str, list[str]]:
    texts = {}
    for name, spans in source.parts.items():
        texts[name] = [source.text[start:end] for start, end in spans]
    # Adding a function adds empty lines to the rest, and cuts it in two.
    texts[REST] = [line for line in "\n".join(texts[REST]).split("\n") if line.strip()]
    return texts


def _targets_of_changed_entries(port: Port, base: str, allowlist: Allowlist) -> list[Target]:
    """The functions of the entries that were added, changed or removed, or that have expired."""
    expired = [entry for entry in allowlist.entries if entry.expires and entry.expires < today()]
    matcher = Matcher([], Scopes(), port.entry_source)
    targets: list[Target] = []
    for entry in (*changes_since(port, base, allowlist).entries, *expired):
        source = port.entry_source(entry.file)
        if source is None or not port.covers(source.file):
            continue
        scope = entry.scope or ""
        if place := matcher.match(entry).place:
            scope = place.scope.name
        parts = {source.part_at(region.start) for region in source.scopes.get(scope, [])}
        if not scope or not parts or REST in parts:
            targets.append(FileTarget(source.file))
        else:
            targets += [PartTarget(source.file, part) for part in sorted(parts)]
    return targets
