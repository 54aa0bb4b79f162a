"""Gate files: the keys that every tool shares, and reading them."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta

from mutagate.core.policy import reason_problem
from mutagate.core.rules import IgnoreRule, JudgeRules, Limits, Policy, RuleKind, RuleName, Verify
from mutagate.system import files, yaml_nodes, yaml_schema
from mutagate.system.clock import today
from mutagate.system.errors import Code, MutagateError
from mutagate.system.yaml_nodes import Node
from mutagate.system.yaml_schema import StrictStruct

LATEST_EDITION = 3

Argv = Annotated[list[str], Meta(min_length=1)]
Seconds = Annotated[float, Meta(gt=0)]


class BaseGate(StrictStruct, kw_only=True):
    """The keys that both kinds of gate have."""

    tool: str
    timeout: Seconds = 1800
    informational: bool = False
    env: dict[str, str] = {}


class MutationGate(BaseGate, kw_only=True):
    """A mutation gate. An adapter with keys of its own subclasses it."""

    path: str
    edition: Annotated[int, Meta(ge=1, le=LATEST_EDITION)] | None = None
    test: list[str] = []
    verify: Verify | bool | None = None
    unmutated: Literal["warn", "fail"] | None = None
    mutate: list[str] = []
    exclude: list[str] = []
    setup: list[Argv] = []
    command: list[str] = []
    args: list[str] = []
    workdir: str = "."
    config: str | None = None
    inputs: list[str] = []
    ignore_changes: list[str] = []
    ignore: list[IgnoreRule] = []
    ignore_noise: bool | None = None
    rules_off: list[RuleName] = []
    audit: Annotated[int, Meta(ge=0)] = 20
    judge: Literal["changes", "selection"] | None = None
    at_risk: Annotated[int, Meta(ge=0)] = 40
    sandbox: bool = False
    memory_mb: Annotated[int, Meta(gt=0)] = 2048
    challenge: list[str] = []
    timeouts: Literal["detected", "fail"] = "detected"
    crashes: Literal["uncounted", "fail"] = "uncounted"
    recheck: Literal["warn", "fail"] = "warn"
    limits: Limits = msgspec.field(default_factory=Limits)
    policy: Policy = msgspec.field(default_factory=Policy)

    @property
    def has_edition_2(self) -> bool:
        return (self.edition or 1) >= 2

    @property
    def has_edition_3(self) -> bool:
        return (self.edition or 1) >= 3

    @property
    def reads_noise_from_syntax(self) -> bool:
        """Whether the built-in rules hold in full. `ignore_noise: true` means less in an older Go gate."""
        return self.has_edition_3 or (self.ignore_noise is True and self.tool != "go")

    def uses(self, name: RuleName, kind: RuleKind) -> bool:
        """Whether a built-in rule is on."""
        if name in self.rules_off:
            return False
        return self.has_edition_3 if kind == "proof" else self.ignore_noise is not False

    @property
    def judges_changes(self) -> bool:
        """Whether, with --since, only what the branch introduced can block."""
        if self.judge is None:
            return self.has_edition_3
        return self.judge == "changes"

    @property
    def fails_on_unmutated(self) -> bool:
        if self.unmutated is None:
            return self.has_edition_2
        return self.unmutated == "fail"

    def report_file(self) -> str | None:
        """A file that the tool writes on every run, relative to `workdir`."""
        return None

    def judge_rules(self, *, is_full_run: bool = False) -> JudgeRules:
        return JudgeRules(
            today(),
            timeouts_fail=self.timeouts == "fail",
            crashes_fail=self.crashes == "fail",
            unchecked_goes_stale=is_full_run and self.has_edition_3,
        )


G = TypeVar("G", bound=BaseGate)
_PATHS = (
    "path",
    "project",
    "workdir",
    "config",
    "report",
    "scenarios",
    "mutate",
    "exclude",
    "inputs",
    "ignore_changes",
)
_CHOICES = ("tool", "timeouts", "crashes", "recheck", "unmutated", "runner", "judge", "rules_off")


def read_gate(path: Path, root: Path, gate_types: Mapping[str, type[G]]) -> G:
    document = yaml_nodes.parse(files.read_document(path), path)
    data = {key: _normalized(key, value) for key, value in document.as_text().items()}
    tool = data.get("tool")
    if tool is None:
        yaml_schema.convert(data, MutationGate, document, path)  # raises, and names a misspelt key if there is one
    if not isinstance(tool, str) or tool not in gate_types:
        message = f"{path}:{document.fields['tool'].line}: unknown tool `{tool}`. Use one of: {', '.join(gate_types)}."
        raise MutagateError(Code.INVALID_VALUE, message)
    gate = yaml_schema.convert(data, gate_types[tool], document, path)
    if isinstance(gate, MutationGate):
        _check_folders(gate, root, document, path)
        _check_ignore_rules(gate, document, path)
    return gate


def expand(text: str, root: Path) -> str:
    return text.replace("{root}", str(root))


def expand_words(words: Iterable[str], root: Path) -> list[str]:
    return [expand(word, root) for word in words]


def expand_env(env: Mapping[str, str], root: Path) -> dict[str, str]:
    return {name: expand(value, root) for name, value in env.items()}


def _check_folders(gate: MutationGate, root: Path, document: Node, path: Path) -> None:
    def not_a_folder(key: str, base: object) -> MutagateError:
        place = f"{path}:{document.fields[key].line}"
        message = f"{place}: `{getattr(gate, key)}` is not a folder in the repository. Give `{key}` relative to {base}."
        return MutagateError(Code.INVALID_VALUE, message)

    folder = root / gate.path
    if files.within(root, folder) is None or not folder.is_dir():
        raise not_a_folder("path", root)
    workdir = folder / gate.workdir
    may_be_made_by_setup = bool(gate.setup)
    if files.within(root, workdir) is None or not (workdir.is_dir() or may_be_made_by_setup):
        raise not_a_folder("workdir", "`path`")


def _check_ignore_rules(gate: MutationGate, document: Node, path: Path) -> None:
    for index, rule in enumerate(gate.ignore):
        place = f"{path}:{document.fields['ignore'].items[index].line}"
        if not any((rule.file, rule.scope, rule.mutator, rule.call, rule.error_message)):
            message = f"{place}: this rule would ignore everything. Give file, scope, mutator, call or error_message."
            raise MutagateError(Code.MISSING_KEY, message)
        if reason_problem(rule.reason):
            message = f"{place}: the rule's reason is blank or a placeholder. Say why these mutants do not matter."
            raise MutagateError(Code.INVALID_VALUE, message)


def _normalized(key: str, value: object) -> object:
    """The value without the variation in how people type paths and choices."""
    if key in _PATHS and isinstance(value, list):
        return [_normalized(key, item) for item in value]
    if key in _PATHS and isinstance(value, str):
        return value.strip().replace("\\", "/").removeprefix("./") or "."
    if key in _CHOICES and isinstance(value, list):
        return [_normalized(key, item) for item in value]
    if key in _CHOICES and isinstance(value, str):
        return value.strip().lower()
    return value
