import json
import subprocess
import sys

import pytest

from mutagate.engines.by_edit.suite_output import read_ending
from mutagate.engines.python.listing.diff import change_between
from mutagate.system.process.runner import Outcome

# Allowlists store these spans and names. A change to any of them is a change of format.
GOLDEN = [
    ("a < b", "a <= b", "<", "<=", "ConditionalBoundary"),
    ("a == b", "a != b", "==", "!=", "ConditionalNegation"),
    ("a is b", "a is not b", "is", "is not", "ConditionalNegation"),
    ("a not in b", "a in b", "not in", "in", "ConditionalNegation"),
    ("a // b", "a / b", "//", "/", "Arithmetic"),
    ("a << b", "a >> b", "<<", ">>", "Bitwise"),
    ("a and b", "a or b", "and", "or", "Logical"),
    ("a += b", "a -= b", "+=", "-=", "Assignment"),
    ("a += b", "a = b", "+=", "=", "SelfAssignment"),
    ("break", "return", "break", "return", "LoopControl"),
    ("f(True)", "f(False)", "True", "False", "BooleanLiteral"),
    ("a = 1e-3", "a = 1.001", "1e-3", "1.001", "NumberLiteral"),
    ("a = 'b c'", "a = 'XXb cXX'", "'b c'", "'XXb cXX'", "StringLiteral"),
    ("a = 'b'", "a = 'B'", "'b'", "'B'", "StringCase"),
    ("a = f(b)", "a = None", "f(b)", "None", "ValueToNone"),
    ("a = b or None", "a = None", "b or None", "None", "ValueToNone"),
    ("a = None if b else c", "a = None", "None if b else c", "None", "ValueToNone"),
    ("f(g(a))", "f(None)", "g(a)", "None", "ValueToNone"),
    ("a = None", 'a = ""', "None", '""', "NoneToValue"),
    ("f(self.a, self.b)", "f(self.b)", "self.a,", "", "ArgumentRemoval"),
    ("f(a, None)", "f(None)", "a,", "", "ArgumentRemoval"),
    ("f(None, b=1)", "f(None, )", "b=1", "", "ArgumentRemoval"),
    ("a = not b", "a = b", "not", "", "NegationRemoval"),
    ("a.lower()", "a.upper()", "lower", "upper", "MethodSwap"),
    ("dict(a=1)", "dict(aXX=1)", "a", "aXX", "KeywordName"),
    ("a if b else c", "a if (b) and False else c", "b", "(b) and False", "ConditionFalse"),
    ("a if (b) else c", "a if (b) or True else c", ")", ") or True", "ConditionTrue"),
    ('f"it\'s {a + 1}"', 'f"it\'s {a - 1}"', "+", "-", "Arithmetic"),
    ("f\"{a['k']}\"", "f\"{a['XXkXX']}\"", "'k'", "'XXkXX'", "StringLiteral"),
    ("match a:\n  case 1: b\n  case 2: c", "match a:\n  case 2: c", "case 1: b", "", "CaseRemoval"),
]


@pytest.mark.parametrize(("before", "after", "original", "replacement", "mutator"), GOLDEN)
def test_the_edit_and_its_name(before, after, original, replacement, mutator):
    text = f"def f():\n {before}"
    change = change_between(text, f"def f():\n {after}")
    assert (text[change.start : change.end], change.replacement, change.mutator) == (original, replacement, mutator)


@pytest.fixture
def port(repo):
    repo.write("port/pyproject.toml", "[tool.mutmut]\nsource_paths = ['src']\n")
    repo.write("port/src/lib/__init__.py", "def double(n):\n    return n + n\n")
    repo.write("port/tests/test_lib.py", "from lib import double\n\ndef test_double():\n    assert double(2) == 4\n")
    repo.gate("app", tool="mutmut", path="port", python=sys.executable)
    return repo


def test_unmutated_and_unreached_functions_and_odd_files(port):
    source = "\ufeffimport functools\n\nclass A:\n    @property\n    def p(self):\n        return 1 + 1\n\n    # def f\n    @staticmethod\n    async def f(é):\n        return '😀' * é  # why\n\ndef g(a):\n    return a - a\n\ndef g(a):\n    return -a\n"
    port.write("port/src/lib/odd.py", source.replace("\n", "\r\n").encode())
    gate = port.judged("run")
    assert [item["scope"] for item in gate["left_out"]] == ["A.p", "g"]  # the first of the two
    assert [(m["scope"], m["line"], m["column"], m["original"], m["status"]) for m in gate.survivors] == [
        ("A.f", 11, 16, "'😀'", "no_coverage"),
        ("A.f", 11, 20, "*", "no_coverage"),
        ("g", 17, 12, "-", "no_coverage"),
    ]


def test_mutmuts_own_results_are_neither_trusted_nor_lost(port):
    subprocess.run([sys.executable, "-m", "mutmut", "run"], cwd=port.root / "port", check=True, capture_output=True)
    theirs = port.read("port/mutants/src/lib/__init__.py.meta")
    assert port.judged("check", "app", "--report", "port/mutants").code == 0
    port.edit("port/tests/test_lib.py", "double(2) == 4", "double(0) == 0")
    [survivor] = port.judged("run").survivors
    assert port.read("port/mutants/src/lib/__init__.py.meta") == theirs
    old = port.write("old.json", json.dumps([{"mutant": "lib.x_double__mutmut_1", "reason": "From before."}]))
    assert survivor["id"] in port("import", "app", old, "--dry-run").out
    port.edit("port/src/lib/__init__.py", "n + n", "n + n + 0")
    assert port.judged("check", "app", "--report", "port/mutants").error == "stale-report"


def test_a_mutants_folder_of_the_users_own_is_left_alone(port):
    port.write("port/mutants/notes.txt", "mine")
    assert port.judged("run").error == "folder-in-use"
    port.edit("gates/app.yaml", "tool:", "sandbox: true\ntool:")
    assert (port("run").code, port.read("port/mutants/notes.txt")) == (0, "mine")


def test_test_ids_that_change_earn_no_kill(port):
    port.write(
        "port/tests/test_lib.py",
        "import os, pytest\nfrom lib import double\n\n@pytest.mark.parametrize('n', "
        "[os.urandom(8).hex()])\ndef test_nothing(n, request):\n    double(1)\n",
    )
    port.write(
        "port/tests/conftest.py", "import sys\n\ndef pytest_unconfigure():\n    sys.modules.pop('test_lib', None)\n"
    )
    gate = port.judged("run")
    assert gate.error == "unsound-test"


@pytest.mark.parametrize(
    ("file", "text", "code"),
    [
        ("pyproject.toml", "[tool.mutmut]\nsource_paths = 'src'\n", "invalid-tool-config"),
        ("tests/test_lib.py", "", "no-tests"),
        ("tests/test_lib.py", "import missing\n", "red-baseline"),
        ("tests/test_lib.py", "def test_nothing():\n    pass\n", "nothing-tested"),
    ],
)
def test_each_way_to_fail_is_named(port, file, text, code):
    port.write(f"port/{file}", text)
    assert port.judged("run").error == code
    assert not (port.root / "port/mutants").exists()


@pytest.mark.parametrize("verbosity", ["-v", "-qq"])
def test_no_tests_are_named_at_any_verbosity(port, verbosity):
    port.write("port/tests/test_lib.py", "")
    port.write("port/pytest.ini", f"[pytest]\naddopts = {verbosity}\n")
    assert port.judged("run").error == "no-tests"


def test_a_users_own_pytest_command_may_find_no_tests(tmp_path):
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert read_ending(Outcome(done.returncode, 1, done.stdout, "", None)).ending == "missing"


def test_an_environment_without_mutmut_is_not_run(port):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", port.root / "port/.venv"], check=True)
    port.gate("app", tool="mutmut", path="port")
    gate = port.judged("run")
    assert (gate["status"], gate.code) == ("not_run", 2)
    assert "pip install 'mutmut>=3.8,<3.9'" in gate["reason"]


def test_a_weakened_helper_that_looks_like_source_retests_what_its_tests_reach(port):
    port.write("port/pyproject.toml", "[tool.mutmut]\nsource_paths = ['src']\nalso_copy = ['helper.py']\n")
    port.write("port/helper.py", "def check(value):\n    assert value == 4\n")
    test = "from helper import check\nfrom lib import double\n\ndef test_double():\n    check(double(2))\n"
    port.write("port/tests/test_lib.py", test)
    port.commit()
    port.edit("port/helper.py", "== 4", "is not None")
    gate = port.judged("run", "--since", "HEAD")
    assert (gate.code, [mutant["scope"] for mutant in gate.survivors]) == (1, ["double"])
