"""What the `statusReason` texts in a Stryker.NET report mean."""

import re
from pathlib import Path

from mutagate.core.elements_schema import ReportedFile, ReportedMutant
from mutagate.system.errors import Code, MutagateError

_FILTERED = "Removed by mutate filter"
_UNCHANGED = ("Removed by since filter", "Mutant not changed compared to target commit")
_REUSED = "Result based on previous run"
_HARMLESS_FILTER = re.compile("Removed by (block already covered|mutate|since) filter")
_CONFIG_FILTER = re.compile("Removed by (method|mutation type|linq expression) filter")
_NEVER_TESTED = "Only covered by already failing tests"


def mutants_in_scope(mutants: list[ReportedMutant], source: str, report: Path) -> list[ReportedMutant]:
    """Stryker.NET also lists the mutants that it was told to skip."""
    if any((mutant.status_reason or "").startswith(_REUSED) for mutant in mutants):
        message = f"{report}: it holds verdicts of an earlier run, which may no longer be true. Turn `baseline` off."
        raise MutagateError(Code.STALE_REPORT, message)
    reasons = {mutant.status_reason or "" for mutant in mutants if mutant.status == "Ignored"}
    # A suppression comment's reason is free text, and can imitate a filter's.
    filter_reasons = {reason for reason in reasons if reason not in source}
    if filter_reasons.intersection(_UNCHANGED):
        raise MutagateError(
            Code.INCOMPLETE_RUN,
            f"{report}: the `since` filter left mutants untested, so this is not a full run. "
            "Turn `since` and `baseline` off.",
        )
    if _FILTERED not in filter_reasons:
        return mutants
    return [mutant for mutant in mutants if (mutant.status, mutant.status_reason) != ("Ignored", _FILTERED)]


def was_never_tested(mutant: ReportedMutant) -> bool:
    return mutant.status == "Survived" and (mutant.status_reason or "").startswith(_NEVER_TESTED)


def bypasses_review(reason: str) -> bool:
    """Any reason but these filters comes from a comment, an attribute or the config."""
    return not _HARMLESS_FILTER.fullmatch(reason)


def is_ignored_by_config(reason: str) -> bool:
    return bool(_CONFIG_FILTER.fullmatch(reason))


def is_stub(file: ReportedFile) -> bool:
    """A file that `mutate` leaves out may be listed without its text."""
    return file.language == "none" and not file.mutants


def is_from_a_package(path: str) -> bool:
    """The files of a source-only NuGet package are compiled into the project, and mutated with it."""
    return bool(re.search(r"/\.nuget/packages/|/\d[^/]*/contentFiles/", path.replace("\\", "/")))
