"""What CI machines do to a run, for every adapter. None may pass falsely, leave a process or harm a file."""

import os
import shutil
import signal
from pathlib import Path

import pytest

from tests.support import processes_under, wait_for

GO = {
    "a.go": "package a\n\nfunc Add(a int) int { return a + a }\n",
    "go.mod": "module a\n\ngo 1.22\n",
    "a_test.go": 'package a\n\nimport "testing"\n\nfunc TestAdd(t *testing.T) { if Add(1) != 2 { t.Fail() } }\n',
}
# The first file of each is its source.
PORTS = {
    "go": GO,
    "gremlins": GO,
    "mutmut": {"src/a.py": "def add(a): return a + a\n"},
    "strykerjs": {"src/a.ts": "const a = 1 + 1;\n"},
    "stryker-net": {"A.cs": "class A { int a = 1 + 1; }\n", "A.csproj": "", "tests/Tests.csproj": ""},
    "cargo-mutants": {"src/lib.rs": "fn add(a: i32) -> i32 { a + a }\n"},
    "pit": {"src/main/java/A.java": "class A { int a = 1 + 1; }\n"},
    "report": {"a.ts": "const a = 1 + 1;\n"},
}
NEEDS = {"go": "go", "gremlins": "go", "strykerjs": "node"}
STRYKER_JS = 'require("child_process").spawnSync("stryker", process.argv.slice(2), { stdio: "inherit" }).signal && process.kill(process.pid, "SIGKILL");'


@pytest.fixture
def port(request, repo, monkeypatch):
    repo.tool = tool = request.param
    for name, text in PORTS[tool].items():
        repo.write(f"port/{name}", text)
    repo.gate(
        "app",
        tool=tool,
        path="port",
        verify=False,
        **({"command": ["tool"], "report": "out.json"} if tool == "report" else {}),
    )
    repo.write(".gitignore", "node_modules\ntarget\nout.json\n")
    if tool == "strykerjs":
        repo.write("port/node_modules/@stryker-mutator/core/package.json", '{"version": "9.6.1"}')
        repo.write("port/node_modules/@stryker-mutator/core/bin/stryker.js", STRYKER_JS)
    repo.commit()
    monkeypatch.setenv("REAL_GO", shutil.which("go") or "")
    monkeypatch.setenv("STARTED", str(repo.outside / "started"))
    # Spelt so that it is not turned to lead into a private copy.
    monkeypatch.setenv("SOURCE", f"/.{repo.root}/port/{next(iter(PORTS[tool]))}")
    repo.install(
        "faulty_tool.py", "go", "gremlins", "mutmut", "python", "stryker", "dotnet", "cargo", "rustc", "mvn", "tool"
    )
    yield repo
    wait_for(lambda: not processes_under(repo.root), 5)
    assert repo.git("status", "--porcelain", check=False) == ""


every_tool = pytest.mark.parametrize(
    "port",
    [pytest.param(tool, marks=[pytest.mark.needs(NEEDS[tool])] if tool in NEEDS else []) for tool in PORTS],
    indirect=True,
)


# For the checks that happen before or after any adapter's work.
any_one_tool = pytest.mark.parametrize("port", ["cargo-mutants"], indirect=True)


def run(port, fault, *options):
    port.monkeypatch.setenv("FAULT", fault)
    return port.judged("run", "--no-cache", *options)


@pytest.mark.parametrize("fault", ["grandchildren", "flood", "invalid UTF-8", "environment"])
@every_tool
def test_a_messy_tool_still_gets_its_verdict(port, fault):
    port.monkeypatch.setenv("DEPLOY_KEY", "hunter2-hunter2")
    gate = run(port, fault)
    assert (gate.code, gate["counts"]["killed"]) == (0, 1)
    written = [path for path in (port.root / "build").rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in written) < 100e6
    assert not any(b"hunter2" in path.read_bytes() for path in written)


@pytest.mark.parametrize(
    ("fault", "code", "code_for_go"),
    [
        ("no report", "no-report", "build-failed"),
        ("cut report", "invalid-report", "command-failed"),
        ("killed", "command-killed", "command-killed"),
    ],
)
@every_tool
def test_a_broken_run_is_an_error(port, fault, code, code_for_go):
    gate = run(port, fault)
    assert (gate["status"], gate.error) == ("error", code_for_go if port.tool == "go" else code)


@every_tool
def test_the_last_runs_report_does_not_stand_in_for_this_ones(port):
    assert run(port, "none").code == 0
    assert run(port, "no report").code == 2


@every_tool
def test_an_unsupported_version(port):
    if port.tool == "strykerjs":
        port.write("port/node_modules/@stryker-mutator/core/package.json", '{"version": "8.7.1"}')
    gate = run(port, "old version")
    assert gate.error == ("newer-format" if port.tool == "report" else "unsupported-version")


@every_tool
def test_a_source_that_is_edited_during_the_run(port):
    gate = run(port, "source edited")
    assert gate.error in ("changed-during-run", "stale-report")
    port.git("checkout", "port")


@every_tool
def test_a_hang(port):
    gate = run(port, "hang", "--timeout", "4")
    assert gate.error == "command-timeout"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@every_tool
def test_a_signal(port, number):
    port.monkeypatch.setenv("FAULT", "hang")
    process = port.start("run", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_for((port.outside / "started").exists, 120)
    process.send_signal(number)
    assert ("interrupted" in process.communicate()[0], process.returncode) == (True, 130)
    assert not (port.root / "build/mutagate/latest.json").exists()


@every_tool
def test_two_runs_at_once_take_turns(port):
    port.monkeypatch.setenv("FAULT", "overlap")
    processes = [port.start("run", "--no-cache") for _ in range(2)]
    assert [(process.communicate()[0].count(" passed "), process.returncode) for process in processes] == [(1, 0)] * 2


@any_one_tool
def test_an_output_folder_that_cannot_be_made_costs_no_run(port):
    (port.outside / "file").touch()
    result = port("run", "--output-dir", port.outside / "file/out")
    assert (result.error, (port.outside / "started").exists()) == ("os-error", False)


@any_one_tool
def test_a_full_disk(port):
    def full(_):
        raise OSError(28, "No space left on device")

    port.monkeypatch.setattr(os, "fsync", full)
    result = port("run")
    assert (result.error, "No space left on device" in result.text) == ("os-error", True)
    assert not (port.root / "build/mutagate/latest.json").exists()


@pytest.mark.parametrize("state", ["no repository", "no commits", "another owner"])
@any_one_tool
def test_a_run_needs_no_git_and_since_says_what_it_lacks(port, state):
    (port.root / ".git").rename(port.outside / "git")
    if state != "no repository":
        port.git("init", "-q")
    with port.monkeypatch.context() as patch:
        if state == "another owner":
            patch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
        result, since = port("run", "--format", "json"), port("run", "--since", "main")
    assert (result.code, result.json["git"]) == (
        0,
        {"revision": None, "dirty": True} if state == "no commits" else None,
    )
    assert since.error == ("git-history" if state == "no commits" else "git-unavailable")
    assert {"no repository": "git init", "no commits": "no commit `main`", "another owner": "safe.directory"}[
        state
    ] in since.err
    shutil.rmtree(port.root / ".git", ignore_errors=True)
    (port.outside / "git").rename(port.root / ".git")


@any_one_tool
def test_git_is_not_installed(port):
    (port.outside / "only").mkdir()
    for program in filter(None, map(shutil.which, ("node", "gcc"))):
        (port.outside / "only" / Path(program).name).symlink_to(program)
    process = port.start("run", env=os.environ | {"PATH": f"{port.outside}/bin:{port.outside}/only"})
    assert (" passed " in process.communicate()[0], process.returncode) == (True, 0)


@any_one_tool
def test_kill_9_leaves_no_temporary_folder(port):
    temp = port.outside / "temp"
    temp.mkdir()
    process = port.start("run", env=os.environ | {"FAULT": "hang", "TMPDIR": str(temp)})
    wait_for((port.outside / "started").exists)
    assert list(temp.iterdir())
    process.kill()
    process.communicate()
    wait_for(lambda: not list(temp.iterdir()))
