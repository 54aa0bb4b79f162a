"""StrykerJS 9 and 10."""

import json
import re
import shutil
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import Any

from wcmatch import glob

from mutagate.adapters import elements
from mutagate.adapters.base import Toolchain, require_version
from mutagate.adapters.stryker.base import Stryker
from mutagate.core.mutant import ToolResult
from mutagate.project.port import GLOB_FLAGS
from mutagate.project.selection import Selection
from mutagate.source.positions import JAVASCRIPT_BREAKS, Positions
from mutagate.system import files
from mutagate.system.errors import MutagateError, NotRun, Unsupported
from mutagate.system.process.runner import Outcome

_CONFIG_NAMES = tuple(
    f"{dot}stryker.{kind}.{suffix}"
    for dot in ("", ".")
    for kind in ("conf", "config")
    for suffix in ("json", "js", "mjs", "cjs")
)
_EXTENSIONS = "+(cjs|mjs|js|ts|mts|cts|jsx|tsx|html|vue|svelte)"
_DEFAULT_MUTATE = [f"{{src,lib}}/**/*.{_EXTENSIONS}", "!**/*.@(spec|Spec|test|Test).*", "!**/__tests__/**"]
_RANGE = re.compile(r":\d+(:\d+)?-\d+(:\d+)?$")
_GLOB_CHARACTER = re.compile(r"[\[\]{}()*?!]")
_KEYS_READ = ["mutate", "inPlace", "ignorePatterns", "testRunner", "coverageAnalysis"]
_NO_TESTS = "No tests were executed"
_TEMP_DIR = ".stryker-tmp-mutagate"
_INSTALL_RECORDS = (".package-lock.json", ".pnpm/lock.yaml", ".yarn-state.yml", "*/package.json", "@*/*/package.json")
_INSTALL = "Add `setup: [[npm, ci]]` to the gate file, or run `npm install --save-dev @stryker-mutator/core`."
_LOAD_CONFIG = """\
import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
const path = %s;
const user = !path ? {}
  : path.endsWith(".json") ? JSON.parse(new TextDecoder().decode(readFileSync(path)))
  : await (await import(pathToFileURL(path))).default;
if (typeof user !== "object") throw new Error(`${path} must export an object`);
"""


class StrykerJs(Stryker):
    config_names = _CONFIG_NAMES
    language = "typescript"
    suffixes = elements.ECMASCRIPT_SUFFIXES
    tests = ("**/*.@(spec|test).*", "**/@(test|tests|__tests__|__mocks__)")
    not_sources = ("**/*.@(conf|config|d).*", "**/*.html", "**/@(dist|coverage|reports)", "**/.*")
    suppression = r"Stryker\s+disable"

    def prepare(self) -> Toolchain:
        self.refuse_args(["--incremental"], "reuses verdicts that the tests may no longer earn")
        self.refuse_args(["--mutate"], "would replace the gate's own narrowing; the gate's `mutate` does that")
        node = self.probe(["node", "--version"], "Install Node.js 20 or later.")
        installed = [folder / "node_modules" for folder in (self.port.workdir, *self.port.workdir.parents)]
        manifest = next(
            (path for folder in installed if (path := folder / "@stryker-mutator/core/package.json").is_file()), None
        )
        if manifest is None:
            if self.gate.command:
                return Toolchain(None, None)
            raise NotRun(f"StrykerJS is not installed in {self.port.path}. {_INSTALL}")
        version = str(files.read_json(manifest, dict[str, Any], "package.json").get("version"))
        require_version("StrykerJS", version, (9,), (11,), "Run `npm install --save-dev @stryker-mutator/core@9`.")
        if version.startswith("10."):
            require_version("StrykerJS 10 on Node.js", node, (22,), (999,), "Install Node.js 22, or use StrykerJS 9.")
        self._executable = manifest.with_name("bin") / "stryker.js"
        records = {
            path.relative_to(folder).as_posix() + str(depth): files.file_digest(path)
            for depth, folder in enumerate(installed)
            for pattern in _INSTALL_RECORDS
            for path in folder.glob(pattern)
        }
        return Toolchain(version, [node, records, self.runner.env.get("NODE_OPTIONS")])

    def mutable(self) -> Collection[str]:
        return self._patterns.keys()

    def run(self, selection: Selection | None) -> ToolResult:
        report = self.job.scratch / "mutation.json"
        overrides: dict[str, object] = {
            "reporters": ["json", "progress-append-only"],
            "jsonReporter": {"fileName": str(report)},
            "incremental": False,
            "allowConsoleColors": False,
            "cleanTempDir": "always",
            "tempDirName": _TEMP_DIR,
            "ignorePatterns": [*self._config.get("ignorePatterns", []), "/build/mutagate"],
        }
        if selection is not None:
            overrides["mutate"] = [pattern for file in selection.parts for pattern in self._narrowed(file, selection)]
            if not overrides["mutate"]:
                return ToolResult()
        if self.job.workers:
            overrides["concurrency"] = self.job.workers
        outcome = self._start(overrides)
        if selection is not None and outcome.exit_code and _NO_TESTS in outcome.output:
            # No test imports the selected files. A full run would call their mutants not covered, and so must this.
            outcome = self._start(overrides, "vitest: { ...user.vitest, related: false },")
        if outcome.exit_code and _NO_TESTS in outcome.output:
            raise self.runner.failure("StrykerJS found no test for the mutated files. Add one", outcome)
        findings = self.fresh_report(report, outcome)
        if selection is not None and self._measures_coverage and b"coveredBy" not in report.read_bytes():
            # When nothing at all is covered, StrykerJS takes coverage to be unknown, and lets every mutant survive.
            for mutant in findings.mutants:
                mutant.status = "no_coverage" if mutant.status == "survived" else mutant.status
        return findings

    @property
    def _measures_coverage(self) -> bool:
        return self._config.get("testRunner", "command") != "command" and self._config.get("coverageAnalysis") != "off"

    def _start(self, overrides: dict[str, object], more: str = "") -> Outcome:
        own = f"thresholds: {{ ...user.thresholds, break: null }}, {more} ...{json.dumps(overrides)}"
        config = self._script("stryker.config.mjs", f"export default {{ ...user, {own} }};")
        command = self.command() or ["node", str(self._executable)]
        argv = [*command, *([] if command[-1] == "run" else ["run"]), str(config), *self.args]
        self.job.progress("starting StrykerJS")
        try:
            return self.runner.run(argv, self.port.workdir, listener=self._follow)
        finally:
            # A sandbox that stays behind is collected by the project's own test runner.
            shutil.rmtree(self.port.workdir / _TEMP_DIR, ignore_errors=True)

    @classmethod
    def detect(cls, folder: Path) -> dict[str, object] | None:
        manifest = folder / "package.json"
        if not manifest.is_file() or not re.search(rb'"test"|stryker', manifest.read_bytes()):
            return None
        return {"setup": [["npm", "ci"]]} if (folder / "package-lock.json").is_file() else {}

    @cached_property
    def _config(self) -> dict[str, Any]:
        answer = self.job.scratch / "config.json"
        script = self._script(
            "read-config.mjs",
            f"writeFileSync({json.dumps(str(answer))}, JSON.stringify(user, {json.dumps(_KEYS_READ)}));",
        )
        outcome = self.runner.capture(["node", str(script)], self.port.workdir)
        if not answer.exists():
            raise self.runner.failure(f"{self.user_config} cannot be loaded. Mend it", outcome)
        config = files.read_json(answer, dict[str, Any], "Stryker config")
        if not all(isinstance(config.get(key, []), list) for key in ("mutate", "ignorePatterns")):
            raise MutagateError(f"{self.user_config}: `mutate` and `ignorePatterns` take lists. Add the brackets.")
        if (config.get("inPlace") or "--inPlace" in self.args) and not self.gate.sandbox:
            raise Unsupported("StrykerJS's `inPlace` would rewrite your files. Set `sandbox: true` in the gate file.")
        return config

    def _script(self, name: str, ending: str) -> Path:
        path = self.job.scratch / name
        path.write_text(_LOAD_CONFIG % json.dumps(str(self.user_config or "")) + ending + "\n")
        return path

    @cached_property
    def _patterns(self) -> dict[str, tuple[str, list[str]]]:
        """For each file that the user's config mutates: its path from the workdir, and the ranges given, if any."""
        paths = {path: file for path, file in self.port.below_workdir().items() if file.endswith(self.suffixes)}
        chosen: dict[str, tuple[str, list[str]]] = {}
        for pattern in map(str, self._config.get("mutate", _DEFAULT_MUTATE)):
            limit = _RANGE.search(pattern)
            wanted = _RANGE.sub("", pattern).removeprefix("!").removeprefix(f"{self.port.workdir}/").removeprefix("./")
            for path in glob.globfilter(list(paths), wanted, flags=GLOB_FLAGS & ~glob.DOTGLOB):
                if not pattern.startswith("!"):
                    chosen.setdefault(paths[path], (path, []))[1].append(limit[0] if limit else "")
                elif not limit:
                    chosen.pop(paths[path], None)
        return chosen

    def _narrowed(self, file: str, selection: Selection) -> list[str]:
        path, user_ranges = self._patterns[file]
        spans = selection.code_spans(file)
        if _GLOB_CHARACTER.search(path):  # such a name takes no range, and no escape works for all of them
            return [_GLOB_CHARACTER.sub("?", path)]
        if spans is None or all(user_ranges):
            return [path + limit for limit in user_ranges]
        source = self.port.checkout[file]
        where = Positions(source.text, "utf-16-le", JAVASCRIPT_BREAKS, counts_bom=source.has_bom)
        ends = ((where.position(start), where.position(end)) for start, end in spans)
        return [f"{path}:{first[0]}:{first[1] - 1}-{last[0]}:{last[1] - 1}" for first, last in ends]

    def _follow(self, output: str) -> None:
        if counts := re.findall(r"(\d+)/(\d+) tested", output):
            self.job.progress("testing mutants", *map(int, counts[-1]))
        elif total := re.search(r"with (\d+) mutant", output):
            self.job.progress("testing mutants", 0, int(total[1]))
