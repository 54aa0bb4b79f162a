"""Verdicts, errors and the run record, through `check` and `run`."""

import json
import re
import subprocess
import sys

import pytest

from tests.support import REASON, app

CLAMP = "function clamp(a, b) {\n  if (a > b) return b;\n  return a;\n}\n"


def tampered(repo, change):
    path = repo.marked_report()
    report = json.loads(path.read_text())
    change(report, report["files"]["app.ts"]["mutants"])
    path.write_text(json.dumps(report))
    return repo.judged("check", "app", "--report", path)


def test_a_survivor_fails_the_gate_until_the_printed_command_approves_it(repo):
    red = app(repo, CLAMP)("run")
    assert red.code == 1
    assert "port/app.ts:2:9" in red.out
    assert "- if (a > b) return b;\n    + if (a >= b) return b;" in red.out
    command = re.search(r"mutagate (approve app \w{12} --reason)", red.out)[1].split()
    assert repo(*command, REASON).code == 0
    assert repo("run").code == 0


def test_the_record(repo):
    app(repo, CLAMP).commit()
    printed = repo("run", "--format", "json").json
    latest = json.loads(repo.read("build/mutagate/latest.json"))
    folder = repo.root / "build/mutagate" / latest["run_id"]
    assert json.loads((folder / "report.json").read_text()) == printed
    assert {"report.md", "report.html", "logs"} <= {path.name for path in folder.iterdir()}
    assert printed["git"] == {"revision": repo.git("rev-parse", "HEAD").strip(), "dirty": False}
    assert (printed["version"], printed["status"], printed["gates"][0]["commands"][0]["exit_code"]) == (1, "failed", 0)
    wanted = {
        "file": "port/app.ts",
        "line": 2,
        "column": 9,
        "scope": "clamp",
        "original": ">",
        "replacement": ">=",
        "verdict": "unexcused",
    }
    assert wanted.items() <= printed["gates"][0]["mutants"][0].items()
    assert repo.git("status", "--porcelain") == ""


def test_approving_one_twin_never_excuses_the_other_when_they_swap_verdicts(repo):
    app(repo, "function f() {\n  a();\n  x > 1;\n  b();\n  x > 1;\n}\n")
    tampered(repo, lambda _, mutants: mutants[1].update(status="Killed"))
    repo.approve_all()
    swapped = tampered(repo, lambda _, mutants: mutants[0].update(status="Killed"))
    assert ([mutant["line"] for mutant in swapped.survivors], swapped.states, swapped.code) == ([5], ["stale"], 1)


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda _, mutants: mutants[0].update(status="Pending"), "incomplete-run"),
        (lambda _, mutants: mutants[0].update(status="Skipped"), "unknown-status"),
        (lambda _, mutants: mutants[0].update(statusReason="Only covered by already failing tests."), "incomplete-run"),
        (lambda report, _: report["files"]["app.ts"].update(source="old"), "stale-report"),
        (lambda report, _: report["testFiles"].update({"other.ts": {"source": "old"}}), "stale-report"),
        (lambda report, _: report["files"].update({"gone.ts": report["files"]["app.ts"]}), "unknown-source"),
        (lambda report, _: report["files"].clear(), "nothing-tested"),
        (lambda report, _: report.pop("files"), "invalid-report"),
        (lambda _, mutants: mutants[0]["location"]["start"].update(line=99), "invalid-report"),
    ],
)
def test_a_broken_report_is_an_error(repo, change, code):
    gate = tampered(app(repo, CLAMP), change)
    assert (gate["status"], gate.error) == ("error", code)


@pytest.mark.parametrize(
    ("status", "count", "kills", "code", "limit"),
    [
        ("Survived", 20, 0, "nothing-killed", "no_kill"),
        ("Timeout", 2, 0, "too-many-timeouts", "all_lost"),
        ("Timeout", 6, 10, "too-many-timeouts", "lost_share"),
        ("RuntimeError", 6, 40, "too-many-crashes", "file_crashes"),
    ],
)
def test_an_unbelievable_run_is_an_error(repo, status, count, kills, code, limit):
    app(repo, "".join(f"a{n} + 1;\n" for n in range(count + kills)), exclude=["other.ts"])
    gate = tampered(repo, lambda _, mutants: [mutant.update(status=status) for mutant in mutants[:count]])
    assert gate.error == code
    assert f"`limits.{limit}`" in gate["reason"]
    assert {str(count), str(count + kills)} <= set(re.findall(r"\d+", gate["reason"]))


def test_a_missing_or_cut_report_is_an_error(repo):
    assert app(repo, CLAMP).judged("check", "app", "--report", "none.json").error == "no-report"
    path = repo.marked_report()
    path.write_text(path.read_text()[:99])
    gate = repo.judged("check", "app", "--report", path)
    assert (gate.error, "report.json:1: " in gate["reason"]) == ("invalid-report", True)


def test_a_mutate_pattern_that_matches_nothing_is_an_error(repo):
    gate = app(repo, CLAMP, mutate=["*.ts", "lib/**"]).check()
    assert (gate.error, "`lib/**`" in gate["reason"]) == ("pattern-matches-nothing", True)


def test_what_was_not_checked_is_printed(repo):
    app(repo, "function idle() {}\nconst a = 1 + 1;\nfunction (\n", mutate=["*.ts"], exclude=["other.ts"])
    repo.write("port/bare.ts", "run();\n")
    out = repo("run").out
    for said in (
        "port/bare.ts: the whole file",
        "port/app.ts: idle",
        "1 mutant outside the perimeter",
        "does not parse",
    ):
        assert said in out


def test_stale_entries_warn_and_fail_only_when_strict(repo):
    app(repo, CLAMP).check()
    repo.approve_all()
    repo.write("port/kills", "a > b")
    assert "this equivalent entry was wrong: the sharp test now kills its mutant" in repo("run").out
    assert (repo("run").code, repo("run", "--strict").code) == (0, 1)


def test_one_gates_error_does_not_stop_the_others_and_an_informational_gate_never_gates(repo):
    app(repo, CLAMP, informational=True).gate(
        "a-broken", tool="report", path="port", command=["no-such-tool"], report="r"
    )
    both = repo("run", "--format", "json")
    assert (both.code, [gate["status"] for gate in both.json["gates"]]) == (2, ["not_run", "failed"])
    assert repo("run", "app").code == 0


@pytest.mark.parametrize(
    ("root", "key"),
    [
        ("/home/ci/work/port", "src/app.ts"),
        ("/home/ci/work/port/src", "app.ts"),
        (None, "/elsewhere/checkout/port/src/app.ts"),
        ("C:\\work", "C:\\work\\port\\src\\app.ts"),
        ("src", "src\\app.ts"),
    ],
)
def test_paths_from_another_machine_lead_to_the_ports_files(repo, root, key):
    app(repo, CLAMP, "src/app.ts").write("port/lib/app.ts", CLAMP)
    path = repo.marked_report()
    report = json.loads(path.read_text())
    path.write_text(json.dumps(report | {"projectRoot": root, "files": {key: report["files"]["src/app.ts"]}}))
    assert [mutant["file"] for mutant in repo.judged("check", "app", "--report", path)["mutants"]] == [
        "port/src/app.ts"
    ]


def test_a_linked_source_goes_by_its_real_path(repo):
    app(repo, "", mutate=["*.ts"]).write("common/clamp.ts", CLAMP)
    (repo.root / "port/link.ts").symlink_to("../common/clamp.ts")
    assert [mutant["file"] for mutant in repo.check().survivors] == ["common/clamp.ts"]
    repo.approve_all()
    assert (repo.entries()[0]["file"], repo.check().code) == ("../common/clamp.ts", 0)


def test_commands_work_from_a_subfolder_and_with_another_output_folder(repo):
    app(repo, CLAMP).monkeypatch.chdir("port")
    output = repo.outside / "out"
    assert repo("run", "--output-dir", output).code == 1
    assert (output / "latest.json").exists()
    repo.approve_all("--output-dir", output)
    assert repo("run").code == 0


def test_old_runs_are_bounded_but_each_gates_latest_result_stays(repo):
    app(repo, CLAMP).check()
    repo.gate("busy", tool="report", path="port")
    for _ in range(23):
        repo.check(name="busy")
    assert len(list(repo.root.glob("build/mutagate/2*"))) == 21
    repo.approve_all()


@pytest.mark.parametrize(
    ("text", "line", "code", "named"),
    [
        ("tool: go\npath: port\nmutat: [a]\n", 3, "unknown-key", "`mutate`"),
        ("tool: go\npath: port\nlimits:\n  nokill: 3\n", 4, "unknown-key", "`no_kill`"),
        ("path: port\n", 1, "missing-key", "`tool`"),
        ("Tool: go\npath: port\n", 1, "unknown-key", "`tool`"),
        ("tool: stryker\npath: port\n", 1, "invalid-value", "`stryker`"),
        ("tool: go\npath: nowhere\n", 2, "invalid-value", "`nowhere`"),
        ("tool: go\npath: ..\n", 2, "invalid-value", "`..`"),
        ("tool: go\npath: port\nsetup: [npm ci]\n", 3, "invalid-value", "`setup`"),
        ("tool: go\npath: port\ntimeout: soon\n", 3, "invalid-value", "`timeout`"),
        ("tool: go\npath: port\ntimeouts: pass\n", 3, "invalid-value", "detected, fail"),
        ("tool: go\npath: port\noperators: [Boundary]\n", 3, "invalid-value", "ConditionalBoundary"),
        ("tool: go\npath: port\npath: port\n", 3, "invalid-syntax", "`path`"),
        ("tool: go\npath: port\nmutate: [**/*.go]\n", 3, "invalid-syntax", "double quotes"),
        ("", 1, "missing-key", "`tool`"),
    ],
)
def test_a_wrong_gate_file_gets_one_message_with_its_line(repo, text, line, code, named):
    app(repo, CLAMP).write("gates/app.yaml", text)
    result = repo("run")
    assert result.error == code
    assert (result.text.count(f"app.yaml:{line}: "), result.text.count(named)) == (1, 1)


def test_a_gate_file_and_a_report_as_people_save_them(repo):
    clean = app(repo, CLAMP, "src/app.ts").check()
    (repo.root / "gates/app.yaml").unlink()
    repo.write(
        "gates/app.yml",
        "\ufeff# ours\r\n\r\ntool: Report\r\npath: .\\port\\\r\nmutate: ['src\\*.ts', other.ts]\r\nexclude:\r\ninformational: False\r\n".encode(),
    )
    path = repo.marked_report()
    for encoding in ("utf-8-sig", "utf-16"):
        path.write_text(json.dumps(json.loads(path.read_bytes()), indent=1), encoding, newline="\r\n")
        assert repo.judged("check", "app", "--report", path)["mutants"] == clean["mutants"]


def test_bad_usage(repo):
    assert repo("run").error == "no-gates"
    assert app(repo, CLAMP)("run", "nope").error == "unknown-gate"
    for arguments in (["run", "--shard", "0/2"], ["run", "--only", "nope.ts"], ["run", "--nope"], ["init", "x"], []):
        assert repo(*arguments).error == "bad-argument"


def test_nox_sessions(repo):
    app(repo, CLAMP).gate("absent", tool="report", path="port", command=["no-such-tool"], report="r")
    repo.write("noxfile.py", "from mutagate.nox import register\nregister()\n")

    def nox(*arguments):
        return subprocess.run([sys.executable, "-m", "nox", *arguments], capture_output=True, text=True, check=False)

    assert re.findall(r"[*-] (\S+) ->", nox("--list").stdout) == ["gate-absent", "gate-app", "gates", "review"]
    red = nox("-s", "gate-app", "--", "--format", "json")
    assert (red.returncode, json.loads(red.stdout)["status"]) == (1, "failed")
    assert all(line.startswith(("nox > ", "app: ")) for line in red.stderr.splitlines())
    repo.approve_all()
    assert (nox("-s", "gate-app").returncode, nox("-s", "gate-absent").returncode) == (0, 1)
    assert re.search(r"absent +not_run\napp +passed", nox("-s", "gates").stdout)


def test_a_reader_that_stops_early_gets_no_error(repo):
    app(repo, "export const f = (a, b) => a > b;\n").check()
    process = subprocess.Popen(
        [sys.executable, "-m", "mutagate", "report"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    process.stdout.close()
    assert (process.communicate()[1], process.returncode) == (b"", 141)
