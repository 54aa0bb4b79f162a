"""What every engine has to get right, whatever a mutant makes the tests do.

Each project has three functions with one mutant each. The tests check `Checked`, only call `Unchecked`, and do
something harmful when the mutant of `Trouble` is on.
"""

import sys
import textwrap
from typing import NamedTuple

import pytest

from mutagate.actions.load import load_port
from mutagate.engines.python.listing.cache import cached_mutants
from mutagate.lab.opening import open_lab
from mutagate.mutation.session import PortSession
from mutagate.project.run_context import RunContext, RunOptions
from mutagate.project.workspace import Workspace
from mutagate.system.errors import MutagateError
from mutagate.system.process.log import CommandLog
from mutagate.system.progress import no_progress
from tests.support import processes_under, tree_state

FUNCTIONS = ("Trouble", "Unchecked", "Checked")
PYTHON_HEADER = """\
import os, shutil, subprocess, time
from lib import *
OUTSIDE = os.environ["OUTSIDE"]
in_trouble = lambda: Trouble(1, 1) != 2
"""
GO_HEADER = """package port
import ("os"; "os/exec"; "strings"; "testing"; "time")
var _, _, _ = exec.Command, strings.Repeat, time.Sleep
var outside = os.Getenv("OUTSIDE")
func inTrouble() bool { return Trouble(1, 1) != 2 }
func exists(path string) bool { _, err := os.Stat(path); return err == nil }
"""


class Scenario(NamedTuple):
    python: str
    go: str
    expected: object  # the status of each function's mutant, or an error's code


def when_in_trouble(python, go, expected, unless_present="litter"):
    """One test, which first makes sure that no earlier mutant has left anything."""
    return Scenario(
        f"def test_it():\n    assert not os.path.exists({python_path(unless_present)})\n    if in_trouble():\n        {python}\n"
        "    Unchecked(1, 2)\n    assert Checked(1, 2) == 3\n",
        f"func TestIt(t *testing.T) {{ if exists({go_path(unless_present)}) {{ t.Fatal() }}; if inTrouble() {{ {go} }}\n"
        "Unchecked(1, 2); if Checked(1, 2) != 3 { t.Fail() } }",
        expected,
    )


def python_path(name):
    return "OUTSIDE" if name == "outside" else repr(name)


def go_path(name):
    return "outside" if name == "outside" else f'"{name}"'


SCENARIOS = {
    "a leftover file": when_in_trouble(
        "os.mkdir('litter')", 'os.Mkdir("litter", 0o700)', ["survived", "survived", "killed"]
    ),
    "a destroyed tree": when_in_trouble(
        "subprocess.run('git reset --hard; git clean -fdx ..; git branch -m gone; rm -r ../gates ./*', shell=True)",
        'exec.Command("sh", "-c", "git reset --hard; git clean -fdx ..; git branch -m gone; rm -r ../gates ./*").Run()',
        ["survived", "survived", "killed"],
    ),
    "a hang": when_in_trouble("time.sleep(3600)", "time.Sleep(time.Hour)", ["timeout", "survived", "killed"]),
    "a crash": when_in_trouble("os.kill(os.getpid(), 9)", "os.Exit(3)", ["killed", "survived", "killed"]),
    "a memory hog": when_in_trouble(
        "hog = b'x' * 400_000_000; time.sleep(3); len(hog)",
        'hog := strings.Repeat("x", 400_000_000); time.Sleep(3 * time.Second); t.Log(hog[len(hog)-1])',
        ["timeout", "survived", "killed"],
    ),
    "a write outside the copy": when_in_trouble(
        "os.mkdir(OUTSIDE)", "os.Mkdir(outside, 0o700)", "unsound-test", "outside"
    ),
    "a test that needs another": Scenario(
        """
        seen = []
        def test_first():
            seen.append(Checked(1, 2))
        def test_second():
            in_trouble(), Unchecked(1, 2)
            assert seen == [3]
        """,
        """var seen int
        func TestFirst(t *testing.T) { seen = Checked(1, 2) }
        func TestSecond(t *testing.T) { inTrouble(); Unchecked(1, 2); if seen != 3 { t.Fail() } }""",
        ["survived", "survived", "killed"],
    ),
    "a flaky test": Scenario(
        """
        def test_steady():
            assert Checked(1, 2) == 3
            in_trouble(), Unchecked(1, 2)
        def test_flaky():
            in_trouble(), Unchecked(1, 2)
            with open(OUTSIDE, "a") as runs:
                runs.write(".")
                assert runs.tell() < 3 or runs.tell() % 2
        """,
        """func TestSteady(t *testing.T) { inTrouble(); Unchecked(1, 2); if Checked(1, 2) != 3 { t.Fail() } }
        func TestFlaky(t *testing.T) {
            inTrouble(); Unchecked(1, 2)
            runs, _ := os.OpenFile(outside, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
            runs.WriteString(".")
            if info, _ := runs.Stat(); info.Size() > 2 && info.Size()%2 == 0 { t.Fail() }
        }""",
        ["survived", "survived", "killed"],
    ),
}


def write_project(repo, engine, scenario):
    keys = {"path": "port", "verify": False, "memory_mb": 300, "env": {"OUTSIDE": str(repo.outside / "shared")}}
    if engine == "go":
        repo.write("port/go.mod", "module port\n\ngo 1.22\n")
        repo.write(
            "port/a.go",
            "package port\n" + "".join(f"func {name}(a, b int) int {{ return a + b }}\n" for name in FUNCTIONS),
        )
        repo.write("port/a_test.go", GO_HEADER + scenario.go)
        repo.gate("app", tool="go", operators=["Arithmetic"], **keys)
    else:
        repo.write("port/lib.py", "".join(f"def {name}(a, b):\n    return a + b\n" for name in FUNCTIONS))
        repo.write("port/test_lib.py", PYTHON_HEADER + textwrap.dedent(scenario.python))
        repo.gate("app", tool="mutmut", edition=2, python=sys.executable, **keys)
    repo.write(".gitignore", ".env\n")
    repo.commit()
    repo.write(".env", "the only copy")
    repo.write(".gitignore", ".env\n# an edit that is not committed\n")


def through_a_run(repo):
    gate = repo.judged("run", "--jobs", "1")
    return gate.error if gate.code == 2 else [mutant["status"] for mutant in gate["mutants"]]


def by_edit(repo):
    port = load_port(Workspace(repo.root), "app")
    mutants = [listed.mutant for listed in cached_mutants(port, "port/lib.py", "lib.", [])]
    with PortSession(
        port, RunContext(RunOptions(workers=1), CommandLog(repo.outside / "logs"), no_progress)
    ) as session:
        lab = open_lab(session.job, session.suite, session.job.copies)
        try:
            return [tested.decision.status for tested in lab.test(mutants)]
        except MutagateError as error:
            return error.code


@pytest.mark.parametrize("engine", ["python", pytest.param("go", marks=pytest.mark.needs("go")), "by edit"])
@pytest.mark.parametrize("name", SCENARIOS)
def test_the_verdicts_are_right_and_the_users_tree_is_untouched(repo, monkeypatch, engine, name):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    expected = SCENARIOS[name].expected
    if (engine, name) == ("by edit", "a flaky test"):
        expected = "unsound-test"  # a test command cannot be told to leave one test out
    write_project(repo, engine, SCENARIOS[name])
    before = tree_state(repo.root)
    assert (by_edit if engine == "by edit" else through_a_run)(repo) == expected
    assert (tree_state(repo.root), processes_under(repo.outside)) == (before, [])
