"""With `--since`, the reviewer is told of all that may weaken a gate."""

import json
import sys

import pytest

from mutagate.cli.arguments import FORMATS
from tests.support import REASON, app

SOURCE = "function f(a) {\n  return a > 1;\n}\nconst sum = (a) => a + 1;\n"


@pytest.fixture
def base(repo):
    app(repo, SOURCE).check()
    repo.approve_all()
    repo.commit()
    return repo


def weakenings(repo):
    record = repo("run", "--since", "main", "--format", "json").json
    return [(item["kind"], item["message"]) for item in record["weakenings"]]


@pytest.fixture
def lazy(base):
    base.edit("port/app.ts", "const sum", "const big = (b) => b > 9;\nconst sum")
    base("run")
    base.approve_all(reason="A lazy reason.")
    return base


def test_every_format_leads_with_an_added_entry(lazy):
    assert lazy("run", "--since", "main").code == 0
    for name in set(FORMATS) - {"elements"}:
        shown = lazy("report", "--format", name).out
        assert "A lazy reason." in shown, name
        assert "b >= 9" in shown.replace("&gt;", ">"), name
    assert lazy("report").out.startswith("── 1 change that may weaken")
    assert lazy("report", "--format", "markdown").out.startswith("## mutagate: passed, with 1 change")


def test_the_shards_of_a_plan_pass_it_on_to_merge(lazy):
    plan = lazy.outside / "plan.json"
    plan.write_text(lazy("plan", "--since", "main", "--format", "json").out)
    records = [lazy.outside / f"{number}.json" for number in (1, 2)]
    for number, record in enumerate(records, 1):
        record.write_text(lazy("run", "--plan", plan, "--shard", f"{number}/2", "--format", "json").out)
    [weakening] = lazy("merge", *records, "--format", "json").json["weakenings"]
    assert "port/app.ts:4:" in weakening["message"]


def test_formatting_and_prune_weaken_nothing(base):
    base.edit("port/app.ts", "return a > 1;", "return (\n    a > 1\n  );")
    base("run")
    assert "brought up to date" in base("prune").out
    assert weakenings(base) == []


def test_an_entry_that_is_moved_to_other_code_is_shown(base):
    base.edit("port/app.ts", "a > 1", "a > 1000")
    base("run")
    base("prune", "--follow", "--all")
    [(_, message)] = weakenings(base)
    assert message.startswith("moves an entry to other code")
    assert message.endswith(REASON)


def test_changes_to_gate_files_are_put_in_words(base):
    base.write("gates/second.yaml", base.read("gates/app.yaml"))
    base.commit()
    (base.root / "gates/second.yaml").unlink()
    base.write("gates/app.yaml", base.read("gates/app.yaml") + "exclude: [app.ts]\nlimits: {lost: 99}\n# a comment\n")
    messages = [message for _, message in weakenings(base)]
    assert messages == ["removes this gate", "excludes app.ts", "sets `limits.lost` to 99"]


def test_new_marks_in_the_source_are_shown_and_old_ones_are_not(base):
    base.edit("port/app.ts", "const sum", "// Stryker disable next-line\nconst sum")
    base.commit()
    base.edit("port/app.ts", "function f", "// @generated\n// Stryker disable all\nfunction f")
    assert [kind for kind, _ in weakenings(base)] == ["suppression", "generated code"]


def test_code_that_the_tool_is_made_to_skip(repo):
    repo.gate("app", tool="mutmut", path="py", python=sys.executable, verify=False)
    config = '[tool.pytest.ini_options]\npythonpath = ["src"]\n[tool.mutmut]\nsource_paths = ["src"]\n'
    code = "def fee(a):\n    return a + 1\n\n\ndef one():\n    return 1\n"
    tests = "import shop\n\n\ndef test_all():\n    assert (shop.fee(2), shop.one()) == (3, 1)\n"
    repo.write_all({"py/pyproject.toml": config, "py/src/shop.py": code, "py/tests/test_shop.py": tests})
    repo.commit()
    repo.write("py/pyproject.toml", config + "mutate_only_covered_lines = true\n[tool.ruff]\nline-length = 9\n")
    repo.write("py/src/shop.py", f"import functools\n\n\n@functools.cache\n{code}")
    [config_change, left_out] = weakenings(repo)
    assert config_change == ("tool config", "sets `mutate_only_covered_lines` to true")
    assert left_out[1].startswith("changed code is left out: `fee`")


def test_the_gates_share_the_ten_annotations_and_each_suggests_a_test_first(repo):
    app(repo, "".join(f"a{number} > 1;\n" for number in range(20)))
    repo.write("gates/second.yaml", repo.read("gates/app.yaml"))
    annotations = repo("run", "--format", "github").out.splitlines()[:10]
    assert sum("title=second" in annotation for annotation in annotations) == 5
    for name in ("text", "markdown", "github", "sarif", "gitlab", "junit"):
        shown = repo("report", "--format", name).out
        assert shown.index("Kill it with a test") < shown.index("mutagate approve"), name
    assert json.loads(repo("report", "--format", "json").out)["weakenings"] == []
