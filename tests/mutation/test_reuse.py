"""Which verdicts a run reuses, with the real Go engine and the real Python runner."""

import json
import os
import random
import signal
import sys
from typing import NamedTuple

import jsonschema
import pytest

from benchmarks.measure import verdicts
from tests.support import wait_for

SOURCE = """package port

func Add(a, b int) int { return a + b }

func Sub(a, b int) int { return a - b }

func Mul(a, b int) int { return a * b }
"""
TESTS = """package port

import "testing"

func TestAdd(t *testing.T) { if Add(2, 3) != 5 { t.Fail() } }

func TestSub(t *testing.T) { if Sub(5, 3) != 2 { t.Fail() } }

func TestMul(t *testing.T) { Mul(2, 3) }
"""
KILLS_MUL = "\nfunc TestProduct(t *testing.T) { if Mul(2, 3) != 6 { t.Fail() } }\n"
needs_go = pytest.mark.needs("go")


@pytest.fixture
def go(repo):
    repo.write("port/go.mod", "module port\n\ngo 1.22\n")
    repo.write("port/a.go", SOURCE)
    repo.write("port/a_test.go", TESTS)
    repo.write("port/README.md", "Text.")
    repo.gate("app", tool="go", path="port", operators=["Arithmetic"], verify=False, audit=0)
    return repo


def counts(gate):
    return gate["counts"]["tested"], gate["counts"]["reused"]


@needs_go
def test_only_the_mutants_whose_evidence_changed_are_tested(go):
    assert counts(go.judged("run")) == (3, 0)
    go.approve_all()
    go.edit("port/a.go", "func Sub", "// A remark.\n\nfunc Sub")
    go.edit("port/README.md", "Text", "Other text")
    go.edit("gates/app.yaml", "tool:", "limits: {lost: 9}\ntool:")
    gate = go.judged("run")
    assert (gate.code, gate["reused"], [mutant["line"] for mutant in gate["mutants"]]) == (0, True, [3, 7, 9])
    go.edit("port/a_test.go", "Sub(5, 3) != 2", "Sub(5, 0) != 5")
    result = go("run", "--explain")
    assert (result.code, "1 tested, 2 reused" in result.out) == (1, True)
    assert "1 tested, because `TestSub` in port/a_test.go changed." in result.out
    go.write("port/a_test.go", TESTS + KILLS_MUL)
    gate = go.judged("run")
    assert (counts(gate), gate.states) == ((2, 1), ["stale"])


@needs_go
def test_a_kill_depends_on_code_that_only_the_mutant_runs(go):
    go.write(
        "port/a.go",
        'package port\nfunc Add(a, b int) int { if a+b != 5 { fail() }; return 0 }\nfunc fail() { panic("") }\n',
    )
    go.write("port/a_test.go", 'package port\nimport "testing"\nfunc TestAdd(t *testing.T) { Add(2, 3) }\n')
    assert go("run").code == 0
    go.edit("port/a.go", 'panic("")', "")
    assert go("run").code == 1


@needs_go
@pytest.mark.parametrize("fresh", [["run", "--no-cache"], ["run", "--repeat", "2"], ["verify", "app", "--all"]])
def test_a_fresh_verdict_replaces_a_lucky_kill(go, fresh):
    go.edit("port/a_test.go", "{ Mul(2, 3) }", '{ if Mul(2, 3) != 6 && os.Getenv("LUCK") != "" { t.Fail() } }')
    go.edit("port/a_test.go", 'import "testing"', 'import ("os"; "testing")')
    go.monkeypatch.setenv("LUCK", "yes")
    assert go("run").code == 0
    go.monkeypatch.delenv("LUCK")
    assert go(*fresh).code == 1
    gate = go.judged("run")
    assert (gate.code, counts(gate)) == (1, (0, 3))


@needs_go
def test_nothing_is_kept_for_a_file_that_changed_during_the_run_and_changed_back(go):
    rewrite = 'func TestRewrites(t *testing.T) { text, _ := os.ReadFile(os.Getenv("ORIGINAL")[1:]); os.WriteFile(os.Getenv("ORIGINAL")[1:], text, 0o644) }'
    go.monkeypatch.setenv("ORIGINAL", f"x{go.root}/port/a.go")  # so spelt, it is not turned to lead into the copy
    go.write("port/b_test.go", f'package port\nimport ("os"; "testing")\n{rewrite}\n')
    assert [counts(go.judged("run", "--jobs", "1")) for _ in range(2)] == [(3, 0), (3, 0)]


@needs_go
@pytest.mark.parametrize("how", ["--max-time", "kill"])
def test_a_run_that_is_stopped_keeps_what_it_has_tested(go, how):
    waits = 'if Mul(2, 3) != 6 && os.Getenv("WAIT") != "" { os.Create(os.Getenv("WAIT")); time.Sleep(time.Hour) }'
    go.edit("port/a_test.go", "{ Mul(2, 3) }", f"{{ {waits} }}")
    go.edit("port/a_test.go", 'import "testing"', 'import ("os"; "testing"; "time")')
    go.monkeypatch.setenv("WAIT", str(go.outside / "waiting"))
    process = go.start("run", "--jobs", "1", *([how, "1000"] if how != "kill" else []))
    wait_for((go.outside / "waiting").exists, 300)
    process.send_signal(signal.SIGKILL if how == "kill" else signal.SIGALRM)
    output, _ = process.communicate()
    assert how == "kill" or (process.returncode, "[out-of-time]" in output) == (2, True)
    go.monkeypatch.delenv("WAIT")
    assert counts(go.judged("run"))[1] in ((1, 2) if how == "kill" else (2,))


@needs_go
def test_the_inner_loop(go):
    go.edit("port/a_test.go", "Sub(5, 3) != 2", "Sub(5, 0) != 5")
    sub, mul = (mutant["id"] for mutant in go("run", "--format", "survivors").json["gates"][0]["survivors"])
    shown = go("show", mul[:6]).out
    for part in ("func Mul", "+ func Mul(a, b int) int { return a / b }", "reached by TestMul", f"--mutant {mul}"):
        assert part in shown
    result = go("run", "--mutant", mul)
    assert (result.code, "still survives" in result.out) == (1, True)
    go.write("port/a_test.go", go.read("port/a_test.go") + KILLS_MUL)
    result = go("run", "--mutant", mul)
    assert (result.code, "killed by TestProduct" in result.out) == (0, True)
    assert [mutant["id"] for mutant in go.judged("report").survivors] == [sub]
    assert list(go.judged("run", "--survivors").statuses) == [sub]
    go.edit("port/a.go", "a - b", "a - b - 0")
    assert go("run", "--mutant", sub).error == "unknown-mutant"
    assert {mutant["scope"] for mutant in go.judged("run", "--scope", "Sub")["mutants"]} == {"Sub"}
    assert [mutant["scope"] for mutant in go.judged("report")["mutants"]] == ["Add", "Sub", "Sub", "Mul"]
    assert go("run", "--scope", "Nothing").error == "bad-argument"


@needs_go
def test_since_finds_a_kill_that_a_change_elsewhere_took_away_if_there_is_a_store(go):
    go.edit("port/a.go", "func Mul(a, b int) int { return a * b }", "func Mul(a, b int) int { return Sub(a, b) }")
    go.edit("port/a_test.go", "Sub(5, 3) != 2", "Mul(5, 3) != 2")
    go.commit()
    assert go("run").code == 0
    go.edit("port/a.go", "return Sub(a, b)", "return 2")
    for _ in range(2):
        gate = go.judged("run", "--since", "HEAD")
        assert [mutant["scope"] for mutant in gate.survivors] == ["Sub"]
        assert "Add" not in [mutant["scope"] for mutant in gate["mutants"]]


@needs_go
def test_planned_shards_feed_the_store_when_they_are_merged(go):
    plan = go("plan", "--shard-seconds", "1", "--max-shards", "2", "--format", "json")
    assert plan.json["shards"] == 2
    go.write("../plan.json", plan.out)
    for shard in (1, 2):
        record = go("run", "--plan", "../plan.json", "--shard", f"{shard}/2", "--format", "json").out
        go.write(f"../{shard}.json", record.encode())
        (go.root / "build/mutagate/cache/app.json").unlink()
    assert len(go.judged("merge", "../1.json", "../2.json").survivors) == 1
    assert counts(go.judged("run")) == (0, 3)
    assert go("plan", "--format", "json").json["seconds"] == 0
    go.edit("port/a.go", "a + b", "b + a")
    assert go("run", "--plan", "../plan.json").error == "wrong-shards"


@needs_go
def test_every_command_answers_in_json_that_fits_its_schema(go):
    go.edit("gates/app.yaml", "tool:", "challenge: [go, test]\ntool:")
    go.commit()
    [survivor] = go.judged("run").survivors
    go.write("old.json", "[]")
    for command, *arguments in (
        ["show", survivor["id"]],
        ["review"],
        ["plan"],
        ["compare", "latest", "latest"],
        ["approve", "app", survivor["id"], "--reason", "Both give the same."],
        ["review", "--since", "HEAD"],
        ["baseline", "app"],
        ["prune"],
        ["lint"],
        ["import", "app", "old.json"],
        ["challenge", "app"],
        ["init"],
        ["doctor"],
    ):
        schema = go("schema", command).json
        jsonschema.validate(go(command, *arguments, "--format", "json").json, schema)
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate([], schema)


class Program:
    """A few functions with their tests, which can be written in two languages. The tests always pass."""

    def __init__(self, rng):
        self.rng = rng
        self.constant, self.data, self.helper_checks, self.remarks = 3, 4, True, 0
        self.functions = [self._function(index) for index in range(4)]
        self.tests = [self._test() for _ in range(4)]

    def edit(self):
        rng, index = self.rng, self.rng.randrange(4)
        kind = rng.choice(
            ["code", "code", "test", "test", "new test", "no test", "helper", "data", "constant", "remark"]
        )
        if kind == "code":
            self.functions[index] = self._function(index)
        elif kind == "test":
            self.tests[index] = self._test()
        elif kind == "new test":
            self.tests.append(self._test())
        elif kind == "no test" and len(self.tests) > 4:
            self.tests.pop()
        elif kind == "helper":
            self.helper_checks = not self.helper_checks
        elif kind == "data":
            self.data = rng.randrange(9)
        elif kind == "constant":
            self.constant = rng.randrange(4)
        self.remarks = rng.randrange(3)
        return kind

    def files(self, language):
        source = language.source.format(constant=self.constant)
        for index, (limit, callee, uses_constant) in enumerate(self.functions):
            inner = "a" if callee is None else f"f{callee}(a)"
            term = "step" if uses_constant else "1"
            source += language.remark * self.remarks + language.function.format(index, limit, inner, term)
        tests = language.tests.format(checks=language.booleans[self.helper_checks])
        for index, (function, argument, uses_helper) in enumerate(self.tests):
            wanted = self._value(function, self.data if argument is None else argument)
            call = f"f{function}({'data()' if argument is None else argument})"
            tests += (language.test_with_helper if uses_helper else language.test).format(index, call, wanted)
        return {language.source_file: source, language.test_file: tests, "data.txt": str(self.data)}

    def _function(self, index):
        return self.rng.randrange(6), self.rng.choice([None, *range(index)]), self.rng.random() < 0.4

    def _test(self):
        return self.rng.randrange(4), self.rng.choice([None, *range(9)]), self.rng.random() < 0.4

    def _value(self, index, a):
        limit, callee, uses_constant = self.functions[index]
        if a <= limit:
            return a
        return (a if callee is None else self._value(callee, a)) + (self.constant if uses_constant else 1)


class Language(NamedTuple):
    source_file: str
    test_file: str
    booleans: tuple
    remark: str
    source: str
    function: str
    tests: str
    test: str
    test_with_helper: str


GO = Language(
    "a.go",
    "a_test.go",
    ("false", "true"),
    "// A remark.\n",
    "package port\nvar step = {constant}\n",
    "func f{}(a int) int {{\nif a > {} {{\nreturn {} + {}\n}}\nreturn a\n}}\n",
    'package port\nimport ("os"; "testing")\nfunc data() int {{ text, _ := os.ReadFile("data.txt"); return int(text[0] - 48) }}\n'
    "func check(t *testing.T, got, want int) {{ if {checks} && got != want {{ t.Fail() }} }}\n",
    "func Test{}(t *testing.T) {{ if {} != {} {{ t.Fail() }} }}\n",
    "func Test{}(t *testing.T) {{ check(t, {}, {}) }}\n",
)
PYTHON = Language(
    "lib.py",
    "test_lib.py",
    ("False", "True"),
    "# A remark.\n",
    "step = {constant}\n",
    "def f{}(a):\n    if a > {}:\n        return {} + {}\n    return a\n",
    'from lib import f0, f1, f2, f3\ndef data():\n    return int(open("data.txt").read())\n'
    "def check(got, want):\n    assert got == want or not {checks}\n",
    "def test_{}():\n    assert {} == {}\n",
    "def test_{}():\n    check({}, {})\n",
)


@pytest.mark.parametrize("seed", range(int(os.environ.get("REUSE_SEEDS", "1"))))
@pytest.mark.parametrize("language", [pytest.param(GO, marks=needs_go), PYTHON], ids=["go", "python"])
def test_after_random_edits_no_verdict_differs_from_a_fresh_run(repo, language, seed):
    keys = {"tool": "go"} if language is GO else {"tool": "mutmut", "python": sys.executable}
    repo.gate("app", path="port", edition=2, verify=False, audit=0, limits={"no_kill": 999}, **keys)
    repo.write("port/go.mod", "module port\n\ngo 1.22\n")
    program, store, reused = Program(random.Random(seed)), repo.root / "build/mutagate/cache/app.json", 0
    for step in range(6):
        kind = program.edit()
        for name, text in program.files(language).items():
            repo.write(f"port/{name}", text)
        gate = repo.judged("run")
        kept = store.read_bytes()
        if step:
            assert verdicts(gate) == verdicts(repo.judged("run", "--no-cache")), kind
        store.write_bytes(kept)
        reused += gate["counts"]["reused"]
    assert reused


@pytest.mark.parametrize(("statement", "reused"), [('__all__ = ("add", "sub")', 1), ("_ = (sub(add(1, 2), 3),)", 0)])
def test_only_a_call_at_import_makes_every_test_depend_on_a_function(repo, statement, reused):
    repo.gate("app", tool="mutmut", runner="mutagate", path="port", python=sys.executable)
    repo.write("port/pyproject.toml", "[tool.mutmut]\nsource_paths = ['lib.py']\n")
    repo.write("port/lib.py", "def add(a, b):\n    return a + b\n\ndef sub(a, b):\n    return a - b\n")
    repo.write("port/conftest.py", f"from lib import add, sub\n{statement}\n")
    repo.write("port/test_add.py", "import lib\ndef test_add():\n    assert lib.add(1, 2) == 3\n")
    repo.write("port/test_sub.py", "import lib\ndef test_sub():\n    assert lib.sub(3, 2) == 1\n")
    repo("run")
    repo.edit("port/lib.py", "a - b", "(a) - b.real")
    assert counts(repo.judged("run")) == (2 - reused, reused)


def test_a_document_counts_only_if_a_python_test_reads_it(repo):
    repo.gate("app", tool="mutmut", path="port", edition=2, python=sys.executable, audit=0)
    repo.write("port/lib.py", "def add(a, b):\n    return a + b\n")
    repo.write("port/sums.md", "2 3 5")
    repo.write("port/other.md", "Text.")
    reads = "a, b, c = map(int, next(pathlib.Path().glob('su*')).read_text().split())"
    repo.write(
        "port/test_lib.py", f"import pathlib, lib\ndef test_add():\n    {reads}\n    assert lib.add(a, b) == c\n"
    )
    assert repo("run").code == 0
    repo.write("port/other.md", "Other text.")
    assert repo.judged("run")["reused"]
    repo.write("port/sums.md", "2 0 2")
    [survivor] = repo.judged("run").survivors
    repo.write("port/test_more.py", "import lib\ndef test_more():\n    assert lib.add(1, 1) == 2\n")
    assert "killed by test_more.py::test_more" in repo("run", "--mutant", survivor["id"]).out


@pytest.mark.needs("node", "npm")
@pytest.mark.slow
def test_strykerjs_retests_by_function_and_tests_a_named_mutant_by_an_edit(repo, node_modules):
    repo.gate("app", tool="strykerjs", path="port", audit=0, verify={"kills": 0, "survivors": 0, "share": 0})
    repo.write("port/stryker.config.json", json.dumps({"testRunner": "vitest"}))
    repo.write("port/package.json", '{"type": "module"}')
    (repo.root / "port/node_modules").symlink_to(node_modules)
    repo.write(
        "port/src/a.js", "export function add(a, b) { return a + b; }\nexport function sub(a, b) { return a - b; }\n"
    )
    tests = 'test("adds", () => expect(add(2, 3)).toBe(5));\ntest("subtracts", () => expect(sub(5, 3)).toBe(2));\n'
    repo.write(
        "port/a.test.js", f'import {{ test, expect }} from "vitest";\nimport {{ add, sub }} from "./src/a";\n{tests}'
    )
    assert counts(repo.judged("run")) == (4, 0)
    repo.edit("port/a.test.js", "sub(5, 3)).toBe(2)", "sub(5, 0)).toBe(5)")
    gate = repo.judged("run")
    assert (counts(gate), len(gate.survivors)) == ((2, 2), 1)
    repo.edit("port/a.test.js", "sub(5, 0)).toBe(5)", "sub(5, 1)).toBe(4)")
    gate = repo.judged("run", "--mutant", gate.survivors[0]["id"])
    assert (gate.code, "starting StrykerJS" in gate["phases"]) == (0, False)
