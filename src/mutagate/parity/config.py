"""The parity gate's file, and its scenarios."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta

from mutagate.parity.json_checks import step_problem
from mutagate.project.gate_file import Argv, BaseGate, Seconds, StrictStruct
from mutagate.system import files, yaml_nodes
from mutagate.system.errors import MutagateError


class ParityPort(StrictStruct, kw_only=True):
    path: str
    driver: Argv
    setup: list[Argv] = []  # once in each checkout
    build: list[Argv] = []  # again after each change to the sources
    env: dict[str, str] = {}
    optional: bool = False


class ParityGate(BaseGate, kw_only=True):
    path: str = "."
    reference: str
    scenarios: str
    ports: dict[str, ParityPort]
    reply_timeout: Seconds = 30


class Step(StrictStruct, kw_only=True):
    name: str | None = None
    request: Any
    must: dict[str, Any] = {}
    should: dict[str, Any] = {}
    volatile: list[str] = []


class SuiteCommand(StrictStruct, kw_only=True):
    command: Argv
    evidence: Literal["scenario", "group", "suite"] = "suite"


class Scenario(StrictStruct, kw_only=True):
    kind: Literal["corpus", "live", "suite"]
    description: str = ""
    version: Literal[1] = 1
    reference: str | None = None
    requires: list[str] = []
    informational: bool = False
    runs: Annotated[int, Meta(ge=1)] = 1
    passes: Annotated[int, Meta(ge=1)] | None = None
    cases: str | None = None  # corpus
    volatile: list[str] = []
    server: Any = None  # live
    steps: list[Step] = []
    commands: dict[str, SuiteCommand] = {}  # suite


class ScenarioFile(NamedTuple):
    name: str
    path: Path
    scenario: Scenario


class Case(NamedTuple):
    line: int
    input: Any
    decision: Any
    recorded: bool


_CONTENT = {"corpus": "cases", "live": "steps", "suite": "commands"}


def load_scenarios(root: Path, gate: ParityGate) -> list[ScenarioFile]:
    folder = root / gate.path / gate.scenarios
    if gate.reference not in gate.ports:
        raise MutagateError(f"the reference `{gate.reference}` is not among the gate's `ports`. Name one of them.")
    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() in (".yaml", ".yml"))
    if not paths:
        raise MutagateError(f"{folder} holds no scenario. Add a .yaml file, or correct `scenarios`.")
    return [
        ScenarioFile(path.relative_to(folder).with_suffix("").as_posix(), path, _scenario(path, gate)) for path in paths
    ]


def cases_path(root: Path, loaded: ScenarioFile) -> Path:
    path = loaded.path.parent / (loaded.scenario.cases or "").replace("\\", "/")
    if files.within(root, path) is None:
        raise MutagateError(f"{loaded.path}: `cases` leads outside the repository. Give it relative to this file.")
    return path


def load_cases(root: Path, loaded: ScenarioFile) -> list[Case]:
    path, cases = cases_path(root, loaded), []
    for number, line in enumerate(files.read_bytes(path, files.MAX_REPORT_BYTES).splitlines(), 1):
        try:
            if line.removeprefix(b"\xef\xbb\xbf").strip():
                case = json.loads(line)
                cases.append(Case(number, case["input"], case.get("decision"), "decision" in case))
        except (ValueError, KeyError, TypeError, RecursionError):
            raise MutagateError(
                f'{path}:{number}: expected {{"input": ..., "decision": ...}} on one line, in UTF-8.'
            ) from None
    if not cases:
        raise MutagateError(f"{path} holds no case. Add one to a line.")
    return cases


def _scenario(path: Path, gate: ParityGate) -> Scenario:
    document = yaml_nodes.parse(files.read_document(path), path)
    assert isinstance(document.value, dict)
    data = {key: value for key, value in document.as_json().items() if value is not None}
    if "commands" in data:  # a command's words are text, even `true` and `1`
        data["commands"] = document.value["commands"].as_text()
    if isinstance(data.get("kind"), str):
        data["kind"] = data["kind"].lower()
    scenario = yaml_nodes.convert(data, Scenario, document, path)

    def refuse(key: str, problem: str) -> MutagateError:
        assert isinstance(document.value, dict)
        return MutagateError(f"{path}:{document.value.get(key, document).line}: {problem}")

    for kind, key in _CONTENT.items():
        if bool(getattr(scenario, key)) != (kind == scenario.kind):
            raise refuse(
                key,
                f"a {scenario.kind} scenario "
                + (f"needs `{key}`. Add it." if kind == scenario.kind else f"takes no `{key}`. Remove it."),
            )
    for key, names in (("reference", [scenario.reference or gate.reference]), ("commands", list(scenario.commands))):
        if unknown := [name for name in names if name not in gate.ports]:
            raise refuse(
                key, f"`{unknown[0]}` is no port of the gate. {yaml_nodes.nearest(unknown[0], list(gate.ports))}"
            )
    if (scenario.passes or 0) > scenario.runs:
        raise refuse("passes", "`passes` is more than `runs`. Lower it.")
    earlier: list[str] = []
    for step in scenario.steps:
        if step.name in earlier:
            raise refuse("steps", f"two steps are named `{step.name}`. Rename one.")
        if problem := step_problem([step.request, step.must, step.should], earlier):
            raise refuse("steps", problem)
        earlier += [step.name] if step.name else []
    return scenario
