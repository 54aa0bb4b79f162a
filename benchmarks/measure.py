"""Timing a command, with all the processes that it waits for."""

import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import mutagate

MUTAGATE = [sys.executable, "-m", "mutagate"]

# As pip does on installing. A checkout under PYTHONDONTWRITEBYTECODE would be compiled anew in every measurement.
compileall.compile_dir(Path(mutagate.__file__).parent, quiet=1)


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float
    output: str
    exit_code: int

    def __str__(self) -> str:
        return f"{self.cpu:7.2f} s CPU {self.wall:7.2f} s wall"

    @property
    def gate(self) -> Any:
        """The first gate of the run record that the command printed."""
        return json.loads(self.output)["gates"][0]


def measure(
    argv: Sequence[object], cwd: Path, env: dict[str, str] | None = None, exits: Sequence[int] = (0, 1)
) -> Cost:
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        started = time.perf_counter()
        child = subprocess.Popen(
            list(map(str, argv)), cwd=cwd, env=os.environ | (env or {}), stdout=stdout, stderr=stderr
        )
        _, status, usage = os.wait4(child.pid, 0)
        wall, child.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        if child.returncode not in exits:
            sys.exit(f"{argv} exited with {child.returncode}:\n{(stdout.read() + stderr.read()).decode()[-3000:]}")
        megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        return Cost(
            usage.ru_utime + usage.ru_stime, wall, megabytes, stdout.read().decode(errors="replace"), child.returncode
        )


def median(times: int, argv: Sequence[object], cwd: Path) -> Cost:
    return sorted((measure(argv, cwd) for _ in range(times)), key=lambda cost: cost.wall)[times // 2]


def verdicts(gate: Any) -> dict[str, str]:
    """Detected, undetected or invalid, by mutant id."""
    classes = {"killed": "detected", "timeout": "detected", "survived": "undetected", "no_coverage": "undetected"}
    return {mutant["id"]: classes.get(mutant["status"], mutant["status"]) for mutant in gate["mutants"]}
