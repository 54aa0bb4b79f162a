"""Ordinary Python projects on which `mutmut run` is wrong."""

import sys

import pytest

SOURCE = "def add(a, b):\n    return a + b\n\ndef big(a):\n    return a > 10\n"
TEST_ADD = "from lib import add, big\n\ndef test_add():\n    assert add(1, 2) == 3\n\n"
SURVIVORS_OF_BIG = ["10", ">"]


def project(repo, tests, *, source=SOURCE, mutmut="", pytest_options="", **keys):
    config = f"[tool.pytest.ini_options]\n{pytest_options}\n[tool.mutmut]\nsource_paths = ['src']\n{mutmut}\n"
    repo.write("port/pyproject.toml", config)
    repo.write("port/src/lib/__init__.py", source)
    repo.write("port/tests/test_lib.py", TEST_ADD + tests)
    repo.gate("app", tool="mutmut", path="port", python=sys.executable, **keys)
    return repo


def originals(gate):
    assert gate["complete"], gate.said
    return sorted(mutant["original"] for mutant in gate.survivors)


def test_a_test_that_needs_an_earlier_one_kills_nothing(repo):
    tests = "SEEN = {}\n\ndef test_first():\n    SEEN['a'] = 1\n\ndef test_second():\n    big(1)\n    SEEN.pop('a')\n"
    gate = project(repo, tests).judged("run")
    assert (originals(gate), "test_second fails under the tool" in gate.said) == (SURVIVORS_OF_BIG, True)


def test_a_folder_left_by_an_earlier_run_kills_nothing(repo):
    tests = "import os\n\ndef test_big():\n    os.mkdir('out')\n    big(1)\n    os.rmdir('out')\n"
    assert originals(project(repo, tests).judged("run")) == SURVIVORS_OF_BIG


@pytest.mark.parametrize("addopts", ["--cov=lib --cov-fail-under=100", "-n 2"])
def test_coverage_and_xdist_in_addopts_change_nothing(repo, addopts):
    project(repo, "def test_big():\n    big(1)\n", pytest_options=f"addopts = '{addopts}'")
    assert originals(repo.judged("run")) == SURVIVORS_OF_BIG


def test_a_cached_result_hides_no_kill(repo):
    source = f"{SOURCE}\nLIMIT_IS_BIG = big(10), big(11)\n"
    tests = "import lib\n\ndef test_big():\n    big(0)\n    assert lib.LIMIT_IS_BIG == (False, True)\n"
    gate = project(repo, tests, source=source).judged("run")
    assert (gate.code, gate["counts"]["overturned"]) == (0, 2)
    assert repo("verify", "app", "--all").code == 1
    again = repo.judged("run")
    assert (again["reused"], again["counts"]["overturned"], again["counts"]["not_checked"]) == (True, 2, 0)


def test_code_that_runs_in_a_child_process_is_tested(repo):
    tests = (
        "import subprocess, sys\n\ndef test_big():\n"
        "    subprocess.run([sys.executable, '-c', 'from lib import big; assert big(11) and not big(10)'], check=True)\n"
    )
    gate = project(repo, tests, env={"PYTHONPATH": "src"}).judged("run")
    assert (gate.code, gate["counts"]["killed"]) == (0, 3)


def test_a_slow_fixture_is_no_timeout(repo):
    tests = (
        "import pytest, time\n\n@pytest.fixture\ndef slow():\n    time.sleep(2)\n\n"
        "def test_big(slow):\n    assert big(11)\n"
    )
    project(repo, tests, mutmut="timeout_multiplier = 1\ntimeout_constant = 0.5")
    gate = repo.judged("run")
    assert [(mutant["original"], mutant.get("tool_status")) for mutant in gate.survivors] == [(">", "timeout")]


def test_tests_that_fail_only_under_mutmut_are_not_called_red(repo):
    repo.write("port/conftest.py", "import pytest\n\n@pytest.fixture\ndef limit():\n    return 10\n")
    gate = project(repo, "def test_big(limit):\n    assert not big(limit)\n").judged("run")
    assert (gate.error, "also_copy" in gate["reason"]) == ("tool-baseline", True)


@pytest.mark.parametrize("setting", ["mutate_only_covered_lines = true", "do_not_mutate_patterns = ['a > 10']"])
def test_code_that_mutmuts_config_hides_is_listed_and_the_setting_is_named(repo, setting):
    gate = project(repo, "", mutmut=setting).judged("run")
    [left_out] = gate["left_out"]
    assert (left_out["scope"], left_out["reason"]) == ("big", "the tool made no mutant of it")
    assert setting.split()[0] in gate.said


def test_edition_2_fails_on_new_unmutated_functions_only(repo):
    source = (
        "import functools\n\ndef add(a, b):\n    return a + b\n\n@functools.cache\ndef big(a):\n    return a > 10\n"
    )
    gate = project(repo, "", source=source, verify=False).judged("run")
    assert (gate.code, gate["counts"]["unmutated_statements"], "edition: 2" in gate["advice"][0]) == (0, 1, True)
    project(repo, "", source=source, verify=False, edition=2, runner="mutmut")
    assert [(m["scope"], m["status"]) for m in repo.judged("run").survivors] == [("big", "unmutated")]
    assert (repo("baseline", "app").code, repo("run").code) == (0, 0)
    repo.edit("port/src/lib/__init__.py", "import functools", "import functools  # moves nothing that matters\n")
    assert repo("run").code == 0
    repo.edit("port/src/lib/__init__.py", "a > 10", "a > 11")
    assert repo("run").code == 1
    repo.edit("gates/app.yaml", "edition: 2", "edition: 2\nunmutated: warn")
    assert repo.judged("run").survivors == []


def test_an_entry_with_the_span_that_an_f_string_had_before_still_matches(repo):
    source = f'{SOURCE}\ndef greet(name):\n    text = f"hi {{name}}"\n    return text\n'
    project(repo, "import lib\n\ndef test_greet():\n    lib.greet('a')\n", source=source, mutate=["src/**"])
    [mutant] = [mutant for mutant in repo.judged("run").survivors if mutant["scope"] == "greet"]
    assert (mutant["original"], mutant["check"]) == ('f"hi {name}"', "confirmed")
    repo("approve", "app", mutant["id"], "--reason", "Nothing reads the text.")
    assert repo.judged("run").states == ["used"]
    repo.edit("allowlists/app.yaml", 'original: "f\\"hi', 'original: "hi')
    repo.edit("allowlists/app.yaml", "at: 5", "at: 7")
    assert repo.judged("run").states == ["used"]
