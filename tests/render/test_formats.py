import json
import os
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pexpect
import pytest

from mutagate.cli.arguments import FORMATS
from mutagate.render import markdown, sarif
from tests.support import app


def shown(repo, name):
    result = repo("report", "--format", name)
    assert result.code == 0, result.err
    return result.out


@pytest.mark.parametrize("name", FORMATS)
def test_source_and_reasons_stay_text(red, name):
    out = shown(red, name)
    assert "\x1b" not in out
    assert "##[" not in out
    assert not re.search(r"^\s*::error::injected", out, re.MULTILINE)
    assert red.ids[0] in out


def test_text_is_not_markup_and_has_colour_only_in_a_terminal(red):
    assert "[red]``` \\x1b[2J" in shown(red, "text")
    for env, coloured in (({}, True), ({"NO_COLOR": "1"}, False)):
        out = pexpect.run(
            f"{sys.executable} -m mutagate report", env=os.environ | {"TERM": "xterm"} | env, encoding="utf-8"
        )
        assert ("\x1b[31m- return a >" in out, "\x1b[" in out) == (coloured, coloured)


def test_tool_output_stays_text(repo):
    script = r"import sys; sys.stdout.buffer.write(b'::error::injected\n\x1b]0;title\x07\xff'); sys.exit(1)"
    out = app(repo, "", command=[sys.executable, "-c", script])("run").text
    assert "\x1b" not in out
    assert not re.search(r"^\s*::error", out, re.MULTILINE)
    assert "injected" in out


def test_github_is_on_by_itself_in_actions_and_leaves_other_formats_whole(red):
    summary = red.outside / "summary.md"
    red.monkeypatch.setenv("GITHUB_ACTIONS", "true")
    red.monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    assert (
        "\n::error file=port/a%2C b%3Ac.ts,line=2,endLine=2,col=12,endColumn=13,title=app%3A Boundary survived::"
        "Tests run f, but none notices a change to it.%0A`>` → "
        "`>=`: survived.%0A" in red("run").out
    )
    assert "````diff" in summary.read_text()
    result = red("run", "--format", "json")
    assert (result.json["status"], result.err.count("::error file=")) == ("failed", 2)


def test_what_is_cut_is_counted(repo, monkeypatch):
    app(repo, "".join(f"a{n} > 1;\n" for n in range(30)), edition=1).check()
    annotations = shown(repo, "github")
    assert (annotations.count("::error "), "20 more findings" in annotations) == (10, True)
    monkeypatch.setattr(sarif, "_MOST_RESULTS", 25)
    assert "5 more results were left out" in shown(repo, "sarif")
    summary = repo.outside / "summary.md"
    summary.write_text("x" * (markdown.MOST_BYTES - 2000))
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    shown(repo, "github")
    assert summary.stat().st_size < markdown.MOST_BYTES
    assert summary.read_text().count("```diff") + int(re.search(r"(\d+) more items", summary.read_text())[1]) == 30


def test_sarif(red):
    [run] = json.loads(shown(red, "sarif"))["runs"]
    errors = [result for result in run["results"] if result["level"] == "error"]
    assert [result["partialFingerprints"]["primaryLocationLineHash"] for result in errors] == red.ids
    assert errors[0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "port/a%2C%20b%3Ac.ts"


@pytest.mark.parametrize(("name", "variable"), [("sarif", "SARIF_SCHEMA"), ("elements", "ELEMENTS_SCHEMA")])
def test_against_the_published_schema(red, name, variable):
    if variable not in os.environ:
        pytest.skip(f"${variable} does not name the published schema; .ci/run shows where it comes from")
    schema = json.loads(Path(os.environ[variable]).read_bytes())
    jsonschema.validate(json.loads(shown(red, name)), schema)


def test_gitlab(red):
    findings = json.loads(shown(red, "gitlab"))
    assert [(f["fingerprint"], f["severity"], f["location"]["lines"]["begin"]) for f in findings[:2]] == [
        (red.ids[0], "major", 2),
        (red.ids[1], "major", 4),
    ]
    assert findings[2]["location"]["path"] == "allowlists/app.yaml"


def test_junit(red):
    [suite] = ElementTree.fromstring(shown(red, "junit").encode())
    assert (suite.get("failures"), len(suite.findall("testcase/failure"))) == ("2", 2)


def test_an_error_shows_in_every_format(repo):
    app(repo, "", command=["no-such-tool"])("run")
    for name in set(FORMATS) - {"elements"}:
        assert "no-such-tool" in shown(repo, name)


def test_elements_is_judged_as_the_run_was_even_after_the_source_changed(red):
    before = json.loads(shown(red, "json"))["gates"][0]["mutants"]
    source = red.read("port/a, b:c.ts")
    red.write("port/a, b:c.ts", "changed")
    path = red.write("elements.json", shown(red, "elements").encode())
    red.write("port/a, b:c.ts", source.encode())
    assert [(m["id"], m["verdict"]) for m in red.judged("check", "app", "--report", path)["mutants"]] == [
        (m["id"], m["verdict"]) for m in before
    ]
