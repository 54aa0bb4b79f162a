"""`judge: changes`: a pull request is blocked only by what it introduced."""

import signal
import sys

import pytest

from mutagate.actions.load import load_port
from mutagate.allowlist.reader import read_allowlist
from mutagate.mutation.branch.pairing import StatementPairs
from mutagate.mutation.planning import plan_run
from mutagate.project.run_context import RunOptions
from mutagate.project.workspace import Workspace
from mutagate.source.file import Source
from tests.support import REASON, app, wait_for

SOURCE = """\
def total(price, count):
    is_bulk = count > 100
    return scaled(price, count)


def scaled(a, b):
    return a * b


def untested(a):
    return a - a
"""
TESTS = "from lib import *\n\ndef test_total():\n    assert total(2, int(open('../count').read())) % 2 == 0\n\ndef test_smoke():\n    scaled(1, 1)\n"


@pytest.fixture
def shop(repo):
    """The gate file is the branch's first change, and nothing is stored."""
    repo.monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    repo.write_all({"port/lib.py": SOURCE, "port/test_lib.py": TESTS, "count": "3"})
    repo.commit()
    repo.gate("app", tool="mutmut", edition=3, path="port", python=sys.executable)
    return repo


def judged(repo, *options):
    return repo.judged("run", "--since", "HEAD", *options)


def blocking(gate):
    assert gate["complete"], gate.said
    return {(mutant["scope"], mutant["detail"].split(":")[0].split(";")[0]) for mutant in gate.survivors}


def test_adding_the_gate_blocks_nothing_and_a_full_run_still_judges_everything(shop):
    assert (judged(shop)["status"], shop.judged("run").code) == ("skipped", 1)


def test_a_tested_change_passes_beside_old_survivors(shop):
    shop.edit("port/lib.py", "scaled(price, count)", "scaled(count, price)")
    gate = judged(shop)
    assert (gate.code, gate["counts"]["inherited"]) == (0, 3)
    assert {mutant["scope"] for mutant in gate["mutants"]} == {"total"}
    assert "3 inherited" in shop("report").out
    for output_format in ("text", "markdown"):
        assert "3 survivors in total of port/lib.py" in shop("report", "--format", output_format).out
    assert shop("report", "--format", "junit").out.count("<skipped") == 3


def test_a_survivor_in_a_new_statement_blocks_and_can_be_approved(shop):
    shop.edit("port/lib.py", "    return scaled", "    print(price)\n    return scaled")
    gate = judged(shop)
    assert blocking(gate) == {("total", "the branch wrote this statement")}
    assert shop("baseline", "app", "--format", "json").json["recorded"] == 3
    assert judged(shop).code == 1
    assert shop("approve", "app", *(mutant["id"] for mutant in gate.survivors), "--reason", REASON).code == 0
    assert judged(shop).code == 0


def test_code_that_is_moved_renamed_and_reformatted_is_not_new(shop):
    shop.write(
        "port/lib.py",
        "from moved import *\n\ndef total(price, number):\n    is_large = (\n        number>100\n    )\n    return times(price, number)\nscaled = times\n",
    )
    shop.write("port/moved.py", "def untested(a):\n    return a - a\ndef times(a, b):\n    return a * b\n")
    gate = judged(shop)
    assert (blocking(gate), gate["counts"]["inherited"]) == (set(), 4)


@pytest.mark.parametrize("has_store", [False, True])
@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("port/test_lib.py", "def test_total", "def not_a_test"),
        ("port/test_lib.py", "    assert total", "    total"),
        ("count", "3", "1"),
        ("port/lib.py", "return scaled(price, count)", "return price"),
    ],
    ids=["test removed", "assertion removed", "data cut", "call removed"],
)
def test_a_lost_kill_blocks_and_names_its_killer(shop, file, old, new, has_store):
    shop.commit()
    if has_store:
        shop("run")
        shop.edit("gates/app.yaml", "tool:", "at_risk: 0\ntool:")
    shop.edit(file, old, new)
    gate = judged(shop)
    [lost] = [mutant for mutant in gate.survivors if mutant["scope"] == "scaled"]
    assert lost["detail"].startswith("lost kill: test_lib.py::test_total")
    assert {reason for _, reason in blocking(gate)} == {"lost kill"}


def test_tests_that_the_gate_file_leaves_out_are_lost_too(shop):
    shop.commit()
    shop.edit("gates/app.yaml", "tool:", "args: [-k, smoke]\ntool:")
    assert ("scaled", "lost kill") in blocking(judged(shop))


def test_what_is_left_untested_is_counted_and_the_cause_is_named(shop):
    shop.edit("gates/app.yaml", "tool:", "at_risk: 1\ntool:")
    shop.write("count", "5")
    gate = judged(shop, "--explain")
    assert (gate.code, gate["partial"]["left_at_risk"] > 0) == (0, True)
    assert any(line.startswith("count changed, which brings in") for line in gate["advice"])


@pytest.mark.parametrize(
    ("tool", "file", "header", "function"),
    [
        ("mutmut", "lib.py", "", 'def f{}(a, b):\n    """Adds."""\n    return a + b\n'),
        (
            "go",
            "lib.go",
            "package lib\n",
            "type T{0} struct{{ n int }}\nfunc f{0}(a, b int) int {{\n\treturn a + b\n}}\n",
        ),
    ],
)
def test_the_sample_of_the_code_at_risk_is_not_spent_on_signatures(repo, tool, file, header, function):
    repo.write_all({f"port/{file}": header + "".join(map(function.format, range(30))), "port/data": "1"})
    repo.gate("app", tool=tool, edition=3, path="port", at_risk=10)
    repo.commit()
    repo.write("port/data", "2")
    port = load_port(Workspace(repo.root), "app")
    targets = plan_run(port, RunOptions(since="HEAD"), read_allowlist(port)).targets
    last_lines = [port.checkout[target.file].text[: target.end].splitlines()[-1].strip() for target in targets]
    assert last_lines == ["return a + b"] * 5  # of two mutants each


def test_nothing_is_inherited_from_a_base_whose_tests_are_red(shop):
    shop.write("count", "none")
    shop.commit()
    shop.write("count", "3")
    gate = judged(shop)
    assert (gate.code, gate["counts"]["inherited"], "[red-baseline]" in gate.said) == (1, 0, True)


def test_shards_give_the_verdict_of_one_run(shop):
    shop.write("count", "1")
    for shard in (1, 2):
        shop.write(
            f"../{shard}.json", shop("run", "--since", "HEAD", "--shard", f"{shard}/2", "--format", "json").out.encode()
        )
    merged, whole = shop.judged("merge", "../1.json", "../2.json"), judged(shop, "--no-cache")
    assert [(m["id"], m["verdict"]) for m in merged["mutants"]] == [(m["id"], m["verdict"]) for m in whole["mutants"]]


def test_a_stopped_run_fails_on_what_it_has_found(shop):
    waiting = shop.outside / "waiting"
    shop.edit("port/lib.py", "    return scaled", "    print(price)\n    return scaled")
    shop.edit("port/lib.py", "    is_bulk = count > 100\n", "    is_bulk = count > 100\n    wait(is_bulk)\n")
    shop.write(
        "port/lib.py",
        shop.read("port/lib.py")
        + f"\n\ndef wait(flag):  # pragma: no mutate block\n    import time\n    if flag is None and open({str(waiting)!r}, 'w'):\n        time.sleep(60)\n",
    )
    process = shop.start("run", "--since", "HEAD", "--jobs", "1", "--max-time", "1000")
    wait_for(waiting.exists)
    process.send_signal(signal.SIGALRM)
    output, _ = process.communicate()
    assert (process.returncode, "found so far" in output) == (1, True), output


def test_an_outside_tool_is_asked_about_the_merge_base_too(repo):
    app(
        repo,
        "export function f(a, b) {\n  log(a > b);\n  log(b > 1);\n  return a + b;\n}\n",
        edition=3,
        mutate=["*.ts"],
    )
    repo.write("port/kills", "b > 1").parent.mkdir(exist_ok=True)
    repo.commit()
    repo.edit("port/app.ts", "  return", "  log(a > 2);\n  return")
    repo.write("port/kills", "nothing")
    gate = judged(repo)
    verdicts = [(mutant["line"], mutant["verdict"]) for mutant in gate["mutants"] if mutant["file"] == "port/app.ts"]
    assert verdicts == [(2, "inherited"), (3, "unexcused"), (4, "unexcused"), (5, "detected")]


@pytest.mark.needs("go")
def test_a_go_branch(repo):
    repo.write("port/go.mod", "module port\n\ngo 1.22\n")
    repo.write("port/a.go", "package port\nfunc F(a int) int {\n\tprintln(a + 1)\n\treturn a * 3\n}\n")
    repo.write(
        "port/a_test.go", 'package port\nimport "testing"\nfunc TestF(t *testing.T) { if F(2) != 6 { t.Fail() } }\n'
    )
    repo.gate("app", tool="go", edition=3, path="port", operators=["Arithmetic"], ignore_noise=False)
    repo.commit()
    repo.edit("port/a.go", "\treturn", "\tprintln(a - 1)\n\treturn")
    repo.edit("port/a_test.go", "F(2) != 6", "F(0) != 0")
    assert [(m["line"], m["verdict"]) for m in judged(repo)["mutants"]] == [
        (3, "inherited"),
        (4, "unexcused"),
        (5, "unexcused"),
    ]


@pytest.mark.parametrize(
    ("file", "old", "new", "written"),
    [
        ("a.py", "def f(a):\n    return a.startswith('x')\n", "def f(a):\n    return a.endswith('x')\n", ["return"]),
        ("a.py", "def f(a):\n    return min(a)\n", "def f(a):\n    return max(a)\n", ["return"]),
        ("a.py", "def f(a):\n    g(old=a)\n", "def f(a):\n    g(new=a)\n", ["g"]),
        ("a.py", "def f(a, b):\n    return a\n", "def f(a, b):\n    return b\n", ["return"]),
        ("a.py", "def f(a):\n    g(a)\n", "def f(a):\n    g(a)\n    g(a)\n", ["g"]),
        ("a.py", "def f(a):\n    return (a + 1) * 2\n", "def f(a):\n    return a + 1 * 2\n", ["return"]),
        ("a.py", "def f(a):\n    g(a)\n", "def f(a):\n    if a:\n        g(a)\n", ["if"]),
        (
            "a.py",
            "def f(a):\n    for x in a:\n        g(x, 'y')\n",
            'def h(b):\n    for z in b:\n        g(\n            z,\n            "y",\n        )\n',
            [],
        ),
        ("a.go", "package p\nfunc f(a int) { b := a; g(b) }", "package p\nfunc h(c int) {\n\td := c\n\tg(d)\n}", []),
        (
            "a.ts",
            "function f(a: number) { const b = a; g(b); }",
            "function h(c: number) {\n  const d = c\n  g(d)\n}",
            [],
        ),
    ],
)
def test_which_statements_a_branch_wrote(file, old, new, written):
    pairs = StatementPairs({file: Source(file, old)}, {file: Source(file, new)})
    assert [statement.tokens[0].text for statement in pairs.new_statements()] == written


@pytest.mark.parametrize(
    ("file", "old", "row", "other_edit"),
    [
        (
            "test_a.py",
            "import lib\n@pytest.mark.parametrize('a', [1, ROWS])\ndef test_a(a):\n    assert lib.f(a) in [MORE 2]\n",
            "(3),",
            "4,",
        ),
        (
            "a_test.go",
            "package a\nfunc TestA(t *testing.T) { for range []T{{1}, ROWS} { check(f(), []int{MORE 2}) } }\n",
            "{3},",
            "4,",
        ),
        ("a.test.ts", "test.each([[1], ROWS])('a', () => expect([MORE 2]).toContain(f()));\n", "[3],", "4,"),
    ],
)
def test_an_added_row_takes_no_kill_away(repo, file, old, row, other_edit):
    tool, source, text = {
        ".py": ("mutmut", "lib.py", "def f(a):\n    return a\n"),
        ".go": ("go", "a.go", "package a\nfunc f() int { return 1 }\n"),
        ".ts": ("strykerjs", "src/a.ts", "export function f() { return 1; }\n"),
    }[file[-3:]]

    def planned(rows, more):
        repo.write(f"port/{file}", old.replace("ROWS", rows).replace("MORE", more))
        return repo("plan", "--since", "HEAD", "--format", "json").json["gates"]["app"]["plan"]

    repo.write(f"port/{source}", text)
    repo.write(f"port/{file}", old.replace("ROWS", "").replace("MORE", ""))
    repo.gate("app", tool=tool, path="port", edition=2)
    repo.commit()
    assert (planned(row, "")["extent"], file in planned("", other_edit)["causes"][0]) == ("nothing", True)


CACHED = "import functools\n\n@functools.cache\ndef double(a):\n    return a * 2\n"
CACHED_TESTS = (
    "from lib import *\n\ndef test_warms():\n    double(3)\n\ndef test_checks():\n    assert double(3) == 6\n"
)


@pytest.mark.parametrize(("new", "code"), [("double(3) == 6, 'why'", 0), ("double(3) is not None", 1)])
def test_a_kill_that_goes_through_a_cache_is_neither_missed_nor_taken_for_lost(shop, new, code):
    shop.write_all({"port/lib.py": CACHED, "port/test_lib.py": CACHED_TESTS})
    shop.commit()
    shop.edit("port/test_lib.py", "double(3) == 6", new)
    assert judged(shop).code == code


def test_a_survivor_that_was_only_compared_is_not_reused_by_a_full_run(shop):
    shop.edit("port/lib.py", "scaled(price, count)", "scaled(count, price)")
    assert len(judged(shop)["commands"]) == 3  # the branch is not traced in reverse
    assert shop.judged("run")["why_tested"]["they were only compared with a merge base"] == 3
