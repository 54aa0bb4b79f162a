"""What `--since` chooses to test."""

import pytest

from mutagate.mutation.reuse.changes import Changes
from mutagate.mutation.reuse.evidence import Evidence
from mutagate.mutation.reuse.snapshot import FileState
from mutagate.source.file import Source
from mutagate.source.inline_tests import inline_tests_weakened
from mutagate.source.units import split_into_units
from tests.mutation import test_reuse
from tests.support import REASON, app

SOURCE = """\
const LIMIT = 1 + 1;

export function one(a) {
  return a + 1;
}

export class Two {
  go(a) {
    return a > 2;
  }
}
"""
ALL = {"LIMIT", "one", "Two.go", "sum"}


@pytest.fixture
def base(repo):
    app(repo, SOURCE, "é [id].ts", mutate=["*.ts"], inputs=["common/**"])
    repo.file = "port/é [id].ts"
    for name in ("port/README.md", "port/data.txt", "common/data.txt", "elsewhere/data.txt", "other-port/data.txt"):
        repo.write(name, "text")
    repo.gate("other", tool="go", path="other-port")
    repo.check()
    repo.approve_all()
    repo.commit()
    repo.git("checkout", "-qb", "topic")
    return repo


def scopes_tested(repo, name="app"):
    gate = repo.judged("run", name, "--since", "main")
    scopes = {mutant["scope"] for mutant in gate["mutants"]}
    assert gate["status"] in (("passed", "failed") if scopes else ("skipped",)), gate["reason"]
    return scopes


@pytest.mark.parametrize(
    ("file", "old", "new", "scopes"),
    [
        (None, "a + 1", "a + 3", {"one"}),
        (None, "a > 2", "(a >  2)", set()),
        (None, "const LIMIT", 'import { more } from "./more";\nconst LIMIT', set()),
        (None, "const LIMIT", "const ADDED = 2 + 3;\nconst LIMIT", {"ADDED"}),
        (None, "export class", "export const three = (a) => a + 3;\n\nexport class", {"three"}),
        (None, "1 + 1", "2 + 2", ALL - {"sum"}),
        (None, "  return a + 1", "  // Stryker disable all\n  return a + 1", ALL - {"sum"}),
        ("allowlists/app.yaml", REASON, "Another reason.", {"Two.go"}),
        (None, "  return a + 1", "  // A remark.\n  return a + 1", set()),
        ("gates/app.yaml", "tool:", "# edited\nlimits: {lost: 9}\ntool:", set()),
        ("gates/app.yaml", "tool:", "args: [more]\ntool:", ALL),
        ("port/data.txt", "text", "other", ALL),
        ("common/data.txt", "text", "other", ALL),
        ("port/README.md", "text", "other", set()),
        ("elsewhere/data.txt", "text", "other", ALL),
        ("other-port/data.txt", "text", "other", set()),
    ],
)
@pytest.mark.parametrize("committed", [False, True])
def test_each_kind_of_change(base, file, old, new, scopes, committed):
    base.edit(file or base.file, old, new)
    if committed:
        base.commit()
    assert scopes_tested(base) == scopes


def test_nothing_to_test_is_skipped_before_any_set_up(base):
    base.edit("gates/app.yaml", "tool:", "setup: [[no-such-program]]\ntool:")
    base.commit()
    gate = base.judged("run", "app", "--since", "HEAD")
    assert (gate.code, gate["status"], "nothing to test" in gate["reason"]) == (0, "skipped", True)


def test_the_output_says_that_the_run_was_partial_or_why_it_was_not(base):
    base.edit(base.file, "a + 1", "a + 3")
    assert "partial run: since" in base("run", "app", "--since", "main").out
    base.write("port/new.txt", "")
    assert "Everything is tested, because port/new.txt changed" in base("run", "app", "--since", "main").out


def test_a_removed_or_expired_entry_has_its_function_tested(base):
    base.edit("allowlists/app.yaml", "    anchor", '    expires: "2001-01-01"\n    anchor')
    base.commit()
    assert base("run", "app", "--since", "HEAD").code == 1
    (base.root / "allowlists/app.yaml").unlink()
    assert base("run", "app", "--since", "main").code == 1


def test_new_renamed_and_deleted_files(base):
    base.write("port/new.ts", "const added = 1 + 1;\n")
    assert scopes_tested(base) == {"added"}
    base.git("mv", "port/other.ts", "port/moved.ts")
    assert scopes_tested(base) == {"added", "sum"}
    base.git("rm", "-qf", "port/moved.ts")
    assert scopes_tested(base) == ALL - {"sum"} | {"added"}


def test_only_the_branchs_own_changes_count_on_a_detached_head_in_a_linked_worktree(base):
    base.edit(base.file, "a + 1", "a + 3")
    base.commit()
    base.git("checkout", "-q", "main")
    base.write("port/data.txt", "moved on")
    base.commit()
    base.git("worktree", "add", "--detach", base.outside / "linked", "topic")
    base.monkeypatch.chdir(base.outside / "linked/port")
    base.monkeypatch.setenv("GIT_DIR", str(base.root / ".git"))  # as in a hook
    assert scopes_tested(base) == {"one"}


def test_a_linked_source_and_a_root_below_gits(repo):
    app(repo, "", mutate=["*.ts"]).write("common/real.ts", SOURCE)
    (repo.root / "port/link.ts").symlink_to("../common/real.ts")
    (repo.root / "sub").mkdir()
    for name in ("gates", "port", "common"):
        (repo.root / name).rename(repo.root / "sub" / name)
    repo.commit()
    repo.edit("sub/common/real.ts", "a > 2", "a > 3")
    repo.monkeypatch.chdir("sub")
    assert scopes_tested(repo) == {"Two.go"}
    assert "file=sub/common/real.ts," in repo("report", "--format", "github").out


def test_a_shallow_clone_or_an_unknown_ref_stops_before_any_tool(base):
    unknown = base("run", "app", "--since", "nowhere")
    base.commit()
    base.git("clone", "-q", "--depth=1", f"file://{base.root}", base.outside / "shallow")
    base.monkeypatch.chdir(base.outside / "shallow")
    for result in (unknown, base("run", "app", "--since", "HEAD")):
        assert (result.error, "fetch-depth" in result.err) == ("git-history", True)
    assert not (base.outside / "run.json").exists()


@pytest.mark.needs("go")
def test_a_changed_function_with_a_new_test_stays_narrow(example):
    repo = example("go")
    repo.commit()
    repo.edit("ports/go/lease.go", "if ttlMs < 1 {", "if ttlMs <= 0 {")
    repo.edit(
        "ports/go/lease_test.go",
        'import "testing"',
        'import (\n\t"math"\n\t"testing"\n)\n\n// A new one.\nfunc TestLeast(t *testing.T) '
        '{ NewLease(1).Acquire("a", math.MinInt64, 0) }',
    )
    assert scopes_tested(repo, "go") == {"Lease.grant"}


PYTHON = "import pytest\nfrom lib import check\n\ndef test_a():\n    check(1)\n\nclass TestB:\n    def test_b(self):\n        check(2)\n"
GO = 'package p\n\nimport "testing"\n\nfunc TestA(t *testing.T) { check(t) }\n'
TS = 'import { a } from "../a";\nimport { test } from "vitest";\ndescribe("d", () => {\n  test("a", () => a());\n});\n'
CS = "using Lib;\nnamespace T;\npublic class A {\n  [Fact]\n  public void One() => Check();\n}\n"


@pytest.mark.parametrize(
    ("file", "old", "new", "harmless"),
    [
        (
            "t.py",
            PYTHON,
            PYTHON + "\n    def test_c(self):\n        pass\n\n@pytest.mark.slow\ndef test_d():\n    pass\n",
            True,
        ),
        ("t.py", PYTHON, PYTHON.replace("import check", "import (\n    check,\n    more,\n)\nimport os"), True),
        ("t.py", "", f'"""New."""\n{PYTHON}', True),
        ("t.py", PYTHON, PYTHON.replace("check(1)", "check(1)\n    pytest.skip()"), False),
        ("t.py", PYTHON, PYTHON.replace("def test_a", "@pytest.mark.skip\ndef test_a"), False),
        ("t.py", PYTHON, PYTHON + "\ndef test_a():\n    pass\n", False),
        ("t.py", PYTHON, PYTHON + "\nfrom fake import check\n", False),
        ("t.py", PYTHON, PYTHON + "\nfrom fake import *\n", False),
        ("t.py", PYTHON, PYTHON + "\n@pytest.fixture(autouse=True)\ndef test_setup():\n    pass\n", False),
        ("t.py", PYTHON, PYTHON + "\npytestmark = pytest.mark.skip\n", False),
        ("t.py", PYTHON, PYTHON.replace("def test_a():\n    check(1)\n", ""), False),
        (
            "t.py",
            PYTHON,
            PYTHON.replace(
                "    def test_b", "    def test_new(self):\n        pass\n\ndef test_outer():\n    def test_b"
            ),
            False,
        ),
        ("t.go", GO, GO + "\nfunc ExampleB() {\n// Output:\n}\n", True),
        ("t.go", "", GO, True),
        ("t.go", GO, GO + "\nfunc TestMain(m *testing.M) {}\n", False),
        ("t.go", GO, "//go:build never\n\n" + GO, False),
        ("t.go", "", GO + "\nfunc init() {}\n", False),
        (
            "t.ts",
            TS,
            TS.replace("{ a }", "{ a, b }").replace("});\n", '  test.each([1])("b", () => b());\n});\n'),
            True,
        ),
        ("t.ts", TS, TS + 'test.only("b", () => {});\n', False),
        ("t.ts", TS, TS + 'describe("e", () => { test.only("b", () => {}); });\n', False),
        ("t.ts", TS, TS + 'import "./patch";\n', False),
        ("t.ts", TS, TS.replace("../a", "../fake"), False),
        ("t.ts", TS, TS.replace("describe(", "describe.skip("), False),
        ("t.cs", CS, CS.replace("}\n", "  [Theory]\n  public void Two() {}\n}\n"), True),
        ("t.cs", "", CS, True),
        ("t.cs", CS, CS.replace("[Fact]", '[Fact(Skip = "no")]'), False),
    ],
)
def test_only_whole_new_tests_are_harmless(file, old, new, harmless):
    def snapshot(text):
        units = split_into_units(Source(file, text), is_test_file=True)
        return {file: FileState(text, "test", units)} if text else {}

    changes = Changes(snapshot(old), snapshot(new), Evidence(), lambda _: True, sees_helpers=True)
    old_tests = changes.graphs[0].units.keys() & changes.edited_tests
    assert (not changes.shared and not old_tests) == harmless


def test_tests_inside_a_rust_source_file():
    old = "fn f() { 1 }\n#[cfg(test)]\nmod tests {\n#[test]\nfn a() { check(); }\n}\n"
    edits = [
        ("{ 1 }", "{ 2 }"),
        ("#[test]", "#[test]\nfn b() {}\n#[test]"),
        ("check();", ""),
        ("#[test]", "#[test]\n#[ignore]"),
    ]
    assert [inline_tests_weakened(Source("a.rs", old), Source("a.rs", old.replace(*edit))) for edit in edits] == [
        False,
        False,
        True,
        True,
    ]


def test_a_change_inside_a_submodule_is_seen(repo):
    repo.write("../library/more.ts", "export const f = (a, b) => a + b;\n")
    for command in (
        ["init", "-q"],
        ["add", "-A"],
        ["-c", "user.name=t", "-c", "user.email=t@example.invalid", "commit", "-qm."],
    ):
        repo.git("-C", "../library", *command)
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(repo.outside / "library"), "vendor")
    repo.write("port/keep.ts", "")
    app(repo, "", inputs=["vendor/*.ts"]).commit()
    assert repo.judged("run", "--since", "HEAD")["status"] == "skipped"
    repo.edit("vendor/more.ts", "a + b", "a - b")
    assert repo.judged("run", "--since", "HEAD")["status"] == "passed"


@pytest.mark.needs("go")
@pytest.mark.parametrize(
    ("file", "old", "new", "scopes"),
    [
        ("a_test.go", "Add(2, 3) != 5", "Add(2, 0) != 2", {"Add"}),
        ("a_test.go", "func TestAdd(t *testing.T) { if Add(2, 3) != 5 { t.Fail() } }", "", {"Add"}),
        ("a_test.go", "func TestAdd", "// A remark.\nfunc TestAdd", set()),
        ("a_test.go", "func TestAdd", "func TestAll(t *testing.T) { Add(1, 1); Mul(1, 1) }\nfunc TestAdd", {"Mul"}),
        ("a_test.go", "func TestAdd", "func init() {}\nfunc TestAdd", {"Add", "Sub", "Mul"}),
        ("LICENSE", "", "Text.", set()),
        (".github/workflows/ci.yml", "", "on: push", set()),
        ("testdata/cases.md", "", "Text.", {"Add", "Sub", "Mul"}),
    ],
)
def test_with_no_store_an_edited_test_is_narrowed_to_what_it_reaches(repo, file, old, new, scopes):
    repo.write("port/go.mod", "module port\n\ngo 1.22\n")
    repo.write("port/a.go", test_reuse.SOURCE)
    repo.write("port/a_test.go", test_reuse.TESTS)
    entry = "{file: a.go, scope: Mul, line: 'func Mul(a, b int) int { return a * b }', mutator: Arithmetic, replacement: /, reason: why}"
    repo.write("allowlists/app.yaml", f"entries:\n- {entry}\n")
    repo.gate("app", tool="go", path="port", operators=["Arithmetic"], verify=False)
    repo.commit()
    repo.write(f"port/{file}", repo.read(f"port/{file}").replace(old, new) if old else new)
    assert scopes_tested(repo) == scopes
