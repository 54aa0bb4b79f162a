"""Running one package's test binary."""

import os
import re
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from mutagate.adapters.go.toolchain import Go, Package
from mutagate.system.process.runner import Outcome

Ending = Literal["passed", "failed", "hit limit", "deadline", "hang", "memory", "crashed"]

_ENDINGS: dict[int, Ending] = {0: "passed", 96: "hit limit", -9: "crashed", -15: "crashed"}  # by exit code
_FAILED = re.compile(r"--- FAIL: (\w+) ")
_TEST_NAME = re.compile(r"^(?:Test|Example|Fuzz)\w*$", re.MULTILINE)


class Switch(NamedTuple):
    """What the instrumented binary is to do; see engine/switch.go.txt."""

    site: int = 0
    choice: int = 0
    hit_limit: int = 0
    trace: bool = False  # note which sites are reached


OFF = Switch()
TRACE = Switch(trace=True)


class Binary(NamedTuple):
    """A compiled test binary, with the overlay that it was built from."""

    path: Path
    overlay: Path | None


class BinaryResult(NamedTuple):
    """How one run of a test binary ended."""

    ending: Ending
    failed_tests: list[str]
    outcome: Outcome
    sites: set[int]  # these two only if the run was traced
    hits: int

    @property
    def passed(self) -> bool:
        return self.ending == "passed"


class BinaryRunner:
    """Runs the test binaries of one package, with the user's flags."""

    def __init__(self, go: Go, package: Package, memory: int) -> None:
        self.package = package
        self.go = go
        self._memory = memory
        self._top_level_pattern, slash, subtests = go.flags.run.partition("/")
        self._subtest_pattern = slash + subtests

    def list_tests(self, binary: Binary) -> list[str]:
        listing = self._start(binary, [f"-test.list={self._top_level_pattern or '.'}"], OFF, None)
        return list(dict.fromkeys(_TEST_NAME.findall(listing.stdout)))

    def run(
        self,
        binary: Binary,
        tests: Sequence[str] | None,
        switch: Switch = OFF,
        *,
        flags: Sequence[str] = (),
        deadline: float | None = None,
    ) -> BinaryResult:
        """Runs the named tests, or all of them."""
        pattern = self.go.flags.run
        if tests is not None:
            pattern = f"^({'|'.join(tests)})${self._subtest_pattern}"
        if pattern:
            flags = [f"-test.run={pattern}", *flags]
        outcome = self._start(binary, flags, switch, deadline)
        sites, hits = self._read_trace() if switch.trace else (set(), 0)
        failed_tests = []
        if outcome.exit_code:
            failed_tests = list(dict.fromkeys(_FAILED.findall(outcome.stdout)))
        ending = outcome.stopped or _ENDINGS.get(outcome.exit_code, "failed")
        return BinaryResult(ending, failed_tests, outcome, sites, hits)

    def discard(self, binary: Binary) -> None:
        for path in binary.path.parent.glob(f"*{binary.path.name}*"):
            path.unlink()

    @property
    def _trace_file(self) -> Path:
        return self.go.job.scratch / f"{threading.get_ident()}.hits"

    def _read_trace(self) -> tuple[set[int], int]:
        sites = set()
        hits = 0
        for line in self._trace_file.read_text().splitlines():
            kind, number = line.split()
            if kind == "site":
                sites.add(int(number))
            else:
                hits = max(hits, int(number))
        return sites, hits

    def _start(self, binary: Binary, flags: Sequence[str], switch: Switch, deadline: float | None) -> Outcome:
        runner = self.go.job.runner
        # Each worker has its own name for the binary, and so its own file of settings beside it.
        own_binary = binary.path.with_name(f"{threading.get_ident()}-{binary.path.name}")
        if not own_binary.exists():
            os.link(binary.path, own_binary)
        setting = f"{switch.site} {switch.choice} {switch.hit_limit} "
        if switch.trace:
            self._trace_file.write_text("")
            setting += str(self._trace_file)
        setting_file = own_binary.with_name(f"{own_binary.name}.switch")
        setting_file.unlink(missing_ok=True)  # ext4 flushes a file that is truncated and written again
        setting_file.write_text(setting)
        env = {"MUTAGATE_SWITCH": setting, "PATH": f"{self.go.settings['GOROOT']}/bin:{runner.env.get('PATH', '')}"}
        env |= self.go.env_in(Path(self.package.dir))
        if binary.overlay:  # so that a test which builds the program builds the mutated one
            env["GOFLAGS"] = f"{self.go.settings.get('GOFLAGS', '')} '-overlay={binary.overlay}'".strip()
        argv = [str(own_binary), "-test.paniconexit0", *flags, *self.go.flags.test]
        return runner.capture(argv, Path(self.package.dir), env=env, timeout=deadline, memory=self._memory)
