"""`run --explore`: a cell for each port and corpus, which compares it with the reference on generated inputs."""

import json
from collections.abc import Iterable

from mutagate.parity import json_checks
from mutagate.parity.config import ParityGate, ScenarioFile, load_cases
from mutagate.parity.driver import Driver
from mutagate.parity.exploration import Comparison, Disagreement, add_to_corpus
from mutagate.parity.generation import Corpus, InputGenerator
from mutagate.parity.literals import literals_of_port
from mutagate.parity.scenarios import MOST_DIFFERENCES
from mutagate.project.run_context import Exploration
from mutagate.project.workspace import Workspace
from mutagate.record.schema import Cell
from mutagate.system.text import pluralize


class Explorer:
    """Explores one corpus."""

    def __init__(self, workspace: Workspace, gate: ParityGate, file: ScenarioFile, options: Exploration) -> None:
        self._workspace = workspace
        self._file = file
        self._options = options
        self._corpus = Corpus([case.input for case in load_cases(workspace.root, file)])
        self._literals = {name: literals_of_port(workspace, port.path) for name, port in gate.ports.items()}

    def explore(self, cell: Cell, reference: Driver, driver: Driver, seconds: float) -> None:
        """Fills in the cell."""
        literals = [self._literals[reference.name], self._literals[driver.name]]
        inputs: Iterable[object] = InputGenerator(self._corpus, literals, self._options.seed)
        with Comparison(reference, driver, self._corpus, self._file.scenario.volatile) as comparison:
            found, tried = comparison.search(inputs, seconds)

        cell.runs = 1
        cell.evidence = f"{pluralize(tried, 'input')}, seed {self._options.seed}"
        if found:
            self._describe(cell, found, reference.name)
        elif tried:
            cell.passes = 1
        else:
            cell.status, cell.reason = "not_run", f"{reference.name} could decide none of the generated inputs"

    def _describe(self, cell: Cell, found: Disagreement, reference: str) -> None:
        cell.status = "failed"
        cell.reason = f"it differs from {reference} for {json.dumps(found.input)}"
        if found.crash:
            cell.reason += f"\n{found.crash}"
        else:
            differences = list(
                json_checks.differences(found.expected, found.actual, reference, self._file.scenario.volatile)
            )
            cell.differences = differences[:MOST_DIFFERENCES]
            cell.differences_cut = len(differences) - len(cell.differences)
        if self._options.add_to_corpus:
            add_to_corpus(self._workspace.root, self._file, found)
            cell.reason += f"\nThe input is now in the corpus, with the decision of {reference}."
        else:
            cell.reason += "\n--add-to-corpus keeps the input."
