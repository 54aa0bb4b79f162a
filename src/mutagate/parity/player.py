"""Playing a scenario in every cell of the matrix, with a reason for each cell that could not run."""

import itertools
from collections.abc import Callable
from typing import NamedTuple

from mutagate.parity import scenarios
from mutagate.parity.cases.corpus import Corpus
from mutagate.parity.config import ParityGate, Scenario, ScenarioFile
from mutagate.parity.driver import Driver
from mutagate.parity.drivers import Drivers
from mutagate.parity.explorer import explore
from mutagate.parity.scenarios import Attempt, Transcript
from mutagate.project.run_context import Exploration, RunContext
from mutagate.project.workspace import Workspace
from mutagate.record.schema import Cell
from mutagate.system import files
from mutagate.system.errors import Code, MutagateError, NotRun, Unsupported, explain
from mutagate.system.process.runner import Outcome, Runner
from mutagate.system.text import pluralize

_EVIDENCE = {"scenario": "this scenario alone", "group": "a group of tests", "suite": "a whole suite"}


class ScenarioResult(NamedTuple):
    """The cells of one scenario."""

    cells: list[Cell]
    reference_error: MutagateError | None = None  # why the reference gave nothing to compare with


class ScenarioPlayer:
    """Plays scenarios on the chosen ports of a parity gate."""

    def __init__(self, workspace: Workspace, gate: ParityGate, runner: Runner, context: RunContext) -> None:
        self._workspace = workspace
        self._root = workspace.root
        self._progress = context.progress
        self._gate = gate
        self._runner = runner
        self._options = context.options
        self._drivers = Drivers(workspace, gate, runner, context.progress)
        self._suite_outcomes: dict[tuple[object, ...], Outcome] = {}
        self.ports = [name for name in gate.ports if name in self._options.ports or not self._options.ports]

    def play(self, file: ScenarioFile) -> ScenarioResult:
        if file.scenario.kind == "corpus":
            return self._play_corpus(file)
        if file.scenario.kind == "live":
            return self._play_live(file)
        return self._play_suite(file)

    def _play_corpus(self, file: ScenarioFile) -> ScenarioResult:
        scenario = file.scenario
        needs = ["corpus", *scenario.requires]
        corpus = Corpus(self._root, file)
        evidence = pluralize(len(corpus.cases), "case")
        if scenario.known:
            evidence += f", {pluralize(len(scenario.known), 'known difference')}"
        is_recording = self._options.record_decisions and scenarios.can_be_recorded(corpus)
        reference_error = None
        try:
            reference = self._drivers.get(scenario.reference or self._gate.reference, needs)
            scenarios.expect_of_the_reference(corpus, reference, replace_all=is_recording)
        except MutagateError as error:
            if is_recording:
                raise
            reference_error = error
        if is_recording:
            scenarios.record_decisions(corpus)

        def attempt(cell: Cell, _run: int) -> Attempt:
            driver = self._drivers.get(cell.port, needs)
            if any(case.expected_json is None for case in corpus.cases):
                raise NotRun(Code.NO_REFERENCE, f"the reference gave nothing to compare with: {reference_error}")
            return scenarios.replay_corpus(driver, corpus)

        cells = [self._cell(file, port, None, attempt, evidence) for port in self.ports]
        if self._options.exploration and not reference_error:
            cells += self._explore(corpus, reference, cells, self._options.exploration)
        return ScenarioResult(cells, reference_error)

    def _explore(self, corpus: Corpus, reference: Driver, replayed: list[Cell], options: Exploration) -> list[Cell]:
        """In the ports that could replay the corpus."""
        others = [self._drivers.get(cell.port, []) for cell in replayed if cell.runs and cell.port != reference.name]
        if not others:
            return []
        self._progress(f"exploring {corpus.file.name}")
        return explore(self._workspace, corpus, reference, others, options)

    def _play_live(self, file: ScenarioFile) -> ScenarioResult:
        scenario = file.scenario
        reference = scenario.reference or self._gate.reference

        def play(client: str, server: str) -> Transcript:
            client_driver = self._drivers.get(client, ["client", *scenario.requires])
            server_driver = self._drivers.get(server, ["server", *scenario.requires])
            return scenarios.play_live(client_driver, server_driver, scenario)

        reference_error = None
        try:
            expected = scenarios.steady_transcript(reference, lambda: play(reference, reference), scenario)
        except MutagateError as error:
            reference_error = error

        def attempt(cell: Cell, _run: int) -> Attempt:
            assert cell.server
            if reference_error is None:
                return scenarios.against_reference(play(cell.port, cell.server), expected, scenario)
            if cell.port == cell.server == reference:
                raise reference_error
            raise NotRun(Code.NO_REFERENCE, f"the reference gave nothing to compare with: {reference_error}")

        cells = [
            self._cell(file, client, server, attempt) for client, server in itertools.product(self.ports, repeat=2)
        ]
        return ScenarioResult(cells, reference_error)

    def _play_suite(self, file: ScenarioFile) -> ScenarioResult:
        commands = file.scenario.commands

        def attempt(cell: Cell, run: int) -> Attempt:
            if cell.port not in commands:
                raise Unsupported(Code.MISSING_CAPABILITY, f"the scenario gives no command for {cell.port}.")
            return self._run_suite(
                self._drivers.get(cell.port, file.scenario.requires), commands[cell.port].command, run
            )

        cells = []
        for port in self.ports:
            evidence = _EVIDENCE[commands[port].evidence] if port in commands else ""
            cells.append(self._cell(file, port, None, attempt, evidence))
        return ScenarioResult(cells)

    def _run_suite(self, driver: Driver, command: list[str], run: int) -> Attempt:
        """A command that several scenarios share runs once."""
        key = (driver.name, run, *command)
        if key not in self._suite_outcomes:
            self._suite_outcomes[key] = self._runner.run(driver.argv(command), driver.folder, env=driver.env)
        outcome = self._suite_outcomes[key]
        if outcome.exit_code == 0:
            return Attempt([])
        return Attempt(
            [], f"the command exited with {outcome.exit_code}.\n{self._runner.excerpt(outcome.output)}".rstrip()
        )

    def _cell(
        self,
        file: ScenarioFile,
        port: str,
        server: str | None,
        attempt: Callable[[Cell, int], Attempt],
        evidence: str = "",
    ) -> Cell:
        scenario = file.scenario
        cell = Cell(
            scenario=file.name,
            file=files.within(self._root, file.path) or file.path.name,
            kind=scenario.kind,
            port=port,
            server=server,
            evidence=evidence,
            informational=scenario.informational,
        )
        try:
            attempts = [attempt(cell, run) for run in range(scenario.runs)]
        except MutagateError as error:
            cell.status, cell.reason, cell.error_code = error.status, explain(error), error.code.value
            cell.optional = self._only_optional_ports_failed(cell, scenario)
            return cell
        failed = [attempt for attempt in attempts if attempt.reason]
        cell.runs = len(attempts)
        cell.passes = len(attempts) - len(failed)
        cell.should_passed = sum(attempt.should_passed for attempt in attempts)
        cell.should_total = sum(attempt.should_total for attempt in attempts)
        if cell.passes < (scenario.passes or scenario.runs):
            cell.status, cell.reason, cell.differences = "failed", failed[0].reason, failed[0].differences
            cell.differences_cut = failed[0].differences_cut
        return cell

    def _only_optional_ports_failed(self, cell: Cell, scenario: Scenario) -> bool:
        """A cell that could not run is excused only if the cause lies in an optional port."""
        roles = {cell.port: "corpus"}
        if cell.server:
            roles = {cell.port: "client", cell.server: "server"}
        lacking = [name for name, role in roles.items() if not self._drivers.has(name, [role, *scenario.requires])]
        return all(self._gate.ports[name].optional for name in lacking or roles)
