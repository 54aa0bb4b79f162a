"""init, doctor, and installing."""

import os
import re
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
    out = repo("init", ".", "--ci", "gitlab").out
    assert (repo.read("noxfile.py"), "from mutagate.nox import register" in out) == ("# mine\n", True)
    assert sorted(path.name for path in (repo.root / "gates").iterdir()) == ["mine.yaml", "typescript.yaml"]
    assert yaml.safe_load(repo.read(".gitlab/mutagate.yml"))["mutagate-shard"]["parallel"] == 3
    assert "wrote" not in repo("init", "--ci", "gitlab").out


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


def test_init_gates_the_named_ports_brings_none_back_and_names_what_it_cannot_gate(repo):
    repo.write_all({"one/go.mod": "module a\n", "two/go.mod": "module b\n", "ruby/Gemfile": ""})
    repo.write_all({"one/cmd/driver/main.go": "package main\n", "one/talk/main.go": "package main\n"})
    repo.gate(
        "parity",
        tool="parity",
        scenarios=".",
        reference="a",
        ports={"a": {"path": "one", "driver": ["go", "run", "./talk"]}},
    )
    assert repo("init", "one", "--format", "json").json["written"] == ["gates/go.yaml", "noxfile.py"]
    assert yaml.safe_load(repo.read("gates/go.yaml"))["exclude"] == ["cmd/driver", "talk"]
    assert repo("init", "--ci", "github", "--format", "json").json["written"] == [".github/workflows/mutagate.yml"]
    assert "ruby is a Ruby project" in repo("init").out
    assert repo("init", "three", "--format", "json").json["error"]["code"] == "bad-argument"


def test_sources_outside_the_perimeter_are_named_by_init_doctor_and_a_pull_request(repo):
    repo.monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    repo.write_all({f"{name}.py": "a = 1\n" for name in ("lib", "apps/fees", "old/fees", "other/fees", "scripts/x")})
    repo.write("test_lib.py", "def test_it(): assert __import__('lib').a == 1\n")
    repo.gate("app", tool="mutmut", edition=3, path=".", python=sys.executable, mutate=["lib.py"], exclude=["old"])
    repo.gate("other", tool="mutmut", edition=3, path="other")
    assert "outside the perimeter: apps/ (1 file), scripts/ (1 file)." in repo("init").out
    assert "outside the perimeter: apps/ (1 file)" in repo("doctor", "app").out
    repo.commit()
    repo.write_all({f"{name}.py": "a = 2\n" for name in ("apps/fees", "old/fees", "other/fees", "scripts/x")})
    weakenings = repo("run", "app", "--since", "HEAD", "--format", "json").json["weakenings"]
    assert [weakening["file"] for weakening in weakenings] == ["apps/fees.py"]


RED_TESTS = [
    "def test_red(): assert lib.a == 7\n",
    "class TestRed:\n    @pytest.mark.parametrize('absent', [1])\n    def test_not_collected(self): ...\n",
]


@pytest.mark.parametrize("red_test", RED_TESTS)
def test_a_red_test_can_be_left_out_as_its_error_says(repo, red_test):
    repo.monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    repo.write("port/lib.py", "a = 1\n")
    repo.write("port/test_lib.py", "import lib\ndef test_a(): assert lib.a == 1\n")
    repo.write("port/test_red.py", f"import lib, pytest\n{red_test}")
    keys = {"tool": "mutmut", "edition": 3, "path": "port", "python": sys.executable}
    repo.gate("app", **keys)
    option = re.search(r'add "(.*)" to `args`', repo.judged("run")["reason"])[1]
    repo.gate("app", **keys, args=[option])
    assert repo("run").code == 0


@pytest.mark.parametrize("manifest", ["pyproject.toml", "setup.cfg", "package.json", "pnpm-workspace.yaml"])
def test_a_malformed_manifest_is_named_and_nothing_is_written(repo, manifest):
    repo.write_all({"package.json": "{}", "setup.py": "", "a.py": "", "test_a.py": "def test_a(): ..."})
    repo.write_all({"package.json": '{"name": "a"}', manifest: "[{ broken"})
    result = repo("init")
    assert (result.code, manifest in result.err, (repo.root / "gates").exists()) == (2, True, False)
