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
    ("change", "message"),
    [
        (lambda _, mutants: mutants[0].update(status="Pending"), "left pending"),
        (lambda _, mutants: mutants[0].update(status="Skipped"), "unknown status `Skipped`"),
        (lambda _, mutants: mutants[0].update(statusReason="Only covered by already failing tests."), "left pending"),
        (lambda report, _: report["files"]["app.ts"].update(source="old"), "differs from the file on disk"),
        (
            lambda report, _: report["testFiles"].update({"other.ts": {"source": "old"}}),
            "differs from the file on disk",
        ),
        (lambda report, _: report["files"].update({"gone.ts": report["files"]["app.ts"]}), "is no file of port"),
        (lambda report, _: report["files"].clear(), "no mutant was tested"),
        (lambda report, _: report.pop("files"), "not a readable mutation report"),
        (lambda _, mutants: mutants[0]["location"]["start"].update(line=99), "line 99"),
    ],
)
def test_a_broken_report_is_an_error(repo, change, message):
    gate = tampered(app(repo, CLAMP), change)
    assert (gate.code, gate["status"]) == (2, "error")
    assert message in gate["reason"]


@pytest.mark.parametrize(
    ("status", "count", "kills", "message"),
    [
        ("Survived", 20, 0, "reached 20 mutants and killed none"),
        ("Timeout", 2, 0, "every tested mutant (2) timed out"),
        ("Timeout", 6, 10, "6 of 16 tested mutants timed out"),
        ("RuntimeError", 6, 40, "6 of the 46 tested mutants in port/app.ts crashed"),
    ],
)
def test_an_unbelievable_run_is_an_error(repo, status, count, kills, message):
    app(repo, "".join(f"a{n} + 1;\n" for n in range(count + kills)), exclude=["other.ts"])
    gate = tampered(repo, lambda _, mutants: [mutant.update(status=status) for mutant in mutants[:count]])
    assert gate.code == 2
    assert message in gate["reason"]


def test_a_missing_or_cut_report_is_an_error(repo):
    assert "no such report" in app(repo, CLAMP).judged("check", "app", "--report", "none.json")["reason"]
    path = repo.marked_report()
    path.write_text(path.read_text()[:99])
    assert "report.json:1: the mutation report is cut short" in repo.judged("check", "app", "--report", path)["reason"]


def test_a_mutate_pattern_that_matches_nothing_is_an_error(repo):
    gate = app(repo, CLAMP, mutate=["*.ts", "lib/**"]).check()
    assert gate.code == 2
    assert "`lib/**` matches no file" in gate["reason"]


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
    ("text", "message"),
    [
        ("tool: go\npath: port\nmutat: [a]\n", "app.yaml:3: unknown key `mutat`. Did you mean `mutate`?"),
        ("tool: go\npath: port\nlimits:\n  nokill: 3\n", "app.yaml:4: unknown key `nokill`. Did you mean `no_kill`?"),
        ("path: port\n", "app.yaml:1: `tool` is missing"),
        ("Tool: go\npath: port\n", "Did you mean `tool`?"),
        ("tool: stryker\npath: port\n", "app.yaml:1: unknown tool `stryker`"),
        ("tool: go\npath: nowhere\n", "app.yaml:2: `nowhere` is no folder"),
        ("tool: go\npath: ..\n", "app.yaml:2: `..` is no folder in the repository"),
        ("tool: go\npath: port\nsetup: [npm ci]\n", "app.yaml:3: `setup` takes a list"),
        ("tool: go\npath: port\ntimeout: soon\n", "app.yaml:3: `timeout`"),
        ("tool: go\npath: port\ntimeouts: pass\n", "Use one of: detected, fail"),
        ("tool: go\npath: port\noperators: [Boundary]\n", "ConditionalBoundary"),
        ("tool: go\npath: port\npath: port\n", "app.yaml:3: duplicate key"),
        ("tool: go\npath: port\nmutate: [**/*.go]\n", "app.yaml:3: not valid YAML"),
        ("", "`tool` is missing"),
    ],
)
def test_a_wrong_gate_file_gets_one_message_with_its_line(repo, text, message):
    app(repo, CLAMP).write("gates/app.yaml", text)
    result = repo("run")
    assert result.code == 2
    assert result.text.count(message) == 1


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
    assert "mutagate init" in repo("run").err
    app(repo, CLAMP)
    for arguments in (["run", "nope"], ["run", "--shard", "0/2"], ["run", "--only", "nope.ts"], ["run", "--nope"], []):
        assert repo(*arguments).code == 2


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
