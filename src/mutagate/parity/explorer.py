"""`run --explore`: a cell for each port and corpus, which compares it with the reference on generated inputs."""

import json

from msgspec import structs

from mutagate.inputs.generation import generated_inputs
from mutagate.parity import json_checks
from mutagate.parity.cases.appending import add_case
from mutagate.parity.cases.corpus import Corpus
from mutagate.parity.decider import Crash
from mutagate.parity.driver import Driver
from mutagate.parity.exploration import Disagreement, Search
from mutagate.parity.literals import literals_of_port
from mutagate.parity.scenarios import MOST_DIFFERENCES
from mutagate.project.run_context import Exploration
from mutagate.project.workspace import Workspace
from mutagate.record.schema import Cell
from mutagate.system.errors import MutagateError
from mutagate.system.text import pluralize

_MOST_FIELDS_FOR_AN_INPUT = 3


def explore(
    workspace: Workspace, corpus: Corpus, reference: Driver, others: list[Driver], options: Exploration
) -> list[Cell]:
    literals = [literals_of_port(workspace, driver.config.path) for driver in (reference, *others)]
    with Search(reference, others, corpus) as search:
        disagreements = search.run(generated_inputs(corpus.examples, literals, options.seed), options.seconds)
    added = _add_to_corpus(corpus, disagreements, reference.name) if options.add_to_corpus else []
    cells = []
    for driver in others:
        cell = Cell(
            scenario=f"{corpus.file.name}, explored",
            file=workspace.relative(corpus.file.path),
            kind="generated",
            port=driver.name,
            informational=corpus.scenario.informational,
            runs=1,
            evidence=f"{pluralize(search.tried, 'input')}, seed {options.seed}",
        )
        if own := [found for found in disagreements if driver.name in found.others]:
            _describe(cell, own, reference.name, corpus.scenario.volatile)
            cell.reason = "\n".join([cell.reason, *added])
        elif search.tried:
            cell.passes = 1
        else:
            cell.status, cell.reason = "not_run", f"{reference.name} could decide none of the generated inputs"
        cells.append(cell)
    return cells


def _describe(cell: Cell, disagreements: list[Disagreement], reference: str, volatile: list[str]) -> None:
    cell.status = "failed"
    cell.reason = f"it differs from {reference} for {pluralize(len(disagreements), 'input')}"
    for position, found in enumerate(disagreements):
        value, actual = json.dumps(found.input), found.others[cell.port]
        if isinstance(actual, Crash):
            cell.reason += f"\nfor {value}, {actual.message}"
            continue
        differences = list(json_checks.differences(found.expected, actual, reference, volatile))
        shown = differences[:_MOST_FIELDS_FOR_AN_INPUT] if position < MOST_DIFFERENCES else []
        cell.differences += [structs.replace(difference, input=value) for difference in shown]
        cell.differences_cut += len(differences) - len(shown)


def _add_to_corpus(corpus: Corpus, disagreements: list[Disagreement], reference: str) -> list[str]:
    places, refusals = [], []
    for found in disagreements:
        try:
            places.append(add_case(corpus, found.input, found.expected))
        except MutagateError as error:
            refusals.append(f"For {json.dumps(found.input)}, {error}")
    if not places:
        return refusals
    return [f"Now in the corpus, with the decision of {reference}: {', '.join(places)}.", *refusals]
