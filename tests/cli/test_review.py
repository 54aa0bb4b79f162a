"""`review`, through a pseudo-terminal."""

import os
import signal
import sys

import pexpect
import pytest

from tests.support import REASON, app

SOURCE = """\
function first(a) {
  return a > 1;
}
const words = ["one", "two",
  "three"];
function last(b) {
  return b > 2;
}
"""


class Screen:
    def __init__(self, repo, *arguments, **env):
        env = os.environ | {"TERM": "xterm", "NO_COLOR": "1"} | env
        command = ["-m", "mutagate", "review", *map(str, arguments)]
        self.child = pexpect.spawn(
            sys.executable,
            command,
            cwd=repo.root,
            env=env,
            encoding="utf-8",
            dimensions=(40, 120),
            timeout=60,
            # A test run that was started in the background passes on that it ignores Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def shows(self, *texts):
        self.child.expect_exact("[q] quit")
        for text in texts:
            assert text in self.child.before
        return self

    def press(self, key, reason=None):
        self.child.send(key)
        if reason is not None:
            self.child.expect_exact("go back: ")
            self.child.sendline(reason)
        return self

    def exit_code(self):
        self.child.expect(pexpect.EOF)
        self.child.close()
        return self.child.exitstatus


@pytest.fixture
def red(repo):
    app(repo, SOURCE).check()
    return repo


def test_approve_undo_and_decide_for_a_finding(red):
    screen = Screen(red).shows(
        "1 of 5", "function first(a) {", "-   return a > 1;", "+   return a >= 1;", "the sharp test"
    )
    screen.press("e", "todo").shows("1 of 5", "placeholder")
    screen.press("e", "1").shows("1 of 5", "placeholder")
    screen.press("e", REASON).shows("2 of 5", "Tests run last, but none notices").press("d", "Only words.")
    screen.shows("3 of 5", "One of a finding of 3").press("u").shows("2 of 5").press("s").shows("3 of 5")
    one_entry = red.read("allowlists/app.yaml")
    assert screen.press("g").shows("whole finding of 3").press("d", "Only words.").exit_code() == 0
    assert "1 approved, 1 skipped, 3 recorded as debt, 0 left" in screen.child.before
    assert [entry["kind"] for entry in red.entries()] == ["equivalent", "debt", "debt", "debt"]
    assert red.read("allowlists/app.yaml").startswith(one_entry)


def test_ctrl_c_keeps_earlier_decisions(red):
    screen = Screen(red).shows().press("e", REASON).shows("2 of 5")
    screen.child.sendintr()
    assert (screen.exit_code(), len(red.entries())) == (130, 1)


def test_undo_keeps_what_someone_else_approved_meanwhile(red):
    screen = Screen(red).shows().press("e", REASON).shows()
    red("approve", "app", "--scope", "last", "--reason", "From another desk.")
    screen.press("u").shows("1 of 5").press("q").exit_code()
    assert [entry["scope"] for entry in red.entries()] == ["last"]


def test_a_reason_by_its_number_the_editor_and_a_mark_that_lasts(red):
    red("approve", "app", "--scope", "words", "--reason", "Only words.")
    red("approve", "app", "--scope", "last", "--reason", REASON)
    editor = red.write("editor", f'#!/bin/sh\necho "$@" > {red.outside}/opened\n')
    editor.chmod(0o755)
    screen = Screen(red, EDITOR=str(editor)).shows("1 of 1").press("o").shows().press("t")
    assert screen.exit_code() == 0
    assert (red.outside / "opened").read_text() == f"+2 {red.root}/port/app.ts\n"
    Screen(red).shows("marked as needing a test").press("e", "1").exit_code()
    assert red.entries()[0]["reason"] == REASON


def test_one_key_carries_a_reason_over_and_one_confirms_a_recheck(red):
    red.approve_all()
    red.edit("port/app.ts", "a > 1", "a > 11")
    red.edit("port/app.ts", "  return b", "  more();\n  return b")
    red.check()
    Screen(red).shows("line edited", "old  app.ts first: return a > 1;", "new  app.ts first: return a > 11;").press(
        "c"
    ).exit_code()
    Screen(red, "app", "--recheck").shows("1 of 1", "has changed since this approval").press("c").exit_code()
    gate = red.check()
    assert (gate.states, gate["counts"]["recheck"], {entry["reason"] for entry in red.entries()}) == (
        ["used"] * 5,
        0,
        {REASON},
    )


def test_without_a_terminal_it_names_approve(red):
    result = red("review")
    assert result.error == "no-terminal"
    assert "mutagate approve" in result.err


@pytest.mark.parametrize("source", [SOURCE, 'a = cast("A", x);\nb = cast("B", y);\ncast("C", z);\nlog("D");\n'])
def test_the_gates_own_output_folds_a_group(repo, source):
    out = app(repo, source)("run").out
    assert "2 more survivors have this cause" in out
    for flag in ("--finding", "--like"):
        assert "approve 3" in repo("approve", "app", flag, out.partition("--finding ")[2][:12], "--dry-run").out


def test_a_large_group_is_offered_a_rule(repo):
    words = ", ".join(f'"word {number}"' for number in range(12))
    app(repo, f"const words = [{words}];\nconst big = 2 > 1;\n").check()
    before = repo.read("gates/app.yaml")
    screen = Screen(repo).shows("1 of 13", 'file: "app.ts", scope: "words"')
    screen.press("i", "A word list.").shows("13 of 13").press("u").shows("1 of 13")
    assert repo.read("gates/app.yaml") == f"{before}ignore:\n"
    screen.press("i", "A word list.").shows("13 of 13").press("q").exit_code()
    assert [mutant["scope"] for mutant in repo.check().survivors] == ["big"]


@pytest.fixture
def two_ports(repo):
    app(repo, "function first(count) {\n  return count > 1;\n}\n")
    repo.write_all({f"other/{name}": repo.read(f"port/{name}") for name in ("app.ts", "other.ts")})
    repo.write("gates/other.yaml", repo.read("gates/app.yaml").replace("path: port", "path: other"))
    repo("run")
    return repo


def test_one_answer_writes_the_entries_of_all_ports_and_one_undo_removes_them(two_ports):
    two_ports.write("port/app.ts", two_ports.read("port/app.ts") + "const later = size > 2;\n")
    two_ports("run")
    screen = Screen(two_ports, "app").shows("survives in other", "other/app.ts:2  return count >= 1;")
    screen.press("p").shows("Deciding also for 1 sibling").press("e", REASON).shows("2 of 2")
    assert [[entry["reason"] for entry in two_ports.entries(name)] for name in ("app", "other")] == [[REASON]] * 2
    screen.press("u").shows("1 of 2").press("q").exit_code()
    assert [two_ports.judged("run", name).states for name in ("app", "other")] == [[], []]


def test_a_siblings_reason_is_offered_and_never_applied_unasked(two_ports):
    two_ports.approve_all(name="other", reason="No caller passes exactly one.")
    screen = Screen(two_ports, "app").shows("1 No caller passes exactly one.")
    assert not (two_ports.root / "allowlists/app.yaml").exists()
    screen.press("e", "1").exit_code()
    assert two_ports.entries()[0]["reason"] == "No caller passes exactly one."


def test_approve_writes_the_siblings_entries_too_or_none(two_ports):
    two_ports.write("gates/other.yaml", two_ports.read("gates/other.yaml") + "policy: {min_reason_length: 40}\n")
    assert two_ports("approve", "app", "--file", "**", "--siblings", "--reason", REASON).error == "policy-violation"
    assert not (two_ports.root / "allowlists/app.yaml").exists()
    two_ports.approve_all("--siblings", reason=2 * REASON)
    assert two_ports("run").code == 0
