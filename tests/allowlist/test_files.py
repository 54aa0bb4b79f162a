"""Nothing is lost: reading allowlists as people save them, and editing them."""

import random
from pathlib import Path

import pytest
from msgspec.structs import replace

from mutagate.allowlist.document import Document
from mutagate.allowlist.reader import parse
from mutagate.core.entry import Entry
from mutagate.source.text import short_hash
from mutagate.system import files
from mutagate.system.errors import MutagateError
from tests.support import REASON, app

PATH = Path("a.yaml")
TYPED = 'version: 1\nentries:\n  - file: "src/b.py"\n    line: "x = False"\n    mutator: "M"\n    replacement: "True"\n    reason: "why"\n'
AWKWARD = [
    ">",
    "true",
    "010",
    "{}",
    "#",
    " # ",
    '"',
    "'",
    "\\",
    "\t",
    "😀",
    "\x85",
    "\u2028",
    "\n",
    "\r",
    "\x1b",
    "\x7f",
    "\ufeff",
    ": ",
    "- ",
    "é",
    "=======",
    "\0",
]


def entry(file, **fields):
    return Entry(**{"file": file, "line": "x", "mutator": "M", "replacement": "y", "reason": "why"} | fields)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TYPED,
        TYPED.replace("\n", "\r\n"),
        TYPED.replace("\n", "\r"),
        TYPED.replace('"', ""),
        TYPED.replace('"src/b.py"', ".\\src\\b.py"),
        TYPED.replace("\n", "  \n\n").rstrip(),
        TYPED.replace("\n  ", "\n"),
        TYPED.replace('"why"', ">-\n      why\n    # after"),
        TYPED.removeprefix("version: 1\n") + "    kind: Equivalent\n    expires:\n",
        f"---\n{TYPED}...\n",
        "entries: [{file: src/b.py, line: x = False, mutator: M, replacement: True, reason: why}]  # one\n",
        '{"version": 1,\n "entries": [{"file": "src/b.py", "line": "x = False", "mutator": "M", "replacement": "True", "reason": "why"}]}',
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one_and_takes_edits(text):
    document = Document(text, PATH)
    [typed] = document.entries
    assert [typed] == parse(TYPED, PATH)[0]
    assert document.text() == text
    document.add(entry("z"))
    document.add(entry("a"))
    document.replace(typed, changed := replace(typed, reason="new", approved_by="me"))
    assert parse(document.text(), PATH)[0] == [entry("a"), changed, entry("z")]
    assert document.text().count("#") == text.count("#")


@pytest.mark.parametrize(
    "text", ["", "\n", "# only a comment", "version: 1", "entries:\n", "entries: []\nversion: 1\n", "---\n", "\ufeff"]
)
def test_an_empty_file_takes_a_first_entry(text):
    document = Document(text, PATH)
    assert document.entries == []
    document.add(entry("a"))
    assert parse(document.text(), PATH)[0] == [entry("a")]
    assert ("# only a comment" in document.text()) == ("#" in text)


@pytest.mark.parametrize(
    "date",
    [
        "2026-03-21",
        "2026/3/21",
        "20260321",
        "2026-03-21T10:00:00Z",
        "21.03.2026",
        "3/21/2026",
        "March 21, 2026",
        "21 Mar 2026",
    ],
)
def test_a_date_that_can_mean_only_one_day(date):
    assert parse(f"{TYPED}    expires: {date}\n", PATH)[0][0].expires == "2026-03-21"


@pytest.mark.parametrize(
    ("old", "new", "line", "code", "named"),
    [
        ('"True"', ">", 6, "invalid-syntax", "`>`"),
        ('"True"', ">=", 6, "invalid-syntax", "double quotes"),
        ('"True"', "{}", 6, "invalid-value", "`replacement`"),
        ('"True"', "!x", 6, "invalid-syntax", "(!)"),
        ('"True"', "*x", 6, "invalid-syntax", "(*)"),
        ('"True"', "", 3, "missing-key", "`replacement`"),
        ('"why"', '"  "', 7, "invalid-value", "`reason`"),
        ('"why"', "see #12", 7, "invalid-value", "`#`"),
        ('"why"', '"why"\n    reason: "again"', 8, "invalid-syntax", "`reason`"),
        ('"why"', '"why"\n    expires: 01/02/2026', 8, "invalid-value", "`01/02/2026`"),
        ('"why"', '"why"\n    kind: harmless', 8, "invalid-value", "`harmless`"),
        ('"why"', '"why"\n    resaon: x', 8, "unknown-key", "`reason`"),
        ('"why"', '"why"\n    anchor: {at: 1, body: x, twin: "3 of 2"}', 3, "invalid-value", "`twin`"),
        ('"why"', '"why"\n=======', 8, "conflict-marker", "mutagate prune"),
        ('"why"', '"why"\n---\nentries: []', 9, "invalid-syntax", "`---`"),
        ('"why"', "[" * 100, 7, "invalid-syntax", "64"),
        ("version: 1", "version: 2", 1, "newer-format", "`2`"),
        ("    line", "\tline", 4, "invalid-syntax", "spaces"),
    ],
)
def test_what_is_ambiguous_or_wrong_gets_its_line_and_cause(old, new, line, code, named):
    with pytest.raises(MutagateError) as error:
        parse(TYPED.replace(old, new), PATH)
    assert error.value.code == code
    assert str(error.value).startswith(f"a.yaml:{line}: ")
    assert named in str(error.value)


def test_any_text_round_trips_and_no_edit_disturbs_another_entry_or_a_comment():
    for seed in range(150):
        rng = random.Random(seed)
        newline = rng.choice(["\n", "\r\n"])
        mine = TYPED.replace('"M"', "'M'   # mine 😀").partition("entries:\n")[2].replace("\n", newline)
        text, wanted = f"# head{newline}entries:{newline}  # above{newline}{mine}# foot{newline}", parse(TYPED, PATH)[0]
        for _ in range(6):
            document, words = Document(text, PATH), "".join(rng.choices(AWKWARD, k=4))
            others = [other for other in document.entries if other.file != "src/b.py"]
            new = entry(rng.choice("az"), line=words, replacement=rng.choice(AWKWARD), reason=f"r{words}")
            if others and rng.random() < 0.5:
                wanted.remove(old := rng.choice(others))
                document.replace(old, new := replace(old, reason=new.reason, file=rng.choice([old.file, "m"])))
            else:
                document.add(new)
            wanted.append(new)
            text = document.text()
            assert sorted(map(repr, parse(text, PATH)[0])) == sorted(map(repr, wanted)), seed
            assert f"  # above{newline}{mine}" in text
            assert text.startswith("# head")
            assert text.endswith(f"# foot{newline}")
            assert text.count("\n") == text.count(newline)


def test_a_removed_entry_leaves_its_comments_but_not_a_hash_in_its_text():
    document = Document(TYPED.replace('"why"', '"é # not one"  # mine'), PATH)
    document.remove(document.entries[0])
    assert document.text() == "version: 1\nentries:\n  # mine\n"


def test_the_written_form(repo):
    app(repo, "function f(a) {\n  return a > 1;\n}\n").check()
    repo.approve_all("--expires", "2999/1/2")
    today = repo.entries()[0]["approved_on"]
    above, body = short_hash("functionf(a){"), short_hash("{returna>1;}")
    assert repo.read("allowlists/app.yaml") == (
        'version: 1\nentries:\n  - file: "app.ts"\n    scope: "f"\n    line: "return a > 1;"\n    mutator: "Boundary"\n'
        f'    original: ">"\n    replacement: ">="\n    kind: "equivalent"\n    reason: "{REASON}"\n    approved_by: '
        '"tester"\n'
        f'    approved_on: "{today}"\n    expires: "2999-01-02"\n    anchor: '
        f'{{at: 7, above: "{above}", body: "{body}", signature: "{short_hash("a")}", '
        'tokens: {statement: "7fed3f60", at: 2, span: "62b67e1f", '
        'above: "f09c8bab", body: "338da777", fields: "46e51435"}}\n'
    )


def test_a_write_that_is_cut_short_leaves_the_old_file(repo, monkeypatch):
    app(repo, "a > 1;\n").write("allowlists/app.yaml", "# mine\n")
    repo.check()

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(files.os, "fsync", full_disk)
    result = repo("approve", "app", "--file", "app.ts", "--reason", REASON)
    assert (result.code, repo.read("allowlists/app.yaml")) == (2, "# mine\n")
    assert "No space left" in result.err
    assert [path.name for path in (repo.root / "allowlists").iterdir()] == ["app.yaml"]


def test_approvals_at_once_all_land(repo):
    survivors = app(repo, "".join(f"a{n} > 1;\n" for n in range(6))).check().survivors
    running = [repo.start("approve", "app", mutant["id"], "--reason", REASON) for mutant in survivors]
    assert [process.communicate() and process.returncode for process in running] == [0] * 6
    assert repo.check().code == 0


def test_a_yml_file_is_used_and_two_files_or_utf16_are_refused(repo):
    app(repo, "a > 1;\n").write(
        "allowlists/app.yml",
        "entries:\n- {file: app.ts, line: a > 1;, mutator: Boundary, replacement: '>=', reason: why}\n",
    )
    assert repo.check().code == 0
    repo.write("allowlists/app.yml", TYPED.encode("utf-16"))
    assert (repo.check().error, "app.yml:1: " in repo.check()["reason"]) == ("not-utf8", True)
    repo.write("allowlists/app.yaml", "")
    assert repo.check().error == "duplicate-file"
