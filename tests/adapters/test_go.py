from typing import get_args

import pytest

from benchmarks.measure import verdicts
from mutagate.engines.go.protocol import Edition2Operator
from tests.support import processes_under, wait_for

pytestmark = pytest.mark.needs("go")

ADD = "func Add(a, b int) int { return a + b }"
TEST_ADD = "func TestAdd(t *testing.T) { if Add(1, 2) != 3 { t.Fail() } }"


def module(repo, source=ADD, tests=TEST_ADD, imports=(), folder="port", go="1.22", **keys):
    name = folder.rpartition("/")[2]
    repo.write(f"{folder}/go.mod", f"module {name}\n\ngo {go}\n")
    repo.write(f"{folder}/a.go", f"package {name}\n{source}\n")
    repo.write(
        f"{folder}/a_test.go",
        f"package {name}\n" + "".join(f'import "{path}"\n' for path in ("testing", *imports)) + f"{tests}\n",
    )
    repo.gate("app", **{"tool": "go", "path": "port", "operators": ["Arithmetic"], "verify": False} | keys)
    return repo


def statuses(gate):
    return [mutant["status"] for mutant in gate["mutants"]]


def test_the_engine_and_the_oracle_agree_on_every_hard_case(repo):
    repo.add_tree("go_hard")
    repo.gate("app", tool="go", path="port", edition=2, verify=False)
    engine = repo.judged("run")
    assert (engine["status"], engine["notes"]) == ("failed", [])

    def fates(scope, mutator):
        return [
            (m["status"], m.get("detail", ""))
            for m in engine["mutants"]
            if (m["scope"], m["mutator"]) == (scope, mutator)
        ]

    assert fates("Join", "Arithmetic")[0][0] == "invalid"
    assert fates("Halvings", "SelfAssignment") == [("timeout", "endless loop")]
    assert fates("Unreached", "ConditionalNegation") == [("no_coverage", "no test reaches it")]
    assert fates("Larger", "ConditionalBoundary") == [("survived", "reached, but no test makes the two sides equal")]
    noise = [(status, detail.partition(":")[0]) for status, detail in fates("Collect", "Arithmetic")]
    assert noise == [("ignored", "logging"), ("ignored", "capacity")]
    assert fates("main", "Arithmetic") == fates("Leave", "ConditionTrue") == [("killed", "")]
    assert {item["file"]: item["reason"] for item in engine["left_out"]} == {
        "port/generated.go": "it is generated",
        "port/tagged.go": "build constraints exclude it",
    }
    repo.gate("app", tool="go", path="port", edition=2, verify=False, isolate=True)
    assert verdicts(engine) == verdicts(repo.judged("run"))


def test_every_operators_name_and_edit(repo):
    source = """import "errors"
func F(a uint, b bool) (n int, err error) {
	for ; a < 0x0f; a++ {
		if !b && true {
			continue
		} else {
			print()
		}
		a &^= a % a >> a
		n += -n
	}
	return n, errors.New("")
}
var _ = errors.New"""
    gate = module(repo, source + f"\n{ADD}", operators=None).judged("run")
    assert {(m["mutator"], m["original"], m["replacement"]) for m in gate["mutants"] if m["scope"] == "F"} == {
        ("ConditionalBoundary", "<", "<="),
        ("ConditionalNegation", "<", ">="),
        ("IntegerLiteral", "0x0f", "0x10"),
        ("IncrementDecrement", "++", "--"),
        ("ConditionTrue", "!b && true", "true"),
        ("ConditionFalse", "!b && true", "false"),
        ("NegationRemoval", "!", ""),
        ("Logical", "&&", "||"),
        ("BooleanLiteral", "true", "false"),
        ("BranchRemoval", "{", "{}"),
        ("LoopControl", "continue", "break"),
        ("CallRemoval", "print()", ""),
        ("BitwiseAssignment", "&^=", "&="),
        ("SelfAssignment", "&^=", "="),
        ("Arithmetic", "%", "*"),
        ("Bitwise", ">>", "<<"),
        ("Assignment", "+=", "-="),
        ("SelfAssignment", "+=", "="),
        ("UnarySign", "-", "+"),
        ("ErrorToNil", 'errors.New("")', "nil"),
    }
    assert sum(mutant["mutator"] == "BranchRemoval" for mutant in gate["mutants"]) == 1


def test_an_old_go_line_vendoring_tags_and_test_flags(repo):
    source = f'import "example.invalid/dep"\n{ADD}\nvar _ = dep.One'
    module(
        repo,
        source,
        TEST_ADD + "\nfunc TestSlow(t *testing.T) { if !testing.Short() { t.Fail() } }",
        go="1.14",
        args=["-tags", "extra", "-short", "-timeout=1s"],
    )
    repo.write("port/go.mod", "module port\n\ngo 1.14\n\nrequire example.invalid/dep v1.0.0\n")
    repo.write("port/vendor/modules.txt", "# example.invalid/dep v1.0.0\n## explicit\nexample.invalid/dep\n")
    repo.write("port/vendor/example.invalid/dep/dep.go", "package dep\nvar One = 2 - 1\n")
    repo.write("port/extra.go", "//go:build extra\n\npackage port\nfunc Sub(a int) int { return a - a }\n")
    gate = repo.judged("run")
    assert (statuses(gate), gate["notes"]) == (["killed", "no_coverage"], [])


def test_a_workspace_and_kills_by_an_importers_external_tests(repo):
    module(repo, f"{ADD}\nconst Two = 1 + 1", "var _ testing.T", folder="port/lib")
    module(
        repo,
        "",
        "func TestIt(t *testing.T) { if lib.Add(1, 2) != 3 || lib.Two != 2 { t.Fail() } }",
        ["lib"],
        folder="port/user",
    )
    repo.edit("port/user/a_test.go", "package user", "package user_test")
    repo.write("port/go.work", "go 1.22\n\nuse (\n\t./lib\n\t./user\n)\n")
    assert [mutant["killed_by"] for mutant in repo.judged("run")["mutants"]] == [["user.TestIt"]] * 2
    repo.edit("gates/app.yaml", "tool:", "importers: false\ntool:")
    assert statuses(repo.judged("run")) == ["no_coverage"] * 2


@pytest.mark.needs("gcc")
def test_cgo(repo):
    module(repo).write(
        "port/c.go",
        'package port\n// static int two() { return 2; }\nimport "C"\nfunc Four() int { return int(C.two() * 2) }\n',
    )
    repo.edit("port/a_test.go", "Add(1, 2) != 3", "Add(1, 2) != 3 || Four() != 4")
    assert statuses(repo.judged("run")) == ["killed", "killed"]


@pytest.mark.needs("gcc")
def test_the_switch_neither_causes_a_race_nor_hides_one(repo):
    source = 'import "sync"\nvar mu sync.Mutex\nvar n int\nfunc Bump(guard bool) { if guard { mu.Lock(); defer mu.Unlock() }; n++ }'
    tests = "func TestRace(t *testing.T) { done := make(chan bool); go func() { Bump(true); done <- true }(); Bump(true); <-done }"
    gate = module(repo, source, tests, operators=["ConditionFalse"], args=["-race"]).judged("run")
    assert (statuses(gate), gate["notes"]) == (["killed"], [])


def test_tests_that_share_a_file_outside_their_copies_do_not_kill_for_each_other(repo):
    tests = """func TestLocks(t *testing.T) {
	if os.Mkdir(os.Getenv("LOCK"), 0o700) != nil { t.Fatal("busy") }
	defer os.Remove(os.Getenv("LOCK"))
	time.Sleep(100 * time.Millisecond)
	Add(1, 2)
}"""
    source = "func Add(a, b int) int { return a + b + a + b + a + b }"
    module(repo, source, tests, ["os", "time"], env={"LOCK": str(repo.outside / "lock")})
    assert statuses(repo.judged("run", "--jobs", "2")) == ["survived"] * 5


def test_a_slow_table_test_is_run_row_by_row(repo):
    source = "func Add(a, b int) int { return a" + " + b" * 30 + " }\nfunc Twice(a int) int { return a * 2 }"
    tests = """func TestTable(t *testing.T) {
	t.Run("slow", func(t *testing.T) { time.Sleep(200 * time.Millisecond); Twice(1) })
	t.Run("a sum/of (many)", func(t *testing.T) { if Add(0, 1) != 30 { t.Fail() } })
}"""
    gate = module(repo, source, tests, ["time"]).judged("run")
    assert [mutant.get("killed_by") for mutant in gate["mutants"]] == [["TestTable/a_sum/of_(many)"]] * 30 + [None]


def test_a_test_that_finds_its_files_by_its_own_source_stays_in_its_copy(repo):
    tests = """func TestWrites(t *testing.T) {
	_, self, _, _ := runtime.Caller(0)
	here, _ := os.Getwd()
	os.WriteFile(filepath.Join(filepath.Dir(self), "out"), nil, 0o600)
	if filepath.Dir(self) != here { t.Fail() }
	Add(1, 2)
}"""
    module(repo, "func Add(a, b int) int { return a + b + a + b + a + b }", tests, ["os", "path/filepath", "runtime"])
    gate = repo.judged("run", "--jobs", "2")
    assert (statuses(gate), gate["notes"], (repo.root / "port/out").exists()) == (["survived"] * 5, [], False)


def test_a_test_that_reads_the_source_sees_the_mutant(repo):
    tests = """func TestText(t *testing.T) {
	if text, _ := os.ReadFile("a.go"); !bytes.Contains(text, []byte("a + b")) { t.Fail() }
}"""
    assert statuses(module(repo, tests=tests, imports=["bytes", "os"]).judged("run")) == ["killed"]


def test_a_profile_beside_a_main_package_loses_no_mutant(repo):
    module(repo, operators=["OppositeCall"])
    repo.write(
        "port/cmd/main.go",
        'package main\nimport "math"\nfunc down(a float64) float64 { return math.Floor(a) }\nfunc main() {}',
    )
    repo.write("port/cmd/default.pgo", "")
    assert [mutant["replacement"] for mutant in repo.judged("run").survivors] == ["Ceil"]


def test_a_deadline_that_expires_once_changes_no_verdict(repo):
    tests = 'func TestStalls(t *testing.T) { if Add(1, 2) != 3 && os.Mkdir(os.Getenv("ONCE"), 0o700) == nil { time.Sleep(time.Hour) } }'
    assert statuses(
        module(repo, tests=tests, imports=["os", "time"], env={"ONCE": str(repo.outside / "once")}).judged("run")
    ) == ["survived"]


def test_no_test_process_outlives_even_a_killed_run(repo):
    module(
        repo,
        tests='func TestWaits(t *testing.T) { os.Create(os.Getenv("STARTED")); time.Sleep(time.Hour) }',
        env={"STARTED": str(repo.outside / "started")},
        imports=["os", "time"],
    )
    process = repo.start("run")
    wait_for((repo.outside / "started").exists, 120)
    process.kill()
    process.communicate()
    wait_for(lambda: not processes_under(repo.outside))


@pytest.mark.parametrize(
    ("other_test", "note"),
    [(TEST_ADD, "TestPlain of port fails when the code is instrumented"), ("", "each mutant was built apart")],
)
def test_a_test_that_only_passes_uninstrumented_is_set_aside_unless_it_is_the_only_one(repo, other_test, note):
    tests = """func TestPlain(t *testing.T) {
	self, _ := os.ReadFile(os.Args[0])
	if bytes.Contains(self, append([]byte("mutagate"), os.Getenv("AT")...)) || Add(1, 2) != 3 { t.Fail() }
}
"""
    gate = module(repo, tests=tests + other_test, imports=["bytes", "os"], env={"AT": "At"}).judged("run")
    assert (statuses(gate), note in gate.said) == (["killed"], True)


@pytest.mark.parametrize("verify", [True, False])
@pytest.mark.parametrize(
    ("source", "tests", "code", "named", "remedy"),
    [
        (ADD + "\nvar x int = nothing", TEST_ADD, "build-failed", "a.go:3", "exclude: ['*.go']"),
        (ADD, "func TestAdd(t *testing.T) { nothing() }", "build-failed", "a_test.go:3", "exclude: ['*.go']"),
        (ADD, "func TestAdd(t *testing.T) { t.Fail() }", "red-baseline", "TestAdd", "args: [-skip, '^(TestAdd)$']"),
    ],
)
def test_a_red_baseline_is_an_error_with_the_key_to_add(repo, source, tests, code, named, remedy, verify):
    gate = module(repo, source, tests, verify=verify).judged("run")
    assert (gate.error, named in gate["reason"], remedy in gate["reason"]) == (code, True, True)


def test_a_change_to_a_locally_replaced_module_is_no_cache_hit(repo):
    module(
        repo,
        'import "dep"\nfunc Add(a int) int { return a + dep.One }',
        "func TestAdd(t *testing.T) { if Add(1) != 1+dep.One { t.Fail() } }",
        ["dep"],
    )
    repo.write("port/go.mod", "module port\n\ngo 1.22\n\nrequire dep v0.0.0\n\nreplace dep => ../dep\n")
    repo.write("dep/go.mod", "module dep\n")
    repo.write("dep/dep.go", "package dep\nvar One = 1\n")
    assert repo("run").code == 0
    repo.edit("dep/dep.go", "1", "0")
    assert repo("run").code == 1


@pytest.mark.needs("gremlins")
def test_gremlins_gives_the_engines_ids(repo):
    module(
        repo,
        f'{ADD}\nfunc Less(a int) bool {{ _ = "é"; return -a < 0 }}',
        TEST_ADD + "\nfunc TestLess(t *testing.T) { if !Less(1) { t.Fail() } }",
    )
    repo.gate(
        "app",
        tool="go",
        path="port",
        operators=["Arithmetic", "UnarySign", "ConditionalBoundary", "ConditionalNegation"],
    )
    ours = repo.judged("run")
    repo.gate("app", tool="gremlins", path="port")
    assert repo.judged("run").statuses == ours.statuses
    assert sorted(statuses(ours)) == ["killed", "killed", "killed", "survived"]


def test_a_gremlins_report_for_other_source_is_old(repo):
    module(repo).gate("app", tool="gremlins", path="port")
    report = repo.write(
        "r.json",
        '{"files": [{"file_name": "a.go", "mutations": [{"type": "ARITHMETIC_BASE", "status": "KILLED", "line": 2, "column": 3}]}]}',
    )
    assert repo.judged("check", "app", "--report", report).error == "stale-report"


def test_a_survivor_that_another_packages_test_kills_is_not_shown(repo):
    module(repo, tests="", imports=(), verify=True)
    (repo.root / "port/a_test.go").unlink()
    repo.write("port/e2e/e2e_test.go", f'package e2e\nimport ("testing"; . "port")\n{TEST_ADD}\n')
    gate = repo.judged("run")
    assert (gate.code, statuses(gate)) == (0, ["killed"])


def test_a_timeout_is_listed_with_its_place(repo):
    source = "func Add(a, b int) int {\nfor n := 0; n < b; n = n + 1 { a++ }\nreturn a\n}"
    assert "port/a.go:3:" in module(repo, source)("run").out


def test_a_module_that_go_work_omits_is_left_out_for_that_reason(repo):
    module(repo, folder="port/used")
    module(repo, folder="port/omitted")
    repo.write("port/go.work", "go 1.22\n\nuse ./used\n")
    [left_out] = repo.judged("run")["left_out"]
    assert (left_out["file"], "go.work" in left_out["reason"]) == ("port/omitted/a.go", True)
    repo.edit("gates/app.yaml", "tool:", "edition: 2\ntool:")
    assert statuses(repo.judged("run")) == ["killed", "killed"]


@pytest.mark.needs("gremlins")
def test_test_cpu_in_gremlins_config_is_refused(repo):
    module(repo).gate("app", tool="gremlins", path="port")
    repo.write("port/.gremlins.yaml", "unleash:\n  test-cpu: 1\n")
    assert repo.judged("run").error == "unsupported-option"


def test_edition_2s_operators_and_edits(repo):
    source = """import ("fmt"; "strings")
type T struct{ N int; S string }
func F(t *T, c chan int, xs []int, err error) (T, error) {
	t.N = min(len(xs), cap(xs))
	c <- t.N
	<-c
	go close(c)
	for range xs { print(1.5); print("a") }
	if t.S == "" || strings.HasPrefix(t.S, t.S) { panic(t) }
	return T{N: t.N}, fmt.Errorf("failed: %w", err)
}
func Nothing() *T { return nil }"""
    gate = module(repo, f"{source}\n{ADD}", operators=None, edition=2).judged("run")
    edits = {
        (m["mutator"], m["original"], m["replacement"])
        for m in gate["mutants"]
        if m["scope"] != "Add" and m["mutator"] in get_args(Edition2Operator) and m["status"] == "no_coverage"
    }
    assert edits == {
        ("BodyRemoval", "{", "{ return T{}, nil;"),
        ("BodyPanic", "{", '{ panic("mutant");'),
        ("AssignmentRemoval", "t.N = min(len(xs), cap(xs))", ""),
        ("OppositeCall", "min", "max"),
        ("OppositeCall", "HasPrefix", "HasSuffix"),
        ("SendRemoval", "c <- t.N", ""),
        ("ReceiveRemoval", "<-c", ""),
        ("GoRemoval", "go close(c)", ""),
        ("LoopSkip", "{", "{ break;"),
        ("FloatLiteral", "1.5", "2.5"),
        ("StringLiteral", '"a"', '""'),
        ("StringLiteral", '""', '"mutant"'),
        ("OperandRemoval", 't.S == ""', "false"),
        ("OperandRemoval", "strings.HasPrefix(t.S, t.S)", "false"),
        ("ReturnValue", "T{N: t.N}", "T{}"),
        ("FieldRemoval", "N: t.N", ""),
        ("ErrorWrap", "%w", "%v"),
    }
    assert [m["original"] for m in gate["mutants"] if m["status"] == "ignored"] == ['"failed: %w"']


def test_a_mutant_that_leaves_a_name_unused_counts_in_the_engine_in_verify_and_in_challenge(repo):
    source = 'import "errors"\nfunc Login(pw string) error { ok := pw == "x"; if !ok { return errors.New("no") }; return nil }'
    tests = 'func TestLogin(t *testing.T) { if Login("x") != nil { t.Fail() } }'
    operators = ["ConditionTrue", "ConditionFalse", "ErrorToNil"]
    module(repo, source, tests, operators=operators, edition=2, verify=True, challenge=["go", "test", "-tags=more"])
    assert [(m["replacement"], m["check"]) for m in repo.judged("run").survivors] == [
        ("false", "confirmed"),
        ("nil", "confirmed"),
    ]
    repo.approve_all()
    refusal = 'func TestRefusal(t *testing.T) { if Login("y") == nil { t.Fail() } }'
    repo.write("port/more_test.go", f'//go:build more\n\npackage port\nimport "testing"\n{refusal}\n')
    assert "more_test.go" in repo.judged("run").said
    challenged = repo("challenge", "app")
    assert (challenged.code, "2 refuted" in challenged.out) == (1, True), challenged.out


def test_a_deadlock_is_a_kill_though_net_is_imported_and_a_hang_is_no_sign_of_load(repo):
    source = 'import _ "net"\nfunc Send(c chan int) { c <- 1; c <- 2 }'
    tests = """func TestSend(t *testing.T) { c := make(chan int, 2); Send(c); <-c; <-c }"""
    gate = module(repo, source, tests, operators=["SendRemoval"]).judged("run")
    assert (gate.code, statuses(gate)) == (0, ["killed", "killed"])
    repo.edit("port/a_test.go", "c := make", "time.AfterFunc(time.Hour, t.Fail); c := make")
    repo.edit("port/a_test.go", 'import "testing"', 'import ("testing"; "time")')
    gate = repo.judged("run")
    assert (gate.code, statuses(gate)) == (0, ["timeout", "timeout"])


def test_goflags_and_the_flags_of_go_test_work_and_phases_are_recorded(repo):
    tests = TEST_ADD + "\nfunc TestSlow(t *testing.T) { if !testing.Short() { t.Fail() } }"
    gate = module(repo, tests=tests, args=["-vet=off", "-benchmem"], env={"GOFLAGS": "-short"}, verify=True).judged(
        "run"
    )
    assert (statuses(gate), gate["notes"]) == (["killed"], [])
    assert {"finding mutants", "building and running the tests", "testing mutants"} <= gate["phases"].keys()


def test_a_flag_of_the_tests_and_folders_that_are_ignored_or_generated(repo):
    tests = 'var strict = flag.Bool("strict", false, "")\nfunc TestAdd(t *testing.T) { if *strict && Add(1, 2) != 3 { t.Fail() } }'
    module(repo, "func Add(a, b int) int { return a + b }", tests, ["flag"], edition=3, args=["-strict"])
    repo.write("port/go.mod", "module a\n\ngo 1.25\n\nignore ./old\n")
    unmutated = "package b\n\nfunc Less(a int) int { return a - 1 }\n"
    repo.write_all(
        {"port/old/b/b.go": unmutated, "port/wire/b.go": f"// Code generated by us. DO NOT EDIT.\n\n{unmutated}"}
    )
    gate = repo.judged("run")
    assert (gate.code, [item["reason"] for item in gate["left_out"]]) == (
        0,
        ["go.mod ignores its folder", "it is generated"],
    )
