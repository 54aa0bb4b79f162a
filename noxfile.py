import sys
from pathlib import Path

import nox

from mutagate.nox import register

# The pytest plugins load only inside a run, which needs POSIX.
_MYPY_FOR_WINDOWS = ["mypy", "--platform", "win32", "--exclude", "engines/python/plugins/"]
_GO_ENGINE = "src/mutagate/engines/go/engine"
_GO_HARNESS = "src/mutagate/engines/go/calls/harness"

register()


@nox.session(python=False, default=False)
def tests(session: nox.Session) -> None:
    """Run the test suite."""
    session.run(sys.executable, "-m", "pytest", "-n", "auto", "--dist", "worksteal", *session.posargs)
    session.run("go", "-C", _GO_ENGINE, "test", "./...")


@nox.session(python=False, default=False)
def quick(session: nox.Session) -> None:
    """Run the tests of the modules that decide something. They start no tool."""
    folders = ["tests/core", "tests/lab", "tests/project", "tests/source", "tests/system"]
    session.run(sys.executable, "-m", "pytest", "-q", "-m", "not slow", *folders, *session.posargs)


@nox.session(python=False, default=False)
def lint(session: nox.Session) -> None:
    """Run ruff, mypy, import-linter, gofmt and go vet, and lint the allowlists."""
    for tool in (
        ["ruff", "check"],
        ["ruff", "format", "--check"],
        ["mypy"],
        _MYPY_FOR_WINDOWS,
        ["mutagate", "lint"],
    ):
        session.run(sys.executable, "-m", *tool)
    session.run(str(Path(sys.executable).with_name("lint-imports")), "--no-cache")
    for module in (_GO_ENGINE, _GO_HARNESS, "ports/go"):
        if unformatted := session.run("gofmt", "-l", module, silent=True):
            session.error(f"not gofmt-formatted: {unformatted}")
        session.run("go", "-C", module, "vet", "./...")


@nox.session(python=False, default=False)
def bench(session: nox.Session) -> None:
    """Compare the Go engine with its peers: -- MODULE_FOLDER..."""
    session.run(sys.executable, "-m", "benchmarks.go_engine", *session.posargs)


@nox.session(name="bench-ci", python=False, default=False)
def bench_ci(session: nox.Session) -> None:
    """Measure --since, the cache, shards and our overhead on a repository: -- --help"""
    session.run(sys.executable, "-m", "benchmarks.narrowing", *session.posargs)


@nox.session(name="bench-scale", python=False, default=False)
def bench_scale(session: nox.Session) -> None:
    """Measure `check` on 100,000 mutants, and start-up time."""
    session.run(sys.executable, "-m", "benchmarks.scale", *session.posargs)


@nox.session(name="bench-python", python=False, default=False)
def bench_python(session: nox.Session) -> None:
    """Compare the Python runner with `mutmut run`, and with edits in a copy: -- --help"""
    session.run(sys.executable, "-m", "benchmarks.python_runner", *session.posargs)


@nox.session(name="bench-copies", python=False, default=False)
def bench_copies(session: nox.Session) -> None:
    """Measure what 20,000 more files in a repository add to a second run."""
    session.run(sys.executable, "-m", "benchmarks.copies", *session.posargs)


@nox.session(name="bench-pull-requests", python=False, default=False)
def bench_pull_requests(session: nox.Session) -> None:
    """Gate a library's real commits as pull requests, with nothing stored: -- --help"""
    session.run(sys.executable, "-m", "benchmarks.pull_requests", *session.posargs)


@nox.session(name="bench-branch-verdicts", python=False, default=False)
def bench_branch_verdicts(session: nox.Session) -> None:
    """Compare what `--since` blocks with full runs at both commits: -- --help"""
    session.run(sys.executable, "-m", "benchmarks.branch_verdicts", *session.posargs)


@nox.session(name="bench-reuse", python=False, default=False)
def bench_reuse(session: nox.Session) -> None:
    """Replay a project's commits with the store, or time `run --mutant`: -- --help"""
    session.run(sys.executable, "-m", "benchmarks.reuse", *session.posargs)


@nox.session(name="bench-weakenings", python=False, default=False)
def bench_weakenings(session: nox.Session) -> None:
    """Weaken a library's tests at random, and compare the gate with a run that reuses nothing: -- --help"""
    session.run(sys.executable, "-m", "benchmarks.weakenings", *session.posargs)


@nox.session(name="bench-formatting", python=False, default=False)
def bench_formatting(session: nox.Session) -> None:
    """Count the entries that hold when a library is reformatted: -- --help"""
    session.run(sys.executable, "-m", "benchmarks.formatting", *session.posargs)


@nox.session(name="bench-approvals", python=False, default=False)
def bench_approvals(session: nox.Session) -> None:
    """Count the entries that a project's real commits lose: -- --help"""
    session.run(sys.executable, "-m", "benchmarks.approvals", *session.posargs)


@nox.session(name="bench-findings", python=False, default=False)
def bench_findings(session: nox.Session) -> None:
    """Count the findings of full runs, and check the proofs against their kills: -- --help"""
    session.run(sys.executable, "-m", "benchmarks.findings", *session.posargs)


@nox.session(name="bench-suggestions", python=False, default=False)
def bench_suggestions(session: nox.Session) -> None:
    """Remove half of a library's tests, and count the lost kills that `suggest` brings back: -- --help"""
    session.run(sys.executable, "-m", "benchmarks.suggestions", *session.posargs)
