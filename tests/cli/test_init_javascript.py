"""The shapes of JavaScript projects that `init` has to gate with no edit."""

import json

import pytest
import yaml

pytestmark = pytest.mark.needs("node", "npm")

CODE = "exports.isBig = (n) => n > 9;\n"


def manifest(test="vitest", **keys):
    return json.dumps(
        {"name": "shapes", "version": "1.0.0", "scripts": {"test": test} | keys.pop("scripts", {})} | keys
    )


def initialized(repo, files):
    repo.write_all(files)
    result = repo("init", "--format", "json")
    assert result.code == 0, result.text
    return result.json


def command(text):
    return {"testRunner": "command", "commandRunner": {"command": text}}


SCRIPTS = {
    "pnpm lint && vitest run --coverage": {"testRunner": "vitest"},
    "npm run lint && npm run specs": {"testRunner": "jest", "jest": {"configFile": "a.js"}},
    "node --experimental-vm-modules node_modules/jest/bin/jest.js": {"testRunner": "jest", "testRunnerNodeArgs": ["--experimental-vm-modules"]},
    "nyc --reporter=html mocha --reporter spec --check-leaks -r esm test/": {"testRunner": "mocha", "mochaOptions": {"require": ["esm"], "spec": ["test/"]}},
    "mocha --loader tsx": command("mocha --loader tsx"),
    "xo && c8 ava && tsd": command("ava"),
    "node --test --experimental-test-coverage": command("node --test"),
    "tape 'test/**/*.js' | faucet": command("tape 'test/**/*.js'"),
    "beemo jest": command("beemo jest"),
    "pnpm run /^spe/": {"testRunner": "jest", "jest": {"configFile": "a.js"}},
    "bnt --coverage 100 --coverage-exclude 'test/*'": command("bnt"),
    "./check.sh": {},
}  # fmt: skip


@pytest.mark.parametrize(("script", "expected"), SCRIPTS.items())
def test_finds_the_runner_and_leaves_out_the_linter(repo, script, expected):
    scripts = {"lint": "eslint .", "specs": "jest --config=a.js"}
    answer = initialized(repo, {"package.json": manifest(script, scripts=scripts), "index.js": CODE, "test.js": ""})
    config = json.loads(repo.read("stryker.config.json"))
    assert {key: value for key, value in config.items() if key not in ("mutate", "plugins")} == expected
    assert bool(answer["notes"]) == ("plugins" not in config)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["index.js", "benchmark/index.js", "eslint.config.js", "index.test-d.ts"], ["index.js"]),
        (["index.js", "lib/a.js"], ["index.js", "lib"]),
        (["src/a.ts", "lib/index.cjs", "dist/a.js"], ["src"]),
    ],
)
def test_finds_the_sources(repo, files, expected):
    initialized(repo, {"package.json": manifest()} | dict.fromkeys(files, CODE))
    assert yaml.safe_load(repo.read("gates/typescript.yaml"))["mutate"] == expected


@pytest.mark.parametrize(
    ("pinned", "lock", "start"),
    [
        ("", "package-lock.json", "npm install --save-dev"),
        ("pnpm@10.1.0+sha512.00", "pnpm-lock.yaml", "npx --yes pnpm@10.1.0 add -D"),
        ("yarn@3.6.1", "yarn.lock", "npx --yes --package @yarnpkg/cli-dist@3.6.1 yarn add -D"),
    ],
)
def test_plain_init_prints_the_command_of_the_project_s_package_manager(repo, pinned, lock, start):
    package = manifest(packageManager=pinned)
    [to_run] = initialized(repo, {"package.json": package, lock: "", "src/a.js": CODE})["commands_to_run"]
    assert (to_run.startswith(start), "@stryker-mutator/vitest-runner" in to_run) == (True, True)
    assert (
        repo.read("package.json"),
        f"That changes {', '.join(sorted(['package.json', lock]))}." in repo("init").out,
    ) == (package, True)


def test_a_member_of_a_workspace_builds_and_watches_the_members_that_it_needs(repo):
    files = {"package.json": manifest(workspaces=["packages/*", "examples/*"])}
    files["packages/core/package.json"] = manifest(name="core", scripts={"build": "tsc"})
    files["packages/app/package.json"] = manifest(name="app", dependencies={"core": "*"})
    files["examples/one/package.json"] = manifest(name="one")
    initialized(repo, files | {f"{name}/src/a.js": CODE for name in ("packages/core", "packages/app", "examples/one")})
    assert sorted(path.stem for path in (repo.root / "gates").iterdir()) == [
        "typescript-packages-app",
        "typescript-packages-core",
    ]
    gate = yaml.safe_load(repo.read("gates/typescript-packages-app.yaml"))
    assert (gate["inputs"], gate["setup"][1]) == (["packages/core"], ["npm", "--prefix", "../core", "run", "build"])


def test_three_commands_gate_a_project_and_doctor_notices_what_would_stop_it(repo):
    test = "const { isBig } = require('.');\nrequire('node:test')('big', () => require('node:assert').ok(isBig(99)));\n"
    repo.write_all({"package.json": manifest("exit 1 && node --test"), "index.js": CODE, "test.js": test})
    repo.write("tsconfig.json", "{}")  # with no TypeScript that StrykerJS could load
    assert "typescript: ok" in repo("init", "--install").out
    assert [repo(name).code for name in ("run", "baseline", "run")] == [1, 0, 0]

    repo.write("stryker.config.json", '{"mutate": ["index.js"], "testRunner": "tap"}')
    assert "cannot load @stryker-mutator/tap-runner" in repo("doctor").out
    repo.write("package.json", repo.read("package.json").replace("exit 1 && ", ""))
    repo.write("stryker.config.json", '{"mutate": ["index.js"]}')
    assert (repo("doctor").error, repo.judged("run").error) == ("invalid-tool-config", "invalid-tool-config")


@pytest.mark.parametrize("module", ["..", "../", "../dist/index.js", "own"])
def test_builds_before_tests_that_import_the_package_itself(repo, module):
    package = manifest("mocha", scripts={"build": "tsc"}, name="own", exports={".": "./dist/index.js"})
    initialized(repo, {"package.json": package, "src/index.ts": CODE, "test/a_test.ts": f"import a from '{module}';"})
    assert json.loads(repo.read("stryker.config.json"))["buildCommand"] == "npm run build"


def test_the_packages_own_stryker_script_its_catalog_and_its_node_version(repo):
    script = "DATA=$(pwd)/data KEY=$SECRET stryker run config/s.json --timeoutMS=900 --incremental --mutate 'a b'"
    dependencies = {"@stryker-mutator/core": "catalog:"}
    package = manifest(scripts={"mutate": script}, devDependencies=dependencies, engines={"node": "^98.1 || >=99"})
    files = {"package.json": package, "config/s.json": '{"testRunner": "vitest"}', "src/a.js": CODE}
    answer = initialized(repo, files | {"pnpm-workspace.yaml": "catalog:\n  '@stryker-mutator/core': 9.6.1\n"})
    gate = yaml.safe_load(repo.read("gates/typescript.yaml"))
    assert (gate["config"], gate["args"], gate["env"]) == (
        "config/s.json",
        ["--timeoutMS", "900"],
        {"DATA": "{root}/./data"},
    )
    assert "@stryker-mutator/vitest-runner@9.6.1" in answer["commands_to_run"][0]
    assert "asks for Node.js 98" in answer["notes"][0]


def test_components_are_mutated(repo):
    initialized(repo, {"package.json": manifest(), "src/Badge.vue": "<script>a > 1</script>", "src/a.js": CODE})
    assert "vue" in json.loads(repo.read("stryker.config.json"))["mutate"][0]
