"""`runner: mutagate`."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.measure import verdicts
from benchmarks.python_runner import verdict_by_edit
from tests.support import processes_under, tree_state, wait_for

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
    assert processes_under(repo.outside) == []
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


def test_tests_that_need_an_earlier_one_kill_only_what_they_check(repo):
    tests = (
        "SEEN = {}\n\ndef test_first():\n    SEEN['big'] = big(11)\n\n"
        "def test_second():\n    big(1)\n    assert SEEN['big']\n"
    )
    gate = project(repo, tests).judged("run")
    assert (originals(gate), "test_second" in gate.said) == ([">"], True)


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
    assert log.read_text() == ".."  # the trace and the server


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


def test_forks_do_not_share_the_position_of_an_open_file(repo):
    repo.write("port/numbers.txt", "1 2")
    tests = """AT_IMPORT = open('numbers.txt')

@pytest.fixture(scope='session')
def stream():
    time.sleep(0.05)
    return open('numbers.txt')

def test_big(stream):
    one, two = stream.read().split()
    assert AT_IMPORT.read()
    big(1)
"""
    gate = project(repo, tests).judged("run")
    assert (originals(gate), gate["notes"]) == (["10", ">"], [])


def test_a_connection_that_is_made_at_import_is_not_shared(repo):
    tests = "import socket\nOURS, THEIRS = socket.socketpair()\nTHEIRS.send(b'1')\n\ndef test_big():\n    OURS.setblocking(False)\n    big(int(OURS.recv(1)))\n"
    gate = project(repo, tests).judged("run")
    assert (originals(gate), gate["notes"]) == (["10", ">"], [])


def test_a_folder_that_is_made_at_import_stays_for_the_tests(repo):
    tests = "import tempfile\nFOLDERS = tempfile.mkdtemp(), tempfile.mkdtemp(dir='.')\n\ndef test_big():\n    assert all(map(os.path.isdir, FOLDERS))\n    big(1)\n"
    gate = project(repo, tests).judged("run")
    assert (originals(gate), gate["notes"]) == (["10", ">"], [])


def test_an_import_works_while_open_is_mocked(repo):
    repo.write("port/late.py", "def half(a):\n    return a / b\nb = True\n")
    tests = "from unittest import mock\n\ndef test_late():\n    with mock.patch('builtins.open') as fake, mock.patch('os.open'):\n        import late\n        assert late.half(4) == 4\n    assert not fake.called\n"
    assert project(repo, tests, mutate=["late.py"]).judged("run")["counts"]["killed"] >= 1


def test_the_mutant_is_in_the_file_for_whatever_reads_it(repo):
    source = "import inspect\nprint(\n    inspect,\n)\ndef add(a, b):\n    return a + b\n\ndef never_run(a):\n    return a * a\n"
    tests = "def test_text():\n    assert inspect.getsource(never_run) == 'def never_run(a):\\n    return a * a\\n'\n"
    gate = project(repo, tests, source).judged("run")
    assert {mutant["line"] for mutant in gate.survivors} == {2, 3}


def test_a_session_that_fails_only_at_its_end_kills(repo):
    repo.write(
        "port/conftest.py",
        "SEEN = []\ndef pytest_sessionfinish(session):\n    if SEEN != [True]:\n        session.exitstatus = 1\n",
    )
    gate = project(repo, "import conftest\n\ndef test_big():\n    conftest.SEEN.append(big(11))\n").judged("run")
    assert originals(gate) == [">"]


def test_a_timeout_lets_a_fixture_tear_down(repo):
    lock = str(repo.outside / "lock")
    source = f"{SOURCE}\ndef drain(items):\n    while items:\n        items.pop()\n"
    tests = f"@pytest.fixture\ndef lock():\n    os.mkdir({lock!r})\n    yield\n    os.rmdir({lock!r})\n\ndef test_drain(lock):\n    drain([1])\n"
    gate = project(repo, tests, source).judged("run", "--jobs", "1")
    assert (gate["counts"]["timeout"], (repo.outside / "lock").exists()) == (1, False)


def test_ctrl_c_lets_a_fixture_tear_down(repo):
    lock = repo.outside / "lock"
    tests = f"@pytest.fixture\ndef lock():\n    yield\n    if os.path.exists({str(lock)!r}):\n        os.rmdir({str(lock)!r})\n\ndef test_big(lock):\n    if big(10):\n        os.mkdir({str(lock)!r})\n        time.sleep(60)\n"
    process = project(repo, tests).start("run", "--jobs", "1")
    wait_for(lock.exists)
    process.terminate()
    process.communicate()
    assert (lock.exists(), processes_under(repo.outside)) == (False, [])


@pytest.mark.parametrize(
    "hook",
    [
        "import sys; sys.path.append({folder!r} + '/far')",
        "import sys, importlib.util as u\nclass Finder:\n    def find_spec(name, *_):\n        return u.spec_from_file_location(name, {folder!r} + '/far/pkg/__init__.py') if name == 'pkg' else None\nsys.meta_path.append(Finder)",
    ],
    ids=["path", "finder"],
)
def test_an_editable_install_of_another_folder_leads_to_the_copy(repo, hook):
    repo.write("../site/editable.py", hook.format(folder=str(repo.root)))
    repo.write("far/pkg/__init__.py", "")
    tests = f"def test_where():\n    import pkg\n    assert not pkg.__file__.startswith({str(repo.root)!r})\n"
    gate = project(repo, tests, env={"PYTHONPATH": str(repo.outside / "site")}, args=["-p", "editable"]).judged("run")
    assert (originals(gate), gate["notes"]) == (["10", ">"], [])


def test_tests_that_pass_only_in_the_users_tree_run_there_and_nothing_is_lost(repo):
    repo.write("port/data.txt", "mine")
    tests = f"""def test_big():
    assert os.getcwd() == {str(repo.root / "port")!r} and not os.path.exists('litter')
    if big(10):
        open('litter', 'w').write('left')
        open('data.txt', 'w').write('changed')
    assert big(11)
"""
    before = tree_state(project(repo, tests).root)
    gate = repo.judged("run")
    assert (originals(gate), tree_state(repo.root)) == ([">"], before)
    moved = {path.name: path.read_text() for path in repo.root.glob("build/**/moved/port/*")}
    assert moved == {"litter": "left", "data.txt": "changed"}
    assert ["own tree" in gate["notes"][0], "port/litter" in gate["notes"][1]] == [True, True]
    assert project(repo, tests, sandbox=True).judged("run").error == "red-baseline"


def test_tests_that_load_the_users_file_by_its_path_still_meet_the_mutants(repo):
    tests = f"import runpy\n\ndef test_big():\n    from importlib.machinery import SourceFileLoader\n    assert SourceFileLoader('x', {str(repo.root / 'port/lib.py')!r}).load_module().big(11)\n"
    assert originals(project(repo, tests).judged("run")) == [">"]
