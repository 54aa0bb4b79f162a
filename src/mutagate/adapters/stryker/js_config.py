"""The user's StrykerJS config: reading it, and wrapping it in one of our own."""

import itertools
import json
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from wcmatch import glob

from mutagate.adapters.stryker.base import find_user_config
from mutagate.project.globs import GLOB_FLAGS
from mutagate.project.job import Job
from mutagate.project.source_rules import SourceRules
from mutagate.source.positions import ECMASCRIPT_SUFFIXES
from mutagate.system import files
from mutagate.system.errors import Code, MutagateError, Unsupported

SOURCES = SourceRules(
    suffixes=ECMASCRIPT_SUFFIXES,
    tests=("**/*.@(spec|test|test-d).*", "**/@(test|tests|__tests__|__mocks__)", "@(test|tests|spec)?(.*)"),
    not_sources=("**/*.@(conf|config|d).*", "**/*.html", "**/@(dist|coverage|reports)", "**/.*"),
)

_EXTENSIONS = "+(cjs|mjs|js|ts|mts|cts|jsx|tsx|html|vue|svelte)"
_DEFAULT_MUTATE = [f"{{src,lib}}/**/*.{_EXTENSIONS}", "!**/*.@(spec|Spec|test|Test).*", "!**/__tests__/**"]
_RANGE = re.compile(r":\d+(:\d+)?-\d+(:\d+)?$")
_LOAD_CONFIG = """\
import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
const path = %s;
const user = !path ? {}
  : path.endsWith(".json") ? JSON.parse(new TextDecoder().decode(readFileSync(path)))
  : await (await import(pathToFileURL(path))).default;
if (typeof user !== "object") throw new Error(`${path} must export an object`);
"""


class MutatedFile(NamedTuple):
    """A file that the user's config mutates."""

    path: str  # from the workdir
    ranges: list[str]  # such as ":3-9", with an empty text for the whole file


class JsConfig:
    """The user's config. It may be a script, so Node.js loads it."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self.path = find_user_config(job, config_names())
        self.settings = self._read()

    @property
    def measures_coverage(self) -> bool:
        runner = self.settings.get("testRunner", "command")
        return bool(runner != "command" and self.settings.get("coverageAnalysis") != "off")

    @property
    def falls_back_to_npm_test(self) -> bool:
        names_a_runner = self.settings.get("testRunner", "command") != "command"
        is_in_args = any(word.startswith("--testRunner") for word in self._job.args)
        return not (names_a_runner or is_in_args or self.settings.get("commandRunner", {}).get("command"))

    @cached_property
    def mutated_files(self) -> dict[str, MutatedFile]:
        port = self._job.port
        file_at = {path: file for path, file in port.below_workdir().items() if file.endswith(ECMASCRIPT_SUFFIXES)}
        mutated: dict[str, MutatedFile] = {}
        for pattern in map(str, self.settings.get("mutate", _DEFAULT_MUTATE)):
            without_range = _RANGE.sub("", pattern)
            line_range = pattern.removeprefix(without_range)
            relative = without_range.removeprefix("!").removeprefix(f"{port.workdir}/").removeprefix("./")
            for path in glob.globfilter(list(file_at), relative, flags=GLOB_FLAGS & ~glob.DOTGLOB):
                if not pattern.startswith("!"):
                    mutated.setdefault(file_at[path], MutatedFile(path, [])).ranges.append(line_range)
                elif not line_range:
                    mutated.pop(file_at[path], None)
        return mutated

    def write_wrapper(self, overrides: Mapping[str, object], extra_javascript: str = "") -> Path:
        """A config that is the user's with our overrides, and with no threshold that fails the run."""
        own = f"thresholds: {{ ...user.thresholds, break: null }}, {extra_javascript} ...{json.dumps(overrides)}"
        return self._write_script("stryker.config.mjs", f"export default {{ ...user, {own} }};")

    def _read(self) -> dict[str, Any]:
        job = self._job
        answer = job.scratch / "config.json"
        write_answer = f"writeFileSync({json.dumps(str(answer))}, JSON.stringify(user));"
        script = self._write_script("read-config.mjs", write_answer)
        outcome = job.runner.capture(["node", str(script)], job.port.workdir)
        if not answer.exists():
            message = f"{self.path} cannot be loaded. Fix the errors below"
            raise job.runner.failure(Code.INVALID_TOOL_CONFIG, message, outcome)
        settings = files.read_json(answer, dict[str, Any], "Stryker config", Code.INVALID_TOOL_CONFIG)
        for key in ("mutate", "ignorePatterns"):
            if not isinstance(settings.get(key, []), list):
                raise MutagateError(Code.INVALID_TOOL_CONFIG, f"{self.path}: `{key}` takes a list. Add the brackets.")
        if (settings.get("inPlace") or "--inPlace" in job.args) and not job.port.gate.sandbox:
            message = "StrykerJS's `inPlace` would rewrite your files. Set `sandbox: true` in the gate file."
            raise Unsupported(Code.UNSUPPORTED_OPTION, message)
        return settings

    def _write_script(self, name: str, last_line: str) -> Path:
        script = self._job.scratch / name
        script.write_text(_LOAD_CONFIG % json.dumps(str(self.path or "")) + last_line + "\n")
        return script


def config_names() -> Iterator[str]:
    for dot, kind, suffix in itertools.product(("", "."), ("conf", "config"), ("json", "js", "mjs", "cjs")):
        yield f"{dot}stryker.{kind}.{suffix}"
