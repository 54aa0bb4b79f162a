import shutil

import pytest

pytestmark = pytest.mark.needs("node", "npm")

CONFIG = """\
export default {
  testRunner: "command",
  commandRunner: { command: "node --test" },
  mutate: ["src/**/*.js", "!src/skipped.js"],
  thresholds: { break: 100 },
  incremental: true,
  reporters: ["html"],
};
"""
TEST = """\
import assert from "node:assert";
import test from "node:test";
import { add } from "../src/[id].js";
test("adds", () => assert.equal(add(1, 2), 3));
"""

VITEST_IMPORTS = 'import { expect, test } from "vitest";\nimport { add } from "../src/add.js";\n'


@pytest.fixture
def port(repo, node_modules):
    repo.write("port/package.json", '{"type": "module"}')
    repo.write("port/.gitignore", "node_modules")
    repo.write("port/stryker.config.mjs", CONFIG)
    repo.write("port/src/[id].js", "export function add(a, b) {\n  return a + b;\n}\n")
    repo.write(
        "port/src/é b.js",
        "\ufeffexport const neg = (a) => -a; /* 😀\u2028 */ export const not = (a) => !a;\r\n".encode(),
    )
    repo.write("port/src/skipped.js", "export const sub = (a, b) => a - b;\n")
    repo.write("port/test/add.test.js", TEST)
    (repo.root / "port/node_modules").symlink_to(node_modules)
    repo.gate("app", tool="strykerjs", path="port", verify=False)
    repo.commit()
    return repo


def test_a_branch_is_judged_on_its_statements_and_the_blocks_that_they_open(port):
    port.write(
        "port/src/fee.js",
        "export function fee(a, b) {\n  const c = a - 1;\n  if (a > 9) {\n    b *= 2;\n  } else {\n    b /= 2;\n  }\n  return b + c;\n}\n",
    )
    port.gate("app", tool="strykerjs", edition=3, path="port", verify=False, at_risk=0)
    port.commit()
    port.edit("port/src/fee.js", "a > 9", "a > 8")
    gate = port.judged("run", "--since", "HEAD")
    assert sorted(mutant["mutator"] for mutant in gate.survivors) == [
        "BlockStatement",
        *["ConditionalExpression"] * 2,
        *["EqualityOperator"] * 2,
    ]
    assert {mutant["line"] for mutant in gate["mutants"]} == {3}
    [log] = port.root.glob("build/mutagate/*/logs/app/*stryker*.log")
    assert "with 6 mutant(s)" in log.read_text()


def test_a_javascript_config_is_respected_and_odd_names_and_positions_narrow_exactly(port):
    full = port.judged("run")
    assert (full.code, full["tool_version"]) == (1, "9.6.1")
    assert [(m["scope"], m["mutator"], m["original"]) for m in full.survivors] == [
        ("neg", "ArrowFunction", "(a) => -a"),
        ("neg", "UnaryOperator", "-a"),
        ("not", "ArrowFunction", "(a) => !a"),
        ("not", "BooleanLiteral", "!a"),
    ]
    assert [item["file"] for item in full["left_out"]] == ["port/src/skipped.js"]
    assert port.git("status", "--porcelain") == ""
    port.edit("port/src/[id].js", "a + b", "b + a")
    port.edit("port/src/é b.js", "!a", "!!a")
    port.commit()
    port.git("checkout", "HEAD^", "--", "port")
    shutil.rmtree(port.root / "build")
    expected = {m["id"]: m["status"] for m in full["mutants"] if m["scope"] != "neg"}
    assert port.judged("run", "--since", "HEAD").statuses == expected


def test_in_place_runs_only_in_a_sandbox(port):
    port.edit("port/stryker.config.mjs", "incremental", "inPlace")
    port.edit(
        "port/test/add.test.js",
        "test(",
        'import fs from "node:fs";\nfs.readFileSync("../outside.txt");\nfs.writeFileSync("litter", "");\ntest(',
    )
    port.write("outside.txt", "uncommitted")
    gate = port.judged("run")
    assert (gate["status"], "sandbox: true" in gate["reason"]) == ("unsupported", True)
    port.gate("app", tool="strykerjs", path="port", sandbox=True, mutate=["src/[id].js"])
    before = port.git("status", "--porcelain")
    assert port.judged("run")["counts"]["killed"] == 2
    assert port.git("status", "--porcelain") == before


def test_without_the_tool_it_is_not_run(port):
    (port.root / "port/node_modules").unlink()
    gate = port.judged("run")
    assert (gate["status"], "npm" in gate["reason"]) == ("not_run", True)
    assert port("doctor").code == 2


def test_a_new_file_that_no_test_imports_fails_a_narrow_run(example):
    repo = example("typescript")
    repo.commit()
    repo.write("ports/typescript/src/new.ts", "export function neg(a: number) {\n  return -a;\n}\n")
    gate = repo.judged("run", "--since", "HEAD")
    assert (gate.code, set(gate.statuses.values())) == (1, {"no_coverage"})


@pytest.fixture
def vitest(repo, node_modules):
    repo.write("port/package.json", '{"type": "module"}')
    repo.write("port/.gitignore", "node_modules")
    repo.write("port/stryker.config.json", '{"testRunner": "vitest", "mutate": ["src/*.js"]}')
    repo.write("port/src/add.js", "export function add(a, b) {\n  return a + b;\n}\n")
    repo.write("port/test/add.test.js", VITEST_IMPORTS + 'test("adds", () => expect(add(1, 2)).toBe(3));\n')
    (repo.root / "port/node_modules").symlink_to(node_modules)
    repo.gate("app", tool="strykerjs", path="port", verify={"share": 0, "kills": 0})
    return repo


def test_a_test_file_that_cannot_load_is_a_red_baseline(vitest):
    vitest.write("port/test/broken.test.js", f'{VITEST_IMPORTS}import "./missing.js";\n')
    assert vitest.judged("run").error == "red-baseline"


def test_a_mutant_that_throws_on_import_is_killed(vitest):
    vitest.edit("port/src/add.js", "export", 'const WORD = "ab".match(/b/)[0];\nexport')
    gate = vitest.judged("run")
    assert (gate.code, gate["counts"]["overturned"]) == (0, 1)


def test_a_workspace_link_that_bypasses_the_tools_copy_hides_no_kill(vitest):
    vitest.write("port/src/package.json", '{"name": "@own/add", "type": "module", "exports": "./add.js"}')
    vitest.edit("port/test/add.test.js", "../src/add.js", "@own/add")
    vitest.write("port/test/loads.test.js", VITEST_IMPORTS + 'test("loads", () => expect(add).toBeDefined());\n')
    (vitest.root / "node_modules/@own").mkdir(parents=True)
    (vitest.root / "node_modules/@own/add").symlink_to("../../port/src")
    gate = vitest.judged("run")
    assert (gate.code, set(gate.statuses.values())) == (0, {"killed"})


def test_old_tests_in_a_leftover_sandbox_kill_nothing(vitest):
    old_test = vitest.read("port/test/add.test.js").replace("../src", "../../../src")
    vitest.write("port/.stryker-tmp-old/sandbox/test/add.test.js", old_test)
    vitest.edit("port/test/add.test.js", "expect(add(1, 2)).toBe(3)", "expect(add(0, 0)).toBe(0)")
    assert [mutant["original"] for mutant in vitest.judged("run").survivors] == ["a + b"]


def test_narrowing_in_args_is_refused(port):
    port.gate("app", tool="strykerjs", path="port", args=["-m", "src/skipped.js"])
    assert port.judged("run").error == "unsupported-option"
