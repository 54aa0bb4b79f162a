"""`runner: mutagate`."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.measure import verdicts
from benchmarks.python_runner import verdict_by_edit
from tests.support import processes_under

SOURCE = "def add(a, b):\n    return a + b\n\ndef big(a):\n    return a > 10\n"
IMPORTS = "import os, pytest, time\nfrom lib import *\n\n"
TEST_ADD = "def test_add():\n    assert add(1, 2) == 3\n\n"


def project(repo, tests, source=SOURCE, config="", **keys):
    repo.write("port/pyproject.toml", config)
    repo.write("port/lib.py", source)
    repo.write("port/test_lib.py", IMPORTS + TEST_ADD + tests)
    repo.gate("app", **{"tool": "mutmut", "edition": 2, "path": "port", "python": sys.executable} | keys)
    return repo


def originals(gate):
    assert gate["complete"], gate.said
    return sorted(mutant["original"] for mutant in gate.survivors)


def test_every_hard_case_gets_the_verdict_of_an_edit(repo, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    repo.add_tree("python_hard")
    repo.gate("app", tool="mutmut", edition=2, path="port", python=sys.executable)
    repo.commit()
    gate = repo.judged("run")
    assert (gate["left_out"], repo.git("status", "--porcelain", "--ignored", "port")) == ([], "")
    assert processes_under(repo.root) == []
    assert [mutant["scope"] for mutant in gate["mutants"] if mutant["status"] == "no_coverage"] == ["unreached"]

    def by_edit(mutant):
        copy = shutil.copytree(repo.root / "port", repo.outside / mutant["id"] / "port")
        return mutant["id"], verdict_by_edit(sys.executable, copy, mutant | {"file": mutant["file"][5:]}, [], 120)

    with ThreadPoolExecutor(2) as pool:
        assert verdicts(gate) == dict(pool.map(by_edit, gate["mutants"]))


def test_one_allowlist_serves_both_runners(example):
    repo = example("python")
    theirs = repo.judged("run")
    repo.edit("gates/python.yaml", "tool:", "runner: mutagate\ntool:")
    ours = repo.judged("run")

    def described(gate):
        return {(mutant["id"], mutant.get("name"), mutant["status"]) for mutant in gate["mutants"]}

    assert described(theirs) < described(ours)
    assert ours.states == theirs.states == ["used"] * 2


def test_a_folder_left_by_a_mutant_is_removed_and_kills_nothing(repo):
    tests = "def test_all():\n    os.mkdir('out')\n    assert add(2, 3) == 5\n    big(1)\n    os.rmdir('out')\n"
    project(repo, tests).edit("port/test_lib.py", TEST_ADD, "")
    assert originals(repo.judged("run")) == ["10", ">"]
    assert not (repo.root / "port/out").exists()


def test_a_file_that_a_test_writes_anew_is_not_taken_for_a_leftover(repo):
    repo.write("port/data.txt", "mine")
    tests = "def test_big():\n    os.remove('data.txt')\n    open('data.txt', 'w').write('mine')\n    assert big(11)\n"
    assert originals(project(repo, tests).judged("run")) == [">"]
    assert repo.read("port/data.txt") == "mine"


def test_tests_that_need_an_earlier_one_kill_only_what_they_check(repo):
    tests = (
        "SEEN = {}\n\ndef test_first():\n    SEEN['big'] = big(11)\n\n"
        "def test_second():\n    big(1)\n    assert SEEN['big']\n"
    )
    gate = project(repo, tests).judged("run")
    assert (originals(gate), "test_second" in gate.said) == ([">"], True)


def test_a_test_that_turns_flaky_is_named(repo):
    counter = repo.write("../runs", "")
    tests = (
        f"def test_big():\n    big(1)\n    with open({str(counter)!r}, 'a') as runs:\n"
        "        runs.write('.')\n        assert runs.tell() not in (3, 4, 6, 7, 9)\n"
    )
    gate = project(repo, tests).judged("run", "--jobs", "1")
    assert gate["counts"].get("killed", 0) <= 1
    assert "test_big" in gate.said


def test_an_endless_loop_times_out_and_a_slow_mutant_does_not(repo):
    source = f"import time\n{SOURCE}\ndef wait(n):\n    while n > 0:\n        n -= 1\n    time.sleep(0)\n"
    gate = project(repo, "def test_wait():\n    wait(2)\n", source).judged("run")
    by_edit = {(m["line"], m["replacement"]): m["status"] for m in gate["mutants"]}
    assert (by_edit[10, "+="], by_edit[11, "1"]) == ("timeout", "survived")


def test_a_slow_session_fixture_is_not_set_up_for_each_mutant(repo):
    log = repo.write("../set-ups", "")
    repo.write("port/conftest.py", f"import os\nLOG = os.open({str(log)!r}, os.O_WRONLY | os.O_APPEND)\n")
    tests = (
        "@pytest.fixture(scope='session')\ndef slow():\n    import conftest\n    os.write(conftest.LOG, b'.')\n"
        "    time.sleep(0.1)\n\ndef test_big(slow):\n    assert big(11) and not big(10)\n"
    )
    assert project(repo, tests).judged("run", "--jobs", "1").code == 0
    assert log.read_text() == "..."  # the two traces and the server


def test_coverage_xdist_and_reports_in_addopts_leave_no_trace(repo):
    config = "[tool.pytest.ini_options]\naddopts = '--cov=lib --cov-fail-under=100 -n 2 --junitxml=junit.xml --ff'\n"
    project(repo, "def test_big():\n    big(1)\n", config=config).commit()
    assert originals(repo.judged("run")) == ["10", ">"]
    assert repo.git("status", "--porcelain", "--ignored", "port") == ""


def test_test_ids_that_change_get_true_verdicts(repo):
    tests = "@pytest.mark.parametrize('n', [os.urandom(8).hex()])\ndef test_big(n):\n    assert big(11)\n"
    assert originals(project(repo, tests).judged("run")) == [">"]


def test_mutmuts_config_and_pragmas_are_honoured(repo):
    source = f"{SOURCE}\nA = 1  # pragma: no mutate\nprint(2)\nB = True\n"
    config = "[tool.mutmut]\nsource_paths = ['lib.py']\ndo_not_mutate_patterns = ['print']\npytest_add_cli_args = ['-k', 'add']\n"
    gate = project(repo, "def test_red():\n    assert False\n", source, config).judged("run")
    assert {mutant["line"] for mutant in gate["mutants"]} == {2, 5, 9}


@pytest.mark.parametrize(
    ("file", "text", "code"),
    [
        ("test_lib.py", "", "no-tests"),
        ("test_lib.py", "import missing\n", "red-baseline"),
        ("test_lib.py", "def test_red():\n    assert False\n", "red-baseline"),
        ("other.py", "def broken(:\n", "cannot-mutate"),
        ("other.py", "# coding: latin-1\nA = 'é'\n".encode("latin-1"), "cannot-mutate"),
    ],
)
def test_each_way_to_fail_is_named(repo, file, text, code):
    project(repo, "").write(f"port/{file}", text)
    assert repo.judged("run").error == code


def test_a_bom_and_crlf_change_nothing(repo):
    source = f"NAME = '😀é' + 'a'\n{SOURCE}"
    clean = project(repo, "def test_big():\n    assert big(11) and NAME[0] == '😀'\n", source).judged("run")
    repo.write("port/lib.py", f"\ufeff{source}".replace("\n", "\r\n").rstrip().encode())
    assert repo.judged("run").statuses == clean.statuses


def test_an_environment_without_pytest_is_not_run(repo):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", repo.root / "port/.venv"], check=True)
    gate = project(repo, "", python=".venv/bin/python").judged("run")
    assert (gate["status"], "pip install 'pytest" in gate["reason"]) == ("not_run", True)
