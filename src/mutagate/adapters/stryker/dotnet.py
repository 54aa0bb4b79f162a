"""Stryker.NET 4.16 and 5."""

import json
import re
import shutil
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import Any

from wcmatch import glob

from mutagate.adapters.base import Toolchain, require_version
from mutagate.adapters.stryker.base import Stryker
from mutagate.core.mutant import ToolResult
from mutagate.project.port import GLOB_FLAGS
from mutagate.project.selection import Selection
from mutagate.source.positions import width
from mutagate.system import files, yaml_nodes
from mutagate.system.errors import MutagateError, NotRun
from mutagate.system.process.runner import Outcome

_CONFIG_NAMES = ("stryker-config.json", "stryker-config.yml", "stryker-config.yaml")
_SPANS = re.compile(r"(\{\d+\.\.\d+\})+$")
_TEST_PROJECT = re.compile(rb"Microsoft\.NET\.Test\.Sdk|xunit|nunit|mstest|tunit|<IsTestProject>true", re.IGNORECASE)
_INSTALL = "Run `dotnet tool install --global dotnet-stryker`, or `dotnet tool restore` where a manifest lists it."
_OPTIONS = ("-r", "json", "-r", "dots", "--skip-version-check", "--break-on-initial-test-failure", "--break-at", "0")


class StrykerNet(Stryker):
    config_names = _CONFIG_NAMES
    language = "csharp"
    suffixes = (".cs",)
    tests = ("**/@(test|tests|Test|Tests|*.Test|*.Tests|*.UnitTests)", "**/*Tests.cs")
    not_sources = ("**/*.@(designer|Designer|g).cs",)
    suppression = r"Stryker\s+disable|\[ExcludeFromCodeCoverage"
    no_kill_hint = (
        "With xUnit v3 the default runner kills nothing: pass `-t mtp`, as `args: [-t, mtp]` in the gate file."
    )

    def prepare(self) -> Toolchain:
        self.refuse_args(
            ["--since", "--with-baseline"], "reuses or skips verdicts; `mutagate run --since` narrows safely"
        )
        self.refuse_args(
            ["-m", "--mutate", "-f", "--config-file", "-O"], "is set by the gate, from `mutate` and `config`"
        )
        if self.gate.command:
            return Toolchain(None, None)
        if not shutil.which("dotnet", path=self.runner.env.get("PATH")):
            raise NotRun(f"`dotnet` was not found. Install the .NET 10 SDK. {_INSTALL}")
        version = self._installed_version()
        if version is None:  # an SDK that cannot list its tools as JSON; the run itself will tell
            return Toolchain(None, None)
        sdk = self.runner.capture(["dotnet", "--version"], self.port.workdir).stdout
        return Toolchain(_supported(version), [version, sdk, self._restored_packages()])

    def mutable(self) -> Collection[str]:
        return self._user_spans.keys()

    def run(self, selection: Selection | None) -> ToolResult:
        config = {key: value for key, value in self._config.items() if key not in ("since", "baseline")}
        config["since"] = {"enabled": False}
        if selection is not None:
            config["mutate"] = [pattern for file in selection.parts if (pattern := self._narrowed(file, selection))]
            if not config["mutate"]:
                return ToolResult()
            config["mutate"] += [pattern for pattern in self._config.get("mutate", []) if pattern.startswith("!")]
        generated, output = self.job.scratch / "stryker-config.json", self.job.scratch / "output"
        generated.write_text(json.dumps({"stryker-config": config}))
        workers = ["-c", str(self.job.workers)] if self.job.workers else []
        argv = [
            *self.command("dotnet", "stryker"),
            "-O",
            str(output),
            *_OPTIONS,
            "-f",
            str(generated),
            *workers,
            *self.args,
        ]
        self._done, self._total = 0, 0
        self.job.progress("building")
        outcome = self.runner.run(argv, self.port.workdir, listener=self._follow)
        self._check_log(outcome)
        # The user's `report-file-name` may have renamed it.
        findings = self.fresh_report(next((output / "reports").glob("*.json"), output / "none"), outcome)
        if version := re.search(r"^Version: (\S+)", outcome.output, re.MULTILINE):
            findings.tool_version = _supported(version[1])
        findings.notes += [
            f"Stryker.NET's safe mode dropped every mutant of {name}."
            for name in dict.fromkeys(re.findall(r"remove all mutations in (\S+)", outcome.output))
        ]
        return findings

    @classmethod
    def detect(cls, folder: Path) -> dict[str, object] | None:
        if not any(folder.glob("*.sln*")):
            return None
        has_manifest = (folder / ".config/dotnet-tools.json").is_file() or (folder / "dotnet-tools.json").is_file()
        return {"setup": [["dotnet", "tool", "restore"]]} if has_manifest else {}

    def _installed_version(self) -> str | None:
        answered = 0
        for scope in ([], ["-g"]):
            listing = self.runner.capture(["dotnet", "tool", "list", *scope, "--format", "json"], self.port.workdir)
            answered += listing.exit_code == 0 and '"data"' in listing.stdout
            if tool := re.search(r'\{[^{}]*"dotnet-stryker"[^{}]*\}', listing.stdout):
                return next(iter(re.findall(r'"version":\s*"([^"]+)"', tool[0])), None)
        if answered == 2:
            raise NotRun(f"Stryker.NET is not installed. {_INSTALL}")
        return None

    def _restored_packages(self) -> dict[str, list[str]]:
        assets = {project: self.port.root / project.parent / "obj/project.assets.json" for project in self._projects}
        return {
            str(project): sorted(files.read_json(path, dict[str, Any], "NuGet record").get("libraries", ()))
            for project, path in assets.items()
            if path.is_file()
        }

    def _check_log(self, outcome: Outcome) -> None:
        log = " ".join(outcome.output.split())  # errors come wrapped at 80 columns
        if outcome.exit_code and 'Run "dotnet tool restore"' in log:
            raise NotRun(
                f"Stryker.NET is in the manifest, but not restored. Run `dotnet tool restore` in {self.port.path}."
            )
        if outcome.exit_code and re.search("specified command or file was not found|No .NET SDKs were found", log):
            raise NotRun(f"Stryker.NET is not installed. {_INSTALL}")
        if red := re.search(r"Initial testrun has failing tests\.(?: (\S+))?|\d+ tests are failing", log):
            raise self.runner.failure(
                f"{red[1] or 'a test'} fails with no mutant on. Make the tests pass first", outcome
            )

    @cached_property
    def _config(self) -> dict[str, Any]:
        path = self.user_config
        if path is None:
            return {}
        text = files.read_document(path).removeprefix("\ufeff")
        if path.suffix.lower() == ".json":
            import json5  # Stryker.NET allows comments

            try:
                data = json5.loads(text)
            except (ValueError, RecursionError) as error:
                raise MutagateError(f"{path}: not valid JSON ({error}). Mend it.") from None
        else:
            data = yaml_nodes.parse(text, path).as_json()
        config = data.get("stryker-config") if isinstance(data, dict) else None
        if not isinstance(config, dict) or not isinstance(config.get("mutate", []), list):
            raise MutagateError(f"{path}: expected a `stryker-config` object, with a list for `mutate`. Mend it.")
        return config

    @cached_property
    def _projects(self) -> list[Path]:
        return [Path(file) for file in self.port.files if file.endswith(".csproj")]

    @cached_property
    def _user_spans(self) -> dict[str, str]:
        """The files that the user's config mutates, each with the spans that it gives, if it gives any."""
        patterns = [str(pattern).replace("\\", "/") for pattern in self._config.get("mutate", [])]
        is_test = {
            project.parent: _TEST_PROJECT.search((self.port.root / project).read_bytes()) for project in self._projects
        }
        chosen = {}
        for file in filter(lambda file: file.endswith(".cs"), self.port.files):
            project = next((folder for folder in Path(file).parents if folder in is_test), Path())
            names = [str(self.port.root / file).lstrip("/"), Path(file).relative_to(project).as_posix()]
            hits = [p for p in patterns if glob.globfilter(names, _SPANS.sub("", p).lstrip("!/"), flags=GLOB_FLAGS)]
            spans = [found[0] if (found := _SPANS.search(hit)) else "" for hit in hits if not hit.startswith("!")]
            excluded = any(hit.startswith("!") and not _SPANS.search(hit) for hit in hits)
            included = spans or all(pattern.startswith("!") for pattern in patterns)
            if included and not excluded and not is_test.get(project):
                chosen[file] = "".join(spans) if all(spans) else ""
        return chosen

    def _narrowed(self, file: str, selection: Selection) -> str | None:
        # Only an absolute path is sure to match. Offsets count UTF-16 units and every CR, but no BOM.
        path = re.sub(r"[\[\]{}*]", "?", str(self.port.root / file))
        spans = selection.code_spans(file)
        if spans is None or self._user_spans[file]:
            return path + self._user_spans[file]
        source = self.port.checkout[file]
        line_ends = re.findall(rb"\r\n|\r|\n", (self.port.root / file).read_bytes())

        def units(offset: int) -> int:
            return width(source.text[:offset], "utf-16-le") + line_ends[: source.line_of(offset)].count(b"\r\n")

        return path + "".join(f"{{{units(start)}..{units(end)}}}" for start, end in spans) if spans else None

    def _follow(self, output: str) -> None:
        if total := re.search(r"(\d+) +total mutants will be tested", output):
            self._total, output = int(total[1]), output[total.end() :]
        if self._total:
            self._done += sum(map(len, re.findall(r"^[.ST]+$", output, re.MULTILINE)))
            self.job.progress("testing mutants", min(self._done, self._total), self._total)


def _supported(version: str) -> str:
    return require_version(
        "Stryker.NET", version, (4, 16), (6,), "Run `dotnet tool update dotnet-stryker --version 5.1.0`."
    )
