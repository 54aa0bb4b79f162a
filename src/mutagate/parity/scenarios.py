"""Playing one scenario in one cell of the matrix."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from mutagate.parity import json_checks
from mutagate.parity.config import Case, Scenario, ScenarioFile, cases_path
from mutagate.parity.driver import Driver, DriverError
from mutagate.record.schema import Difference
from mutagate.system import files
from mutagate.system.errors import Code, MutagateError

MOST_DIFFERENCES = 20


class Attempt(NamedTuple):
    """One run of one cell."""

    differences: list[Difference]
    reason: str = ""
    should_passed: int = 0
    should_total: int = 0
    differences_cut: int = 0


class Transcript(NamedTuple):
    """What a client observed in a live scenario, and how that met the expectations."""

    observations: list[Any]
    attempt: Attempt


def replay_corpus(driver: Driver, scenario: Scenario, cases: list[Case]) -> Attempt:
    wrong_cases = 0
    differences: list[Difference] = []
    for case, decision in zip(cases, driver.decide([case.input for case in cases]), strict=True):
        source = f"the case on line {case.line}"
        if own := list(json_checks.differences(case.decision, decision, source, scenario.volatile)):
            wrong_cases += 1
            differences += own
    if not wrong_cases:
        return Attempt([])
    reason = f"{wrong_cases} of {len(cases)} decisions differ from the recorded ones"
    return Attempt(differences[:MOST_DIFFERENCES], reason, differences_cut=len(differences[MOST_DIFFERENCES:]))


def record_corpus(root: Path, file: ScenarioFile, reference: Driver, cases: list[Case]) -> list[Case]:
    """Rewrites the decisions from the reference, if it agrees with a second run of itself."""
    recorded = []
    for case, decision in zip(cases, reference.decide([case.input for case in cases]), strict=True):
        recorded.append(case._replace(decision=decision, recorded=True))
    _check_steady(reference.name, replay_corpus(reference, file.scenario, recorded).differences)
    path = cases_path(root, file)
    lines = files.read_bytes(path, files.MAX_REPORT_BYTES).splitlines()
    for case in recorded:
        fields = json.loads(lines[case.line - 1]) | {"decision": case.decision}
        lines[case.line - 1] = json.dumps(fields, separators=(",", ":")).encode()
    files.write_atomically(path, b"\n".join(lines) + b"\n")
    return recorded


def play_live(client: Driver, server: Driver, scenario: Scenario) -> Transcript:
    observations: list[Any] = []
    named: dict[str, Any] = {}
    broken: list[Difference] = []
    should_failed = should_total = 0
    with server.started() as serving, client.started() as calling:
        address = serving.ask({"op": "serve", "config": scenario.server})
        port = address.get("port") if isinstance(address, dict) else None
        if type(port) is not int:
            raise DriverError(f'the {server.name} driver must answer `serve` with {{"port": N}}.')
        for label, step in zip(_labels(scenario), scenario.steps, strict=True):
            try:
                request, must, should = json_checks.resolved([step.request, step.must, step.should], named)
            except KeyError as missing:
                broken.append(Difference(missing.args[0], "a value", "absent", label))
                break
            observations.append(calling.ask({"op": "call", "port": port, "request": request}))
            named[step.name or ""] = observations[-1]
            broken += json_checks.unmet(must, observations[-1], f"`must` of {label}")
            should_failed += len(list(json_checks.unmet(should, observations[-1], label)))
            should_total += len(should)
    return Transcript(
        observations,
        Attempt(broken, "an expectation fails" if broken else "", should_total - should_failed, should_total),
    )


def against_reference(transcript: Transcript, reference: Transcript, scenario: Scenario) -> Attempt:
    attempt = transcript.attempt
    departures = list(_departures(transcript, reference, scenario))
    if not departures:
        return attempt
    reason = attempt.reason or "it differs from the reference"
    return attempt._replace(
        differences=attempt.differences + departures[:MOST_DIFFERENCES],
        reason=reason,
        differences_cut=len(departures[MOST_DIFFERENCES:]),
    )


def steady_transcript(reference: str, play: Callable[[], Transcript], scenario: Scenario) -> Transcript:
    """What the reference does twice alike. Where a scenario may fail some of its runs, so may its reference."""
    runs = sorted((play() for _ in range(scenario.runs + 1)), key=lambda run: bool(run.attempt.reason))
    _check_steady(reference, list(_departures(runs[1], runs[0], scenario)))
    return runs[0]


def _departures(transcript: Transcript, reference: Transcript, scenario: Scenario) -> Iterator[Difference]:
    steps = zip(_labels(scenario), scenario.steps, reference.observations, transcript.observations, strict=False)
    for label, step, expected, actual in steps:
        yield from json_checks.differences(
            expected, actual, f"the reference at {label}", [*scenario.volatile, *step.volatile]
        )


def _check_steady(reference: str, varying: list[Difference]) -> None:
    if varying:
        fields = ", ".join(dict.fromkeys(f"`{difference.path}`" for difference in varying))
        raise MutagateError(
            Code.NO_REFERENCE,
            f"the reference, {reference}, disagrees with a second run of itself in {fields}. "
            "List them under `volatile`.",
        )


def _labels(scenario: Scenario) -> list[str]:
    return [f"step `{step.name}`" if step.name else f"step {number}" for number, step in enumerate(scenario.steps, 1)]
