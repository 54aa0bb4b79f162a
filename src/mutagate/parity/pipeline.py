"""Running the parity gate: every scenario in every cell, with a reason for each cell that could not run."""

import functools
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from mutagate.core.mutant import Progress
from mutagate.mutation.messages import pluralize
from mutagate.parity import scenarios
from mutagate.parity.config import ParityGate, ScenarioFile, load_cases, load_scenarios
from mutagate.parity.driver import Driver
from mutagate.parity.scenarios import Attempt, Transcript
from mutagate.project.workspace import Workspace
from mutagate.record.schema import Cell, GateRecord
from mutagate.system import files
from mutagate.system.errors import MutagateError, NotRun, Unsupported
from mutagate.system.process.runner import Outcome, Runner

T = TypeVar("T")
_EVIDENCE = {"scenario": "this scenario alone", "group": "a group of tests", "suite": "a whole suite"}


class ParityOptions(NamedTuple):
    ports: Sequence[str] = ()
    record: bool = False
    strict: bool = False


class ParityRun:
    def __init__(
        self, workspace: Workspace, gate: ParityGate, options: ParityOptions, runner: Runner, progress: Progress
    ) -> None:
        if unknown := [name for name in options.ports if name not in gate.ports]:
            raise MutagateError(f"--ports: no port named `{unknown[0]}`. The ports are: {', '.join(gate.ports)}.")
        self._workspace = workspace
        self._gate = gate
        self._options = options
        self._runner = runner
        self._progress = progress
        self._ports = [name for name in gate.ports if name in options.ports or not options.ports]
        self._drivers: dict[str, Driver | MutagateError] = {}
        self._suite_runs: dict[tuple[object, ...], Outcome] = {}
        self._no_reference: list[str] = []

    def run(self, record: GateRecord) -> None:
        scenario_files = load_scenarios(self._workspace.root, self._gate)
        for done, loaded in enumerate(scenario_files):
            play = {"corpus": self._corpus, "live": self._live, "suite": self._suite}[loaded.scenario.kind]
            record.cells += play(loaded)
            self._progress("playing scenarios", done + 1, len(scenario_files))
        if len(self._ports) < len(self._gate.ports):
            record.notes.append(f"Only these ports were run: {', '.join(self._ports)}.")
        statuses = Counter[str](cell.status for cell in record.cells)
        record.counts = {
            "cells": len(record.cells),
            **{key: statuses[key] for key in ("passed", "failed", "error", "unsupported", "not_run")},
        }
        record.complete = True
        self._conclude(record)

    def _conclude(self, record: GateRecord) -> None:
        gating = [cell for cell in record.cells if not cell.informational]
        errors, failures = ([cell for cell in gating if cell.status == status] for status in ("error", "failed"))
        holes = [cell for cell in gating if cell.status in ("unsupported", "not_run") and not cell.optional]
        record.status = "error"
        if self._no_reference:
            record.reason = f"no verdict without the reference: {self._no_reference[0]}"
        elif errors:
            record.reason = (
                f"{pluralize(len(errors), 'cell')} ended in an error, first {errors[0].scenario} in {errors[0].label}"
            )
        elif not any(cell.runs for cell in record.cells):
            record.reason = "no cell could run. Mend what the cells report."
        elif failures or (holes and self._options.strict):
            record.status = "failed"
            record.reason = (
                f"{pluralize(len(failures), 'cell')} failed"
                if failures
                else f"{pluralize(len(holes), 'cell')} could not run (--strict)"
            )
        else:
            record.status = "passed"

    def _corpus(self, loaded: ScenarioFile) -> list[Cell]:
        scenario, root = loaded.scenario, self._workspace.root
        cases = load_cases(root, loaded)
        if self._options.record:
            cases = scenarios.record_corpus(
                root, loaded, self._driver(self._reference(loaded), "corpus", loaded), cases
            )
        if bare := next((case for case in cases if not case.recorded), None):
            raise MutagateError(f"{scenario.cases}:{bare.line}: no decision is recorded. Run the gate with --record.")
        self._vouched(loaded, lambda: self._driver(self._reference(loaded), "corpus", loaded))

        def attempt(name: str, _: int) -> Attempt:
            return scenarios.replay_corpus(self._driver(name, "corpus", loaded), scenario, cases)

        evidence = pluralize(len(cases), "case")
        return [self._cell(loaded, name, None, functools.partial(attempt, name), evidence) for name in self._ports]

    def _live(self, loaded: ScenarioFile) -> list[Cell]:
        scenario, name = loaded.scenario, self._reference(loaded)

        def play(client: str, server: str) -> Transcript:
            return scenarios.play_live(
                self._driver(client, "client", loaded), self._driver(server, "server", loaded), scenario
            )

        reference = self._vouched(loaded, lambda: scenarios.steady_transcript(name, lambda: play(name, name), scenario))

        def attempt(client: str, server: str, _: int) -> Attempt:
            if isinstance(reference, MutagateError):
                raise (
                    reference
                    if client == server == name
                    else NotRun(f"the reference gave nothing to compare with: {reference}")
                )
            return scenarios.against_reference(play(client, server), reference, scenario)

        pairs = [(client, server) for client in self._ports for server in self._ports]
        return [self._cell(loaded, *pair, functools.partial(attempt, *pair)) for pair in pairs]

    def _suite(self, loaded: ScenarioFile) -> list[Cell]:
        commands = loaded.scenario.commands

        def attempt(name: str, run: int) -> Attempt:
            if name not in commands:
                raise Unsupported(f"the scenario gives no command for {name}.")
            driver = self._driver(name, None, loaded)
            key = (name, run, *commands[name].command)
            if key not in self._suite_runs:
                self._suite_runs[key] = self._runner.run(
                    driver.argv(commands[name].command), driver.folder, env=driver.env
                )
            outcome = self._suite_runs[key]
            return Attempt(
                [],
                str(self._runner.failure(f"the command exited with {outcome.exit_code}", outcome))
                if outcome.exit_code
                else "",
            )

        return [
            self._cell(
                loaded,
                name,
                None,
                functools.partial(attempt, name),
                _EVIDENCE[commands[name].evidence] if name in commands else "",
            )
            for name in self._ports
        ]

    def _cell(
        self, loaded: ScenarioFile, port: str, server: str | None, attempt: Callable[[int], Attempt], evidence: str = ""
    ) -> Cell:
        scenario = loaded.scenario
        cell = Cell(
            scenario=loaded.name,
            file=self._relative(loaded.path),
            kind=scenario.kind,
            port=port,
            server=server,
            evidence=evidence,
        )
        cell.informational = scenario.informational
        try:
            attempts = [attempt(run) for run in range(scenario.runs)]
        except MutagateError as error:
            cell.status, cell.reason = error.status, str(error)
            # A hole is excused only if it is the optional port's own.
            sides = {port: "client" if server else "corpus", **({server: "server"} if server else {})}
            lacking = [name for name, role in sides.items() if not self._can(name, role, loaded)] or list(sides)
            cell.optional = all(self._gate.ports[name].optional for name in lacking)
            return cell
        failed = [attempt for attempt in attempts if attempt.reason]
        cell.runs, cell.passes = len(attempts), len(attempts) - len(failed)
        cell.should_passed = sum(attempt.should_passed for attempt in attempts)
        cell.should_total = sum(attempt.should_total for attempt in attempts)
        if cell.passes < (scenario.passes or scenario.runs):
            cell.status, cell.reason, cell.differences = "failed", failed[0].reason, failed[0].differences
        return cell

    def _vouched(self, loaded: ScenarioFile, ask_reference: Callable[[], T]) -> T | MutagateError:
        try:
            return ask_reference()
        except MutagateError as error:
            self._no_reference += [] if loaded.scenario.informational else [f"{loaded.name}: {error}"]
            return error

    def _can(self, name: str, role: str, loaded: ScenarioFile) -> bool:
        try:
            self._driver(name, role, loaded)
        except MutagateError:
            return False
        return True

    def _driver(self, name: str, role: str | None, loaded: ScenarioFile) -> Driver:
        if name not in self._drivers:
            self._drivers[name] = self._built(name)
        driver = self._drivers[name]
        if isinstance(driver, MutagateError):
            raise driver
        if missing := [need for need in (role, *loaded.scenario.requires) if need and need not in driver.capabilities]:
            raise Unsupported(f"the {name} driver lacks the capability `{missing[0]}`.")
        return driver

    def _built(self, name: str) -> Driver | MutagateError:
        driver = Driver(name, self._gate, self._workspace.root, self._runner)
        self._progress(f"building the {name} driver")
        try:
            try:
                with self._workspace.lock(f"port {files.within(self._workspace.root, driver.folder)}"):
                    driver.prepare()
            except MutagateError as error:
                raise NotRun(f"the {name} driver is not built: {error}") from None
            driver.greet()
        except MutagateError as error:
            return error
        return driver

    def _reference(self, loaded: ScenarioFile) -> str:
        return loaded.scenario.reference or self._gate.reference

    def _relative(self, path: Path) -> str:
        return files.within(self._workspace.root, path) or path.name
