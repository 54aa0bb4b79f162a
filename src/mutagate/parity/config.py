"""The parity gate's file, and its scenarios."""

import codecs
import json
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta

from mutagate.parity.json_checks import expectations_problem, reference_problem
from mutagate.project.gate_file import Argv, BaseGate, Seconds
from mutagate.system import files, yaml_nodes, yaml_schema
from mutagate.system.errors import Code, MutagateError
from mutagate.system.yaml_schema import StrictStruct, suggest


class ParityPort(StrictStruct, kw_only=True):
    """How to build and start the driver of one port."""

    path: str
    driver: Argv
    setup: list[Argv] = []  # once in each checkout
    build: list[Argv] = []  # again after each change to the sources
    env: dict[str, str] = {}
    optional: bool = False


class ParityGate(BaseGate, kw_only=True):
    """A gate that checks that the ports agree."""

    path: str = "."
    reference: str
    scenarios: str
    ports: dict[str, ParityPort]
    reply_timeout: Seconds = 30


class Step(StrictStruct, kw_only=True):
    """One request of a live scenario, with what is expected of the answer."""

    name: str | None = None
    request: Any
    must: dict[str, Any] = {}
    should: dict[str, Any] = {}
    volatile: list[str] = []


class SuiteCommand(StrictStruct, kw_only=True):
    """The test command of one port in a suite scenario."""

    command: Argv
    evidence: Literal["scenario", "group", "suite"] = "suite"


class Scenario(StrictStruct, kw_only=True):
    """The keys of a scenario file."""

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
    """A scenario with its name and its file."""

    name: str
    path: Path
    scenario: Scenario


class Case(NamedTuple):
    """One line of a corpus."""

    line: int
    input: Any
    decision: Any
    recorded: bool


class _KeyProblem(NamedTuple):
    """What is wrong with one key of a scenario."""

    key: str
    message: str


_CONTENT_KEYS = {"corpus": "cases", "live": "steps", "suite": "commands"}


def load_scenarios(root: Path, gate: ParityGate) -> list[ScenarioFile]:
    if gate.reference not in gate.ports:
        message = f"the reference `{gate.reference}` is not among the gate's `ports`. Name one of them."
        raise MutagateError(Code.INVALID_VALUE, message)
    folder = root / gate.path / gate.scenarios
    scenarios = []
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() in (".yaml", ".yml"):
            name = path.relative_to(folder).with_suffix("").as_posix()
            scenarios.append(ScenarioFile(name, path, _read_scenario(path, gate)))
    if not scenarios:
        raise MutagateError(
            Code.INVALID_SCENARIO, f"{folder} holds no scenario. Add a .yaml file, or correct `scenarios`."
        )
    return scenarios


def cases_path(root: Path, file: ScenarioFile) -> Path:
    path = file.path.parent / (file.scenario.cases or "").replace("\\", "/")
    if files.within(root, path) is None:
        message = f"{file.path}: `cases` leads outside the repository. Give it relative to this file."
        raise MutagateError(Code.OUTSIDE_REPOSITORY, message)
    return path


def load_cases(root: Path, file: ScenarioFile) -> list[Case]:
    path = cases_path(root, file)
    cases = []
    for number, line in enumerate(files.read_bytes(path, files.MAX_REPORT_BYTES).splitlines(), 1):
        if not line.removeprefix(codecs.BOM_UTF8).strip():
            continue
        try:
            case = json.loads(line)
            cases.append(Case(number, case["input"], case.get("decision"), recorded="decision" in case))
        except (ValueError, KeyError, TypeError, RecursionError):
            message = f'{path}:{number}: expected {{"input": ..., "decision": ...}} on one line, in UTF-8.'
            raise MutagateError(Code.INVALID_SCENARIO, message) from None
    if not cases:
        raise MutagateError(Code.INVALID_SCENARIO, f"{path} holds no case. Write one case on each line.")
    return cases


def _read_scenario(path: Path, gate: ParityGate) -> Scenario:
    document = yaml_nodes.parse(files.read_document(path), path)
    data = {key: value for key, value in document.as_json().items() if value is not None}
    if "commands" in data:  # a command's words are text, even `true` and `1`
        data["commands"] = document.fields["commands"].as_text()
    if isinstance(data.get("kind"), str):
        data["kind"] = data["kind"].lower()
    scenario = yaml_schema.convert(data, Scenario, document, path)
    if problem := _key_problem(scenario, gate) or _steps_problem(scenario.steps):
        line = document.fields.get(problem.key, document).line
        raise MutagateError(Code.INVALID_SCENARIO, f"{path}:{line}: {problem.message}")
    return scenario


def _key_problem(scenario: Scenario, gate: ParityGate) -> _KeyProblem | None:
    for kind, key in _CONTENT_KEYS.items():
        if kind == scenario.kind and not getattr(scenario, key):
            return _KeyProblem(key, f"a {scenario.kind} scenario needs `{key}`. Add it.")
        if kind != scenario.kind and getattr(scenario, key):
            return _KeyProblem(key, f"a {scenario.kind} scenario takes no `{key}`. Remove it.")
    for key, names in (("reference", [scenario.reference or gate.reference]), ("commands", list(scenario.commands))):
        for name in names:
            if name not in gate.ports:
                return _KeyProblem(key, f"`{name}` is not a port of the gate. {suggest(name, list(gate.ports))}")
    if (scenario.passes or 0) > scenario.runs:
        return _KeyProblem("passes", "`passes` is more than `runs`. Lower it.")
    return None


def _steps_problem(steps: list[Step]) -> _KeyProblem | None:
    earlier_names: list[str] = []
    for step in steps:
        if step.name in earlier_names:
            return _KeyProblem("steps", f"two steps are named `{step.name}`. Rename one.")
        problem = reference_problem([step.request, step.must, step.should], earlier_names)
        if problem := problem or expectations_problem([*step.must.values(), *step.should.values()]):
            return _KeyProblem("steps", problem)
        if step.name:
            earlier_names.append(step.name)
    return None
