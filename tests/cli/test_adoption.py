"""init, doctor, and installing."""

import os
import shutil
import signal
import subprocess
import sys
import types
import zipfile

import pytest
import yaml

from mutagate.system.process import posix
from tests.support import PROJECT, app


@pytest.mark.needs("go")
def test_a_new_repository_ends_green_with_no_file_edited_by_hand(repo):
    repo.add_port("go")
    shutil.rmtree(repo.root / "allowlists")
    repo.write("py/pyproject.toml", '[project]\nname = "shapes"\nversion = "1"\n')
    repo.write("py/shapes/__init__.py", "def is_big(n):\n    return n > 9\n")
    repo.write("py/tests/test_shapes.py", "from shapes import is_big\n\ndef test_big():\n    assert is_big(99)\n")
    assert repo("init").code == 0
    assert (repo("doctor").code, repo("run").code) == (0, 1)
    assert [repo("baseline", name).code for name in ("go", "python")] == [0, 0]
    assert repo("run").code == 0


def test_init_overwrites_nothing(repo):
    for name in ("typescript", "csharp"):
        repo.add_port(name)
    repo.write("noxfile.py", "# mine\n")
    repo.gate("mine", tool="stryker-net", path="ports/csharp")
    out = repo("init", "--ci", "gitlab").out
    assert (repo.read("noxfile.py"), "from mutagate.nox import register" in out) == ("# mine\n", True)
    assert sorted(path.name for path in (repo.root / "gates").iterdir()) == ["mine.yaml", "typescript.yaml"]
    assert yaml.safe_load(repo.read(".gitlab/mutagate.yml"))["mutagate-shard"]["parallel"] == 3
    assert "wrote" not in repo("init", "--ci", "gitlab").out


@pytest.mark.needs("actionlint")
def test_the_github_workflow_passes_actionlint(repo):
    for name in ("python", "go", "typescript", "csharp"):
        repo.add_port(name)
    repo("init", "--ci", "github")
    result = subprocess.run(["actionlint"], capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout) == (0, "")
    assert (
        "setup-go" in repo.read(".github/workflows/mutagate.yml"),
        "cargo" in repo.read(".github/workflows/mutagate.yml"),
    ) == (True, False)


def test_doctor_names_each_gap_with_its_remedy(repo):
    repo.write("port/a.go", "package a\n")
    repo.gate("missing", tool="gremlins", path="port", env={"PATH": "/nonexistent"})
    repo.gate("wrong", tool="go", path="port", mutate=["*.rs"])
    result = repo("doctor")
    assert (
        result.code,
        "go install github.com/go-gremlins" in result.out,
        "[pattern-matches-nothing]" in result.out,
    ) == (
        2,
        True,
        True,
    )


def test_the_wheel_holds_every_file_of_the_package(tmp_path):
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, PROJECT], check=True)
    [wheel] = tmp_path.glob("*.whl")
    paths = (path for path in (PROJECT / "src").rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    assert {path.relative_to(PROJECT / "src").as_posix() for path in paths} <= set(zipfile.ZipFile(wheel).namelist())


def test_two_ports_never_share_a_name_and_a_second_init_adds_nothing(repo):
    for folder in ("svc/api", "svc-api", "svc/api/driver", "examples/one", "parity/go"):
        repo.write(f"{folder}/go.mod", "module a\n")
    assert repo("init", "--format", "json").json["written"] == [
        "gates/go-svc-api.yaml",
        "gates/go-svc-api-2.yaml",
        "noxfile.py",
    ]
    assert repo("init", "--format", "json").json["written"] == []


def test_doctor_runs_the_tests(repo):
    app(
        repo,
        "const a = 1 + 2;\n",
        test=["sh", "-c", "echo '⠋ working'; echo 'Error: no database'; seq 40; exit 1"],
        mutate=["*.ts"],
    )
    result = repo("doctor")
    assert (result.error, result.out.splitlines()[1]) == ("red-baseline", "│ Error: no database")


def test_on_windows_only_the_commands_that_start_a_tool_are_refused(repo):
    app(repo, "const a = b > c; // survives\n")
    repo.monkeypatch.setattr(posix, "sys", types.SimpleNamespace(platform="win32"))
    for module, name in ((signal, "SIGHUP"), (os, "killpg"), (os, "set_blocking")):
        repo.monkeypatch.delattr(module, name)
    assert repo.check().code == 1
    repo.approve_all()
    assert [repo(command).code for command in ("lint", "prune")] + [repo.check().code, repo("report").code] == [0] * 4
    assert "Run it in WSL" in repo.judged("run")["reason"]
