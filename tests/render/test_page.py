"""The HTML report, in a real browser."""

import shutil
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import PROJECT, app

pytestmark = pytest.mark.needs("chromium")

LONG_FILE = "function f(a) {\n" + "  a += 1;\n" * 200 + "  if (a > 1) return 'one';\n" + "  a += 1;\n" * 50 + "}\n"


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


def test_the_page_by_keyboard(red, page):
    open_latest(page, red)
    assert (page.locator(".mutant").count(), page.locator("img").count()) == (2, 0)
    assert "</script><img src=x" in page.inner_text("#findings")
    assert "</script><img src=x" in page.inner_text("#entries")
    page.keyboard.press("/")
    page.keyboard.type(red.ids[1])
    assert page.locator(".mutant").count() == 1
    for _ in range(20):
        if page.evaluate("document.activeElement.textContent") != "Copy approve command":
            page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.wait_for_selector("text=Copied")
    page.wait_for_selector("text=Copy approve command")
    assert page.evaluate("navigator.clipboard.readText()").startswith(f"mutagate approve app {red.ids[1]} --reason")
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light


def test_the_page_builds_only_what_is_looked_at(repo, page):
    app(repo, "".join(f"a{n} > 1;\n" for n in range(5000))).check()
    open_latest(page, repo)
    assert ("5000 findings" in page.inner_text("#matching"), page.locator(".mutant").count()) == (True, 100)
    page.click("text=Show more")
    assert page.locator(".mutant").count() == 200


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


def test_all_filters_combine_and_are_visible(repo, page):
    app(repo, "a > 1;\nb = 'text';\n")
    repo.write("port/more.ts", "c > 2;\nd < 3;\ne = 'word';\n")
    repo("approve", "app", repo.check().survivors[-2]["id"], "--reason", "It is never 3.")
    repo.check()
    open_latest(page, repo)
    page.select_option("#mutator", "Boundary")
    page.click("#files a:has-text('more.ts')")
    expect(page.locator("#chips a")).to_have_text(["file: port/more.ts ✕", "Clear the filters"])
    assert (page.input_value("#mutator"), page.locator(".mutant").count()) == ("Boundary", 1)
    page.check("input[value=excused]")
    assert page.locator(".mutant").count() == 2
    page.fill("#search", "boundary d")
    page.uncheck("input[value=unexcused]")
    assert page.locator(".mutant.excused").count() == page.locator(".mutant").count() == 1
    page.click("text=See its entry")
    expect(page.locator("#entries tbody tr")).to_contain_text(["allowlists/app.yaml:"])
    page.click("#gates .reason a")
    assert (page.input_value("#port"), page.locator(".finding").count()) == (
        "",
        len({m["finding"] for m in repo.check().survivors}),
    )


def test_a_search_says_what_the_other_filters_hide_and_an_unknown_id_is_explained(red, page):
    killed = next(mutant for mutant in red.check()["mutants"] if mutant["status"] == "killed")
    open_latest(page, red)
    page.fill("#search", killed["id"])
    assert "hide 1 more mutant." in page.inner_text("#matching")
    page.click("text=Show all matches")
    expect(page.locator(".mutant.detected")).to_have_count(1)
    assert "`" not in page.inner_text("#findings")
    page.goto(page.url.partition("#")[0] + "#mutant=ffff0")
    expect(page.locator("#matching")).to_contain_text("has no mutant ffff0")


def test_back_restores_the_open_file_and_the_focus_and_the_theme_is_kept(red, page):
    open_latest(page, red)
    page.click("#files summary .bar >> nth=0")
    page.click(f"#files a:text('{red.ids[0]}')")
    page.go_back()
    expect(page.locator("#files details[open]")).to_have_count(1)
    expect(page.locator(f"#files a:text('{red.ids[0]}')")).to_be_focused()
    page.click("#theme")
    page.reload()
    assert page.evaluate("document.documentElement.style.colorScheme") == "dark"


def test_the_mutant_stays_in_sight_when_its_context_grows_or_a_filter_changes(repo, page):
    app(repo, LONG_FILE).check()
    open_latest(page, repo)
    page.click("#files summary .bar >> nth=0")
    page.locator("#files .more").first.click()
    expect(page.locator("#files .mutant").first).to_be_in_viewport()
    page.click("#files a:has-text('app.ts')")
    assert (page.locator(".line").count(), page.locator("#files .more").count()) == (LONG_FILE.count("\n"), 0)
    page.mouse.wheel(0, 3000)
    page.wait_for_function("window.scrollY > 2000")
    page.select_option("#mutator", "Boundary")
    expect(page.locator("#matching")).to_be_in_viewport()


def test_a_phones_first_screen_shows_the_failed_gate_of_a_pull_request(repo, page):
    app(repo, "a + 1;\n").write("gates/a-green.yaml", repo.read("gates/app.yaml") + "mutate: [other.ts]\n")
    repo.commit()
    app(repo, "a > 1;\n", exclude=[f"gone{number}" for number in range(20)])
    repo("run", "--since", "HEAD")
    page.set_viewport_size({"width": 375, "height": 667})
    open_latest(page, repo)
    expect(page.locator("#gates h3")).to_have_text(["appfailed", "a-greenpassed"])
    expect(page.locator("#gates .reason").first).to_be_in_viewport()
    assert page.locator("header").bounding_box()["height"] < 100
    assert page.locator("#weakenings .card").count() == 20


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
