"""The parity gate's file, and its scenarios."""

import re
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


class KnownDifference(StrictStruct, kw_only=True):
    """Inputs for which some ports are not compared, and why."""

    reason: Annotated[str, Meta(min_length=1)]
    ports: list[str] = []  # default: all
    input: Any = None
    matches: str | None = None
    numbers_beyond: float | None = None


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
    cases: str | list[str] | None = None  # corpus
    each: str | list[str] | None = None
    input: str | list[str] | None = None
    expected: str | list[str] | None = None
    known: list[KnownDifference] = []
    volatile: list[str] = []
    server: Any = None  # live
    steps: list[Step] = []
    commands: dict[str, SuiteCommand] = {}  # suite

    @property
    def input_fields(self) -> str | list[str]:
        return self.input or "input"

    @property
    def nested_lists(self) -> list[str]:
        return as_list(self.each)


class ScenarioFile(NamedTuple):
    """A scenario with its name and its file."""

    name: str
    path: Path
    scenario: Scenario


class _KeyProblem(NamedTuple):
    """What is wrong with one key of a scenario."""

    key: str
    message: str


_CONTENT_KEYS = {"corpus": "cases", "live": "steps", "suite": "commands"}
_OTHER_CORPUS_KEYS = ("each", "input", "expected", "known")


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


def as_list(names: str | list[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else names or []


def _read_scenario(path: Path, gate: ParityGate) -> Scenario:
    document = yaml_nodes.parse(files.read_document(path), path)
    data = {key: value for key, value in document.as_json().items() if value is not None}
    if "commands" in data:  # a command's words are text, even `true` and `1`
        data["commands"] = document.fields["commands"].as_text()
    if isinstance(data.get("kind"), str):
        data["kind"] = data["kind"].lower()
    scenario = yaml_schema.convert(data, Scenario, document, path)
    if problem := _key_problem(scenario, gate) or _corpus_problem(scenario) or _steps_problem(scenario.steps):
        line = document.fields.get(problem.key, document).line
        raise MutagateError(Code.INVALID_SCENARIO, f"{path}:{line}: {problem.message}")
    return scenario


def _key_problem(scenario: Scenario, gate: ParityGate) -> _KeyProblem | None:
    for kind, key in _CONTENT_KEYS.items():
        if kind == scenario.kind and not getattr(scenario, key):
            return _KeyProblem(key, f"a {scenario.kind} scenario needs `{key}`. Add it.")
        if kind != scenario.kind and getattr(scenario, key):
            return _KeyProblem(key, f"a {scenario.kind} scenario takes no `{key}`. Remove it.")
    named_ports = {
        "reference": [scenario.reference or gate.reference],
        "commands": list(scenario.commands),
        "known": [port for known in scenario.known for port in known.ports],
    }
    for key, names in named_ports.items():
        for name in names:
            if name not in gate.ports:
                return _KeyProblem(key, f"`{name}` is not a port of the gate. {suggest(name, list(gate.ports))}")
    if (scenario.passes or 0) > scenario.runs:
        return _KeyProblem("passes", "`passes` is more than `runs`. Lower it.")
    return None


def _corpus_problem(scenario: Scenario) -> _KeyProblem | None:
    for key in _OTHER_CORPUS_KEYS:
        if scenario.kind != "corpus" and getattr(scenario, key):
            return _KeyProblem(key, f"a {scenario.kind} scenario takes no `{key}`. Remove it.")
        if key != "known" and getattr(scenario, key) in ("", []):
            return _KeyProblem(key, f"`{key}` names no field. Name one, or remove the key.")
    for known in scenario.known:
        if known.input is None and not known.matches and known.numbers_beyond is None:
            return _KeyProblem("known", "a known difference needs `input`, `matches` or `numbers_beyond`. Add one.")
        try:
            re.compile(known.matches or "")
        except re.error as error:
            return _KeyProblem("known", f"`matches` takes a regular expression: {error}.")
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
