"""The cases of a corpus scenario: which files hold them, and which fields are their input and their result."""

import contextlib
import json
import os
import random
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from wcmatch import glob

from mutagate.inputs.examples import Examples
from mutagate.parity import json_checks
from mutagate.parity.cases.formats import Place, column_name, data_error, format_of, records_in
from mutagate.parity.config import Scenario, ScenarioFile, as_list
from mutagate.project.globs import GLOB_FLAGS
from mutagate.record.schema import Difference
from mutagate.system import files
from mutagate.system.errors import Code, MutagateError

_MOST_EXAMPLES = 2000


class Case(NamedTuple):
    """An input and its expected result. Both are kept as JSON, which takes a tenth of the memory."""

    file: str  # from the repository root
    line: int
    input_json: str
    expected_json: str | None
    decided_by: str | None = None  # the reference, if the expected result is its decision and not the file's

    @property
    def input(self) -> Any:
        return json.loads(self.input_json)

    @property
    def location(self) -> str:
        return f"{self.file}:{self.line}"


class Corpus:
    """The cases of one scenario, in the files that the repository has now."""

    def __init__(self, root: Path, file: ScenarioFile) -> None:
        self.root = root
        self.file = file
        self.scenario = file.scenario
        self.patterns = [self._from_the_root(pattern) for pattern in as_list(file.scenario.cases)]

    def data_files(self) -> list[str]:
        found: list[str] = []
        for pattern in self.patterns:
            matches = sorted(glob.glob([pattern, glob.escape(pattern)], flags=GLOB_FLAGS, root_dir=self.root))
            matches = [match for match in matches if (self.root / match).is_file()]
            if not matches:
                message = f"{self.file.path}: `cases` matches no file: {pattern}. Give it relative to this file."
                raise MutagateError(Code.FILE_NOT_FOUND, message)
            for match in matches:
                if files.within(self.root, self.root / match) is None:
                    raise self._outside_error()
            found += matches
        return list(dict.fromkeys(found))

    def names(self, file: str) -> bool:
        """Whether a file of this name would be a part of the corpus."""
        return file in self.patterns or glob.globmatch(file, self.patterns, flags=GLOB_FLAGS)

    @cached_property
    def cases(self) -> list[Case]:
        cases: list[Case] = []
        for file in self.data_files():
            count_before = len(cases)
            cases += self.cases_in(self.text_of(file), file)
            if len(cases) == count_before:
                raise data_error(self.root / file, 1, "the file holds no case. Add one, or leave it out of `cases`.")
        for name in self.scenario.input if isinstance(self.scenario.input, list) else ():
            if not any(name in case.input for case in cases):
                problem = f"no case has the field `{name}`. Add it, or correct `input` in the scenario."
                raise data_error(self.root / cases[0].file, cases[0].line, problem)
        return cases

    @cached_property
    def examples(self) -> Examples:
        sample = (
            self.cases if len(self.cases) <= _MOST_EXAMPLES else random.Random(0).sample(self.cases, _MOST_EXAMPLES)
        )
        return Examples([case.input for case in sample])

    def text_of(self, file: str) -> str:
        return files.read_document(self.root / file, files.MAX_REPORT_BYTES)

    def cases_in(self, text: str, file: str) -> Iterator[Case]:
        reader = _CaseReader(self.scenario, self.root / file)
        for record in records_in(text, reader.path):
            for line, fields in reader.innermost_records(record, {}, self.scenario.nested_lists):
                yield Case(file, line, *reader.input_and_expected(fields, line))

    def compared_part(self, decision: Any) -> Any:
        """Where `expected` lists fields, the scenario is about those alone."""
        if isinstance(self.scenario.expected, list) and isinstance(decision, dict):
            return {name: decision[name] for name in self.scenario.expected if name in decision}
        return decision

    def differences(self, case: Case, decision: Any) -> list[Difference]:
        """From the result that the case expects."""
        assert case.expected_json is not None
        expected = json.loads(case.expected_json)
        if isinstance(self.scenario.expected, list) and isinstance(decision, dict):
            decision = {name: decision[name] for name in expected if name in decision}
        source = f"the case at {case.location}"
        if case.decided_by:
            source = f"{case.decided_by} for {source}"
        elif case.file.lower().endswith(".csv"):
            expected = _typed_like(decision, expected)
        return list(json_checks.differences(expected, decision, source, self.scenario.volatile))

    def _from_the_root(self, pattern: str) -> str:
        pattern = pattern.replace("\\", "/")
        folder = self.root if pattern.startswith("{root}/") else self.file.path.parent
        relative = Path(os.path.relpath(folder / pattern.removeprefix("{root}/"), self.root))
        if ".." in relative.parts:
            raise self._outside_error()
        return relative.as_posix()

    def _outside_error(self) -> MutagateError:
        message = f"{self.file.path}: `cases` leads outside the repository. Give it relative to this file."
        return MutagateError(Code.OUTSIDE_REPOSITORY, message)


class _CaseReader:
    """Picks the fields that a scenario names from the records of one file."""

    def __init__(self, scenario: Scenario, path: Path) -> None:
        self._scenario = scenario
        self.path = path
        self._is_csv = format_of(path) == "csv"

    def innermost_records(
        self, record: Place, inherited: dict[str, Place], nested_lists: list[str]
    ) -> Iterator[tuple[int, dict[str, Place]]]:
        """The line of each, and its fields together with those of the records around it."""
        own = record.fields()
        if own is None:
            wanted = nested_lists[0] if nested_lists else as_list(self._scenario.input_fields)[0]
            raise data_error(self.path, record.line, f"expected a mapping with the field `{wanted}`. Correct the case.")
        if not nested_lists:
            yield record.line, inherited | own
            return
        name, *deeper = nested_lists
        inner = self._field(own, name, record.line, "each")
        items = inner.items()
        if items is None:
            raise data_error(self.path, inner.line, f"the field `{name}` is not a list. Correct it, or `each`.")
        around = inherited | {key: place for key, place in own.items() if key != name}
        for item in items:
            yield from self.innermost_records(item, around, deeper)

    def input_and_expected(self, fields: dict[str, Place], line: int) -> tuple[str, str | None]:
        scenario = self._scenario
        value = json.dumps(self._picked(fields, scenario.input_fields, line, "input"), separators=(",", ":"))
        if scenario.expected is None and (scenario.input or "decision" not in fields):
            return value, None
        expected = self._picked(fields, scenario.expected or "decision", line, "expected")
        return value, json.dumps(expected, separators=(",", ":"))

    def _picked(self, fields: dict[str, Place], names: str | list[str], line: int, key: str) -> Any:
        """Of a list of fields a case may lack some, such as the result of one that expects an error."""
        if isinstance(names, str):
            return self._field(fields, names, line, key).value()
        present = [name for name in names if self._key(name) in fields] or names
        return {name: self._field(fields, name, line, key).value() for name in present}

    def _field(self, fields: dict[str, Place], name: str, line: int, key: str) -> Place:
        if self._key(name) in fields:
            return fields[self._key(name)]
        found = ", ".join(f"`{field}`" for field in list(fields)[:10]) or "no field"
        remedy = f"Add it, or correct `{key}` in the scenario."
        if self._is_csv:
            remedy += " The first row names the columns, with commas between them."
        raise data_error(self.path, line, f"the field `{name}` is missing; this case has {found}. {remedy}")

    def _key(self, name: str) -> str:
        return column_name(name) if self._is_csv else name


def _typed_like(decision: Any, expected: Any) -> Any:
    """CSV has only text, so a cell is read as JSON where the port's decision is something else."""
    if isinstance(expected, dict):
        own = decision if isinstance(decision, dict) else {}
        return {name: _typed_like(own.get(name), cell) for name, cell in expected.items() if cell or name in own}
    if not isinstance(decision, str):
        for spelling in (expected or "null", expected.lower()):
            with contextlib.suppress(ValueError, RecursionError):
                return json.loads(spelling)
    return expected
