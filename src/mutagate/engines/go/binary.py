"""Building one package's test binary in a workplace, and running it there."""

import os
import threading
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from mutagate.core.mutant import TestId
from mutagate.engines.go.patterns import failed_tests, listed_tests, run_pattern
from mutagate.engines.go.toolchain import Go, Package
from mutagate.lab.trial import Ending, Limits
from mutagate.project.copies.workplace import Workplace
from mutagate.system.process.runner import Outcome

_ENDLESS = "mutagate: endless loop"  # as engine/switch.go.txt prints it
_MOST_PATTERN_BYTES = 100_000  # Linux allows one argument 128 KiB


class Switch(NamedTuple):
    """What the instrumented binary is to do; see engine/switch.go.txt."""

    site: int = 0
    choice: int = 0
    hit_limit: int = 0
    trace: bool = False  # note which sites are reached, and which files are used


OFF = Switch()
TRACE = Switch(trace=True)


class Observation(NamedTuple):
    """What a traced run did."""

    sites: frozenset[int] = frozenset()
    hits: int = 0
    files: frozenset[str] = frozenset()  # those of the repository that it opened or looked at
    uses_absolute_paths: bool = False  # into the workplace, as a test gets them from `runtime.Caller`


class BinaryResult(NamedTuple):
    """How one run of a test binary ended."""

    ending: Ending
    failed_tests: list[TestId]
    outcome: Outcome
    seen: Observation

    @property
    def passed(self) -> bool:
        return self.ending == "passed"


class _Launch(NamedTuple):
    """What is the same each time that one worker starts a binary, which it does thousands of times."""

    binary: str
    users_flags: list[str]
    folder: Path
    env: dict[str, str]
    switch_file: str


class TestBinary:
    """The tests of a package, compiled with some of its files replaced."""

    __test__ = False

    def __init__(self, go: Go, package: Package, replacements: Mapping[str, str]) -> None:
        self.go = go
        self.package = package
        self.replacements = replacements
        self.is_tied_to_its_workplace = False  # it holds the paths of the one that it was built in, and uses them
        self._paths: dict[Path, Path] = {}  # by the root of the workplace
        self._overlays: dict[Path, Path] = {}
        self._launches: dict[tuple[Workplace, bool], _Launch] = {}
        self._top_level_pattern, slash, subtests = go.flags.run.partition("/")
        self.users_subtests = slash + subtests

    def build(self, workplace: Workplace, *, logged: bool = True) -> Outcome | None:
        """Returns what the compiler said, if the code does not compile."""
        build = self.go.build(self.package, self._overlay_in(workplace), workplace, logged=logged)
        if build.binary is None:
            return build.outcome
        self._paths[workplace.root] = build.binary
        return None

    def require_build(self, workplace: Workplace) -> None:
        if failure := self.build(workplace):
            raise self.go.build_error(self.package, failure)

    def discard(self) -> None:
        for binary in self._paths.values():
            for path in binary.parent.glob(f"*{binary.name}*"):
                path.unlink()

    def list_tests(self, workplace: Workplace) -> tuple[list[TestId], float]:
        """With the seconds that it takes to start the binary."""
        listing = self._start(workplace, [f"-test.list={self._top_level_pattern or '.'}"], OFF, None)
        return listed_tests(self.package.import_path, listing.stdout), listing.seconds

    def run(
        self,
        workplace: Workplace,
        tests: Sequence[TestId] | None,
        switch: Switch = OFF,
        limits: Limits | None = None,
        flags: Sequence[str] = (),
    ) -> BinaryResult:
        """Runs the named tests, or all of them."""
        pattern = self.go.flags.run if tests is None else run_pattern(tests, self.users_subtests)
        if len(pattern) > _MOST_PATTERN_BYTES:
            pattern = self.go.flags.run
        if pattern:
            flags = [f"-test.run={pattern}", *flags]
        if switch.trace:
            self._own_file("hits").write_text("")
            self._own_file("log").write_text("")
            flags = [f"-test.testlogfile={self._own_file('log')}", *flags]
        outcome = self._start(workplace, flags, switch, limits)
        ending: Ending = outcome.stopped or ("failed" if outcome.exit_code else "passed")
        if _ENDLESS in outcome.stderr:
            ending = "endless"
        failed = failed_tests(self.package.import_path, outcome.stdout) if outcome.exit_code else []
        return BinaryResult(ending, failed, outcome, self._read_trace(workplace) if switch.trace else Observation())

    def _own_file(self, suffix: str) -> Path:
        return self.go.job.scratch / f"{threading.get_ident()}.{suffix}"

    def _read_trace(self, workplace: Workplace) -> Observation:
        sites = set()
        hits = 0
        for line in self._own_file("hits").read_text().splitlines():
            kind, number = line.split()
            if kind == "site":
                sites.add(int(number))
            else:
                hits = max(hits, int(number))
        files = set()
        uses_absolute_paths = False
        folder = str(workplace.path_of(Path(self.package.dir)))
        for line in dict.fromkeys(os.fsdecode(self._own_file("log").read_bytes()).splitlines()):
            action, _, name = line.partition(" ")
            path = Path(os.path.normpath(Path(folder, name)))
            if action == "chdir":
                folder = str(path)
            if action in ("open", "stat", "chdir") and path.is_relative_to(workplace.top):
                files.add(os.path.relpath(path, workplace.root))
                uses_absolute_paths |= name.startswith("/")
        return Observation(frozenset(sites), hits, frozenset(files), uses_absolute_paths)

    def _overlay_in(self, workplace: Workplace) -> Path | None:
        if self.replacements and workplace.root not in self._overlays:
            replacements = {str(workplace.path_of(Path(path))): other for path, other in self.replacements.items()}
            self._overlays[workplace.root] = self.go.overlay(replacements)
        return self._overlays.get(workplace.root)

    def _new_launch(self, workplace: Workplace) -> _Launch:
        """Each worker has its own name for the binary, and so its own file of settings beside it."""
        if self.is_tied_to_its_workplace and workplace.root not in self._paths:
            self.require_build(workplace)
        binary = self._paths.get(workplace.root) or next(iter(self._paths.values()))
        own_binary = binary.with_name(f"{uuid.uuid4().hex[:8]}-{binary.name}")
        os.link(binary, own_binary)
        settings, package_folder = self.go.settings, Path(self.package.dir)
        env = self.go.env_in(package_folder, workplace)
        env["PATH"] = f"{settings['GOROOT']}/bin:{env.get('PATH') or self.go.job.runner.env.get('PATH', '')}"
        if overlay := self._overlay_in(workplace):  # so that a test which builds the program builds the mutated one
            env["GOFLAGS"] = f"{workplace.mapped(settings.get('GOFLAGS', ''))} '-overlay={overlay}'".strip()
        users_flags = list(map(workplace.mapped, self.go.flags.test))
        return _Launch(str(own_binary), users_flags, workplace.path_of(package_folder), env, f"{own_binary}.switch")

    def _start(self, workplace: Workplace, flags: Sequence[str], switch: Switch, limits: Limits | None) -> Outcome:
        key = workplace, self.is_tied_to_its_workplace
        launch = self._launches.get(key)
        if launch is None:
            launch = self._launches[key] = self._new_launch(workplace)
        setting = f"{switch.site} {switch.choice} {switch.hit_limit} {self._own_file('hits') if switch.trace else ''}"
        _overwrite(launch.switch_file, os.fsencode(setting))
        if not launch.folder.is_dir():  # a mutant may have removed it
            launch.folder.mkdir(parents=True)
        argv = [launch.binary, "-test.paniconexit0", *flags, *launch.users_flags]
        env = launch.env | {"MUTAGATE_SWITCH": setting}
        runner = self.go.job.runner
        if limits is None:
            return runner.capture(argv, launch.folder, env=env)
        return runner.capture(argv, launch.folder, env=env, timeout=limits.wall_seconds, memory=limits.memory_bytes)


def _overwrite(file: str, content: bytes) -> None:
    """In place, because ext4 flushes a file that is emptied and written again, and a new file costs more."""
    descriptor = os.open(file, os.O_WRONLY | os.O_CREAT, 0o644)
    try:
        os.ftruncate(descriptor, os.write(descriptor, content))
    finally:
        os.close(descriptor)
