import json
import os
import re
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pexpect
import pytest
from playwright.sync_api import expect, sync_playwright

from mutagate.cli.arguments import FORMATS
from mutagate.render import markdown, sarif
from tests.support import PROJECT, app

HOSTILE = "</script><img src=x onerror=alert(1)> [red]``` \x1b[2J ##[error]x %0A"


@pytest.fixture
def red(repo):
    app(
        repo,
        f"function f(a) {{\n  return a > 1; // {HOSTILE}\n}}\nconst b = f('😀') < 2;\nconst c = 3 > 1;\n",
        "a, b:c.ts",
    ).check()
    repo("approve", "app", "--scope", "c", "--reason", f"{HOSTILE}\n::error::injected")
    repo.edit(
        "allowlists/app.yaml",
        "entries:\n",
        "entries:\n  - "
        '{file: "x\\n::error::injected", line: "::error::injected", mutator: M, replacement: y, reason: why}\n',
    )
    repo.ids = [mutant["id"] for mutant in repo.check().survivors]
    return repo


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
        "\n::error file=port/a%2C b%3Ac.ts,line=2,endLine=2,col=12,endColumn=13,title=app%3A Boundary survived::`>` → "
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


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page, problems = browser.new_context(permissions=["clipboard-read", "clipboard-write"]).new_page(), []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: request.url.startswith("file:") or problems.append(request.url))
        yield page
        browser.close()
    assert problems == []


def open_latest(page, repo):
    page.goto(max(repo.root.glob("build/mutagate/*/report.html")).as_uri())


@pytest.mark.needs("chromium")
def test_the_page_by_keyboard(red, page):
    open_latest(page, red)
    assert (page.locator(".mutant").count(), page.locator("img").count()) == (2, 0)
    assert "</script><img src=x" in page.inner_text("#files")
    assert "</script><img src=x" in page.inner_text("#entries")
    page.keyboard.press("/")
    page.keyboard.type(red.ids[1])
    assert page.locator(".mutant").count() == 1
    for _ in range(20):
        if page.evaluate("document.activeElement.textContent") != "Copy approve command":
            page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.wait_for_selector("text=Copied")
    assert page.evaluate("navigator.clipboard.readText()").startswith(f"mutagate approve app {red.ids[1]} --reason")
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light


@pytest.mark.needs("chromium")
def test_the_page_builds_only_what_is_looked_at(repo, page):
    app(repo, "".join(f"a{n} > 1;\n" for n in range(5000))).check()
    open_latest(page, repo)
    assert ("5000 mutants match" in page.inner_text("#matching"), page.locator(".mutant").count()) == (True, 100)
    page.click("text=Show more")
    assert page.locator(".mutant").count() == 200


@pytest.mark.needs("chromium")
def test_each_view_has_an_address_and_back_works(red, page):
    open_latest(page, red)
    page.check("input[value=excused]")
    assert page.locator(".mutant").count() == 3
    page.click(f"a:text('{red.ids[0]}')")
    expect(page.locator(".mutant .scope")).to_have_text(["f"])
    page.reload()
    expect(page.locator(".mutant")).to_have_count(1)
    page.go_back()
    expect(page.locator(".mutant")).to_have_count(3)
    expect(page.locator("input[value=excused]")).to_be_checked()
    page.go_back()
    expect(page.locator(".mutant")).to_have_count(2)
    page.click("summary a:has-text('b:c.ts')")
    expect(page.locator("#files details")).to_have_count(1)
    page.check("#ranking")
    assert (page.locator("#files details").count(), page.locator(".mutant").count()) == (2, 0)
    page.click("#ports a:text('2 unexcused survivors')")
    expect(page.locator(".mutant")).to_have_count(2)


@pytest.mark.needs("chromium")
def test_a_search_finds_any_id_or_location_whatever_is_ticked(red, page):
    mutants = red.check()["mutants"]
    open_latest(page, red)
    page.uncheck("input[value=unexcused]")
    for text in (*(mutant["id"] for mutant in mutants), "port/a, b:c.ts:5:13"):
        page.fill("#search", text)
        assert page.locator(".mutant").count() == 1, text


@pytest.mark.needs("chromium")
def test_reviews_stand_apart_from_debt_and_a_phone_shows_paths_whole(red, page):
    red("approve", "app", red.ids[0], "--kind", "debt", "--reason", "Needs a clock.")
    red.check()
    page.set_viewport_size({"width": 390, "height": 700})
    open_latest(page, red)
    expect(page.locator("#entries h3")).to_have_text(["To look at (1)", "Equivalent or unreachable (1)", "Debt (1)"])
    assert page.locator("summary code").first.bounding_box()["height"] < 25
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.locator("#entries a").last.focus()
    for _ in range(5):
        page.keyboard.press("Shift+Tab")
        assert page.evaluate("""() => {
            const box = document.activeElement.getClientRects()[0];
            return document.activeElement.contains(document.elementFromPoint(box.left + 3, box.top + box.height / 2));
        }""")


@pytest.mark.needs("chromium")
def test_failed_parity_comes_first_with_each_difference_once(repo, page):
    repo.write("scenarios/a-good.yaml", "kind: corpus\ncases: good.jsonl\n")
    repo.write("scenarios/good.jsonl", '{"input": 1, "decision": 2}\n')
    repo.write("scenarios/b-bad.yaml", "kind: corpus\ncases: bad.jsonl\n")
    repo.write("scenarios/bad.jsonl", '{"input": 2, "decision": 3}\n' * 25)
    driver = [sys.executable, str(PROJECT / "tests/stand_ins/driver.py")]
    faults = {"a": "none", "b": "off by one", "c": "off by one"}
    ports = {name: {"path": ".", "driver": [*driver, fault]} for name, fault in faults.items()}
    repo.gate("parity", tool="parity", reference="a", scenarios="scenarios", ports=ports)
    repo("run")
    open_latest(page, repo)
    assert page.locator("#parity").bounding_box()["y"] < page.locator("#filters").bounding_box()["y"]
    first = page.locator("#matrices .card").first.inner_text()
    assert (first.count("expected 3, got 4"), "b, c:" in first, "5 more differences" in first) == (1, True, True)
