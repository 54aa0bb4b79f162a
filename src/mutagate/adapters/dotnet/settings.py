"""What the gate, its `args` and Stryker.NET's config say about the build and the tests, read once for all runs."""

from pathlib import Path
from typing import Any, NamedTuple, cast

from mutagate.adapters.dotnet.config import read_config
from mutagate.project.gate_file import MutationGate
from mutagate.project.job import Job

_KEYS_OF_FLAGS = {
    "-s": "solution",
    "-p": "project",
    "-tp": "test-projects",
    "-t": "test-runner",
    "-l": "mutation-level",
    "--test-project": "test-projects",
    **{f"--{key}": key for key in ("solution", "project", "test-runner", "mutation-level")},
    **{f"--{key}": key for key in ("configuration", "target-framework", "test-case-filter")},
}
_REPLACED_BY_OUR_SOLUTION = ("solution", "project", "test-projects")


class DotnetGate(MutationGate, kw_only=True):
    """A gate for `tool: stryker-net`."""

    project: str | None = None
    framework: str | None = None


class Settings(NamedTuple):
    """`config` and `args` are for the tool, and lack what says where to start."""

    config: dict[str, Any]
    args: list[str]
    configuration: str
    framework: str
    test_filter: str
    mutation_level: str
    solution: Path | None
    project_file: Path | None  # as the gate names it
    project_name: str  # as the tool takes it: a part of a path
    test_projects: list[Path]


def read_settings(job: Job) -> Settings:
    """As for the tool, a flag replaces the config's value."""
    gate, workdir = cast(DotnetGate, job.port.gate), job.port.workdir
    config = read_config(job)
    if gate.framework:
        config["target-framework"] = gate.framework
    from_flags, args = _split_args(job.args)
    values = config | from_flags

    def path_of(text: object) -> Path:
        return (workdir / str(text).replace("\\", "/")).resolve()

    return Settings(
        config={key: value for key, value in config.items() if key not in _REPLACED_BY_OUR_SOLUTION},
        args=args,
        configuration=str(values.get("configuration", "")),
        framework=str(values.get("target-framework", "")),
        test_filter=str(values.get("test-case-filter", "")),
        mutation_level=str(values.get("mutation-level", "")),
        solution=path_of(values["solution"]) if "solution" in values else None,
        project_file=(job.port.folder / gate.project).resolve() if gate.project else None,
        project_name=str(values.get("project", "")).replace("\\", "/"),
        test_projects=list(map(path_of, values.get("test-projects", []))),
    )


def _split_args(args: list[str]) -> tuple[dict[str, Any], list[str]]:
    """The values of the flags that we read, by their keys in the config; and the arguments that the tool still gets."""
    values: dict[str, Any] = {}
    kept = []
    words = iter(args)
    for word in words:
        flag, separator, value = word.replace(":", "=", word.startswith("-") and "=" not in word).partition("=")
        key = _KEYS_OF_FLAGS.get(flag)
        if key is None:
            kept.append(word)
            continue
        if not separator:
            value = next(words, "")
        values[key] = [*values.get(key, []), value] if key == "test-projects" else value
        if key not in _REPLACED_BY_OUR_SOLUTION:
            kept += [flag, value]
    return values, kept
