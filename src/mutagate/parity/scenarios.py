"""Playing one scenario in one cell of the matrix."""

import contextlib
import itertools
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from mutagate.parity import json_checks
from mutagate.parity.cases.corpus import Case, Corpus
from mutagate.parity.cases.formats import format_of
from mutagate.parity.config import Scenario
from mutagate.parity.driver import Driver, DriverError
from mutagate.parity.known import ports_known_to_differ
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


def replay_corpus(driver: Driver, corpus: Corpus) -> Attempt:
    """Every case has to have an expected result by now."""
    wrong_cases = count = 0
    differences: list[Difference] = []
    cases = [case for case in corpus.cases if not _is_known_to_differ(driver, corpus, case)]
    for case, decision in zip(cases, driver.decide(case.input for case in cases), strict=True):
        if own := corpus.differences(case, decision):
            wrong_cases += 1
            count += len(own)
            differences += own[: MOST_DIFFERENCES - len(differences)]
    if not wrong_cases:
        return Attempt([])
    reason = f"{wrong_cases} of {len(cases)} decisions differ from the expected ones"
    return Attempt(differences, reason, differences_cut=count - len(differences))


def _is_known_to_differ(driver: Driver, corpus: Corpus, case: Case) -> bool:
    return bool(corpus.scenario.known and ports_known_to_differ(corpus.scenario, case.input, [driver.name]))


def expect_of_the_reference(corpus: Corpus, reference: Driver, *, replace_all: bool) -> None:
    """Gives its decision to each case that expects nothing, if it agrees with a second run of itself."""
    positions = [index for index, case in enumerate(corpus.cases) if replace_all or case.expected_json is None]
    if not positions:
        return
    first_run, second_run = (reference.decide(corpus.cases[index].input for index in positions) for _ in range(2))
    with contextlib.closing(first_run), contextlib.closing(second_run):
        for index, decision, again in zip(positions, first_run, second_run, strict=True):
            _check_steady(reference.name, list(json_checks.differences(decision, again, "", corpus.scenario.volatile)))
            expected = json.dumps(decision, separators=(",", ":"))
            corpus.cases[index] = corpus.cases[index]._replace(expected_json=expected, decided_by=reference.name)


def can_be_recorded(corpus: Corpus) -> bool:
    """Only a corpus in our own format is. Other data belongs to the ports' tests."""
    scenario = corpus.scenario
    names_fields = scenario.input or scenario.expected or scenario.each
    return not names_fields and all(format_of(Path(file)) == "jsonl" for file in corpus.data_files())


def record_decisions(corpus: Corpus) -> None:
    for file, cases in itertools.groupby(corpus.cases, key=lambda case: case.file):
        lines = files.read_bytes(corpus.root / file, files.MAX_REPORT_BYTES).splitlines()
        for case in cases:
            fields = json.loads(lines[case.line - 1]) | {"decision": json.loads(case.expected_json or "null")}
            lines[case.line - 1] = json.dumps(fields, separators=(",", ":")).encode()
        files.write_atomically(corpus.root / file, b"\n".join(lines) + b"\n")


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
