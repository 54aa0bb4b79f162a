"""Running one package's test binary."""

import os
import re
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from mutagate.adapters.go.toolchain import Go, Package
from mutagate.system.process.runner import Outcome

_HIT_LIMIT = 96
_FAILED = re.compile(r"--- FAIL: (\w+) ")
_TEST_NAME = re.compile(r"^(?:Test|Example|Fuzz)\w*$", re.MULTILINE)


class Switch(NamedTuple):
    """What the instrumented binary is to do; see engine/switch.go.txt."""

    site: int = 0
    choice: int = 0
    hit_limit: int = 0


class Binary(NamedTuple):
    path: Path
    overlay: Path | None


class Result(NamedTuple):
    ending: Literal["passed", "failed", "hit limit", "deadline", "memory", "crashed"]
    failed: list[str]
    outcome: Outcome
    sites: set[int]  # these two only if recorded
    hits: int

    @property
    def passed(self) -> bool:
        return self.ending == "passed"


OFF = Switch()


class BinaryRunner:
    def __init__(self, go: Go, package: Package, memory: int) -> None:
        self.package = package
        self.runner = go.job.runner
        self._go = go
        self._memory = memory
        self._top_level, slash, subtests = go.flags.run.partition("/")
        self._subtests = slash + subtests

    def list_tests(self, binary: Binary) -> list[str]:
        listing = self._start(binary, [f"-test.list={self._top_level or '.'}"], OFF, "", None)
        return list(dict.fromkeys(_TEST_NAME.findall(listing.stdout)))

    def run(
        self,
        binary: Binary,
        tests: Sequence[str] | None,
        switch: Switch = OFF,
        *,
        flags: Sequence[str] = (),
        deadline: float | None = None,
        record: bool = False,
    ) -> Result:
        """Runs the named tests, or all of them."""
        pattern = self._go.flags.run if tests is None else f"^({'|'.join(tests)})${self._subtests}"
        notes = self._go.job.scratch / f"{threading.get_ident()}.hits"
        if record:
            notes.write_text("")
        flags = [*([f"-test.run={pattern}"] if pattern else []), *flags]
        outcome = self._start(binary, flags, switch, str(notes) if record else "", deadline)
        facts = [line.split() for line in notes.read_text().splitlines()] if record else []
        sites = {int(number) for kind, number in facts if kind == "site"}
        hits = max((int(number) for kind, number in facts if kind == "hits"), default=0)
        failed = list(dict.fromkeys(_FAILED.findall(outcome.stdout))) if outcome.exit_code else []
        if outcome.stopped:
            return Result(outcome.stopped, failed, outcome, sites, hits)
        endings: dict[int, Literal["passed", "hit limit", "crashed"]] = {
            0: "passed",
            _HIT_LIMIT: "hit limit",
            -9: "crashed",
            -15: "crashed",
        }
        return Result(endings.get(outcome.exit_code, "failed"), failed, outcome, sites, hits)

    def discard(self, binary: Binary) -> None:
        for path in binary.path.parent.glob(f"*{binary.path.name}*"):
            path.unlink()

    def _start(self, binary: Binary, flags: list[str], switch: Switch, notes: str, deadline: float | None) -> Outcome:
        # Each worker has its own name for the binary, and so its own file of settings beside it.
        own = binary.path.with_name(f"{threading.get_ident()}-{binary.path.name}")
        if not own.exists():
            os.link(binary.path, own)
        setting = f"{switch.site} {switch.choice} {switch.hit_limit} {notes}"
        beside = own.with_name(f"{own.name}.switch")
        beside.unlink(missing_ok=True)  # ext4 flushes a file that is truncated and written again
        beside.write_text(setting)
        env = {
            "MUTAGATE_SWITCH": setting,
            "PATH": f"{self._go.settings['GOROOT']}/bin:{self.runner.env.get('PATH', '')}",
        }
        if binary.overlay:  # so that a test which builds the program builds the mutated one
            env["GOFLAGS"] = f"{self._go.settings.get('GOFLAGS', '')} '-overlay={binary.overlay}'".strip()
        argv = [str(own), "-test.paniconexit0", *flags, *self._go.flags.test]
        return self.runner.capture(argv, Path(self.package.dir), env=env, timeout=deadline, memory=self._memory)
