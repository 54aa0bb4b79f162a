"""Ways to weaken a test that only observation shows, and changes that call for no test."""

import itertools
import sys
from functools import partial

import pytest

from benchmarks.weakenings import compare
from mutagate.actions.load import load_port
from mutagate.mutation.reuse.snapshot import FileReader, describe_unit, unit_id
from mutagate.project.workspace import Workspace
from tests.mutation.test_reuse import counts, go, needs_go  # noqa: F401
from tests.support import LIVE_PORTS

FEE = "def fee(a, b):\n    return a * b\n"
WEAKENINGS = {
    "a fixture with another name": {
        "port/conftest.py": "import pytest\n@pytest.fixture(name='given')\ndef make():\n    return 3\n",
        "port/test_a.py": "from lib import fee\ndef test_fee(given):\n    assert fee(2, given) == 2 * given\n",
    },
    "a shared fixture that ran for an earlier test": {
        "port/conftest.py": "import pytest\n@pytest.fixture(name='given', scope='session')\ndef make():\n    return 3\n",
        "port/test_a.py": "from lib import fee\ndef test_first(given):\n    pass\ndef test_fee(given):\n    assert fee(2, given) == 2 * given\n",
    },
    "a helper with a computed name": {
        "port/tests/cases.py": "def get_one():\n    return 3\n",
        "port/tests/test_a.py": "import cases\nfrom lib import fee\ndef test_fee():\n    b = getattr(cases, 'get_' + 'one')()\n    assert fee(2, b) == 2 * b\n",
    },
    "a helper that runs at collection": {
        "port/tests/cases.py": "def get_one():\n    return 3\n",
        "port/tests/test_a.py": "import cases, pytest\nfrom lib import fee\n@pytest.mark.parametrize('b', [getattr(cases, 'get_' + 'one')()], ids=['one'])\ndef test_fee(b):\n    assert fee(2, b) == 2 * b\n",
    },
    "a constant with a computed name": {
        "port/tests/cases.py": "B_ONE = 3\n",
        "port/tests/test_a.py": "import cases\nfrom lib import fee\ndef test_fee():\n    b = getattr(cases, 'B_' + 'ONE')\n    assert fee(2, b) == 2 * b\n",
    },
    "a prerequisite": {
        "port/test_a.py": "from lib import fee\nGIVEN = []\ndef test_first():\n    GIVEN.append(3)\ndef test_fee():\n    assert fee(2, GIVEN[0]) == 2 * GIVEN[0]\n",
    },
    "a document of another port, read by a child in another language": {
        "other/README.md": "3",
        "gates/other.yaml": "tool: go\npath: other\n",
        "port/test_a.py": "import subprocess\nfrom lib import fee\ndef test_fee():\n    b = int(subprocess.check_output('cat ../other/R*', shell=True))\n    assert fee(2, b) == 2 * b\n",
    },
    "an ignored file outside the port": {
        "data/given": "3",
        ".gitignore": "data\n",
        "port/test_a.py": "from lib import fee\nB = int(open('../data/given').read())\ndef test_fee():\n    assert fee(2, B) == 2 * B\n",
    },
}


def python_port(repo, files, **keys):
    repo.write_all({"port/lib.py": FEE, **files})
    repo.gate("app", **{"tool": "mutmut", "edition": 2, "path": "port", "python": sys.executable, "audit": 0} | keys)
    repo.monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    return repo


@pytest.mark.parametrize("name", WEAKENINGS)
def test_a_kill_is_tested_again_when_what_its_killer_used_changes(repo, name):
    files = WEAKENINGS[name]
    assert python_port(repo, files).judged("run", "app").code == 0
    repo.edit(next(iter(files)), "3", "1")
    assert repo.judged("run", "app").code == 1


@pytest.mark.parametrize(
    ("factor", "is_read"), [("3", False), ("int(lib.__version__)", True), ("int(getattr(lib, '__version__'))", True)]
)
def test_a_new_version_number_matters_only_to_code_that_names_it(repo, factor, is_read):
    tests = f"import lib\nFEE = lib.fee(2, {factor})\ndef test_fee():\n    assert FEE == 2 * {factor}\n"
    python_port(repo, {"port/test_a.py": tests, "port/lib.py": f"__version__ = '3'\n{FEE}"})
    repo("run")
    repo("baseline", "app")
    repo.edit("port/lib.py", "'3'", "'1'")
    gate = repo.judged("run")
    is_kill_lost = any(mutant["scope"] == "fee" for mutant in gate.survivors)
    assert (is_kill_lost, gate["counts"].get("reused", 0) > 0) == (is_read, not is_read)


def test_the_audit_finds_what_cannot_be_observed(repo):
    tests = "import os\nfrom lib import *\ndef test_fee():\n    b = os.stat('../README').st_size\n    assert fee(2, b) == tax(2, b) == 2 * b\n"
    files = {"README": "...", "port/test_a.py": tests, "port/lib.py": FEE + FEE.replace("fee", "tax")}
    python_port(repo, files, audit=1)("run")
    repo.write("README", "....")
    gate = repo.judged("run")
    assert (gate.code, counts(gate), gate["counts"]["audited"], repo.judged("run")["reused"]) == (0, (0, 2), 1, True)
    repo.write("README", ".")
    gate = repo.judged("run")
    assert (len(gate.survivors), gate["counts"]["audited"], "README" in gate["notes"][0]) == (2, 1, True)


def test_a_line_whose_only_test_was_skipped_says_so(repo):
    tests = "import pytest\nfrom lib import *\ndef test_other():\n    pass\n@pytest.mark.skip('needs a database')\ndef test_fee():\n    fee(1, 1)\n"
    [survivor] = python_port(repo, {"port/test_a.py": tests}).judged("run").survivors
    assert survivor["detail"].endswith("test_a.py::test_fee was skipped: needs a database")


@needs_go
def test_so_does_one_in_go(go):  # noqa: F811
    go.edit("port/a_test.go", 'import "testing"', 'import ("testing"; "time")')
    go.edit(
        "port/a_test.go", "{ Mul(2, 3) }", '{ time.Sleep(time.Second / 20); t.Skip("needs a database"); Mul(2, 3) }'
    )
    [survivor] = go.judged("run").survivors
    assert survivor["detail"].endswith("TestMul was skipped: needs a database")


@needs_go
@pytest.mark.parametrize(
    ("test", "file", "old", "new"),
    [
        (
            'func TestMul(t *testing.T) { b, _ := os.ReadFile("../shared/b"); if Mul(2, len(b)) != 2*len(b) { t.Fail() } }',
            "shared/b",
            "123",
            "1",
        ),
        (
            "//go:embed README.md\nvar b string\nfunc TestMul(t *testing.T) { if Mul(2, len(b)) != 2*len(b) { t.Fail() } }",
            "port/README.md",
            "Text.",
            "T",
        ),
        (
            "func ExampleMul() {\nfmt.Println(Mul(2, 3))\n// Output: 6\n}",
            "port/a_test.go",
            "// Output",
            "// Six.\n// Output",
        ),
    ],
    ids=["shared data", "an embedded document", "an example's output"],
)
def test_what_a_go_test_depends_on(go, test, file, old, new):  # noqa: F811
    go.write("shared/b", "123")
    go.edit(
        "port/a_test.go",
        'import "testing"',
        'import (_ "embed"; "fmt"; "os"; "testing")\nvar _, _ = fmt.Print, os.Exit',
    )
    go.edit("port/a_test.go", "func TestMul(t *testing.T) { Mul(2, 3) }", test)
    go.commit()
    assert go("run").code == 0
    go.edit(file, old, new)
    assert (go("run", "--since", "HEAD").code, go("run").code) == (1, 1)


@needs_go
def test_reformatting_and_files_that_nothing_opens_call_for_no_test(go):  # noqa: F811
    go.write_all({".gitignore": "bin\n", "notes/plan.txt": "old"})
    go("run")
    go.edit("port/a.go", "{ return a + b }", "{\n\treturn (a  +  b)\n}")
    go.edit("port/a_test.go", "{ t.Fail() } }", "{\n\t\tt.Fail()\n\t}\n}")
    go.write_all({"port/bin/driver": "built", "notes/plan.txt": "new", "notes/more.txt": ""})
    gate = go.judged("run")
    assert (gate["reused"], gate.statuses) == (True, go.judged("run", "--no-cache").statuses)


@needs_go
@pytest.mark.parametrize("damage", ["{", '{"release": "another"}', "\udcff"])
def test_a_store_that_cannot_be_read_is_set_aside(go, damage):  # noqa: F811
    go.write("build/mutagate/cache/app.json", damage.encode(errors="surrogateescape"))
    gate = go.judged("run")
    assert (counts(gate), len(gate["notes"]), (go.root / "build/mutagate/cache/app.unreadable").exists()) == (
        (3, 0),
        1,
        True,
    )
    assert go.judged("run")["notes"] == []


@pytest.mark.parametrize("how", ["submodule", "sparse"])
def test_code_that_is_not_checked_out_is_an_error(repo, how):
    python_port(repo, {"port/more/b.py": FEE}).commit()
    if how == "sparse":
        repo.git("sparse-checkout", "set", "gates", "port/other")
    else:
        repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},port/sub")
        (repo.root / "port/sub").mkdir()
    assert repo.judged("run").error == "missing-code"
    repo.edit("gates/app.yaml", "tool:", "exclude: [more, sub]\ntool:")
    assert repo.judged("run").error == "no-tests"


def test_installed_packages_are_not_read_even_if_git_does_not_ignore_them(repo):
    python_port(repo, {"port/env/pyvenv.cfg": "", "port/env/a.py": FEE, "web/node_modules/a/a.js": ""})
    reader = FileReader(load_port(Workspace(repo.root), "app"))
    assert (list(reader.snapshot({})), reader.kind_of("port/env/a.py")) == (["port/lib.py"], "other")


def test_a_changed_javascript_test_is_named_by_its_titles(repo):
    repo.write("port/a.test.js", 'describe("fee", () => {\n  test("is free", () => {});\n});\n')
    repo.gate("app", tool="strykerjs", path="port")
    units = FileReader(load_port(Workspace(repo.root), "app")).snapshot({})["port/a.test.js"].units
    assert "`fee is free` in port/a.test.js" in [describe_unit(unit_id("port/a.test.js", key)) for key in units]


# The source, its tests, a seed with which one kill is lost and another reused, and how many weakenings there is time for.
BUCKETS = {
    "python": ("src/turnstile/bucket.py", "tests/test_bucket.py", 0, 2),
    "go": ("bucket.go", "bucket_test.go", 1, 3),
    "typescript": ("src/bucket.ts", "test/bucket.test.ts", 9, 1),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", LIVE_PORTS)
def test_after_a_random_weakening_the_gate_finds_what_a_fresh_run_does(repo, example, name):
    source, tests, seed, count = BUCKETS[name]
    example(name, mutate=[source], **{"runner": "mutagate"} if name == "python" else {})
    repo("run")
    repo("baseline", name)
    comparisons = compare(repo.root, name, [f"ports/{name}/{tests}"], partial(repo.judged, "run"), seed)
    comparisons = list(itertools.islice(comparisons, count))
    assert [item.with_store for item in comparisons] == [item.fresh for item in comparisons]
    assert any(item.fresh for item in comparisons)
    assert any(item.reused for item in comparisons)
