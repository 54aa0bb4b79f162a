"""The data that adapters hand over."""

import msgspec
import pytest

from mutagate.core import elements_schema
from mutagate.core import mutant as mutant_module
from mutagate.core.identity import Anchor, IdentifiedMutant
from mutagate.core.judge import EntryResult
from mutagate.core.matching import Match, Miss
from mutagate.core.mutant import (
    CHECKABLE,
    UNDETECTED_VERDICTS,
    FormerEdit,
    LeftOut,
    Mutant,
    ToolResult,
    join_results,
    replace_span,
    severity,
)
from mutagate.core.observation import WHOLE_FILE, Observed
from mutagate.core.run_checks import RunProblem, RunProblemKind
from mutagate.core.witness import Refutation, Witness

MUTANT = Mutant("a", 1, 2, "M", "x", "killed")


def test_results_are_joined_field_by_field():
    first = ToolResult([MUTANT], [LeftOut("a", None, "why")], ["one"], "1.0", ["skipped"], ["filtered"])
    second = ToolResult([MUTANT], [LeftOut("b", None, "why")], ["two"], "2.0", ["b"], ["c"])
    assert join_results([ToolResult(), first, second]) == ToolResult(
        [MUTANT] * 2, first.left_out + second.left_out, ["one", "two"], "1.0", ["skipped", "b"], ["filtered", "c"]
    )


def test_every_status_has_its_rank():
    statuses = ["pending", "survived", "no_coverage", "unmutated", "crashed", "timeout", "killed", "invalid", "ignored"]
    assert [severity(msgspec.structs.replace(MUTANT, status=status)) for status in statuses] == list(range(9))
    assert set(statuses) - CHECKABLE == {"pending", "unmutated", "invalid", "ignored"}


def test_a_mutant_is_stored_without_its_defaults():
    assert list(msgspec.to_builtins(MUTANT)) == ["file", "start", "end", "mutator", "replacement", "status"]
    assert list(msgspec.to_builtins(LeftOut("a", None, "why"))) == ["file", "scope", "reason"]
    assert msgspec.structs.astuple(MUTANT)[6:] == ("", (), (), "", None, None, None, None, None, (), False, "", "")
    assert (MUTANT.edit_key, LeftOut("a", None, "why").lines) == (("a", 1, 2, "M", "x", None), None)


def test_a_report_needs_only_what_the_schema_requires():
    place = {"line": 1, "column": 1}
    mutant = {"mutatorName": "M", "location": {"start": place, "end": place}, "status": "Killed"}
    fields = {"files": {"a": {"source": "", "mutants": [mutant]}}}
    report = msgspec.convert(fields, elements_schema.Report)
    assert msgspec.structs.astuple(report)[1:] == ("1", None, None, None, None)
    assert msgspec.structs.astuple(report.files["a"].mutants[0])[3:] == (None,) * 5
    assert report.files["a"].language == ""
    report = msgspec.convert(fields | {"testFiles": {"t": {}}, "framework": {}, "config": {}}, elements_schema.Report)
    assert (report.framework.version, report.config.incremental) == (None, None)
    assert msgspec.structs.astuple(report.test_files["t"]) == ([], None)


def test_the_statuses_of_a_report():
    names = ["Killed", "Timeout", "Survived", "NoCoverage", "RuntimeError", "CompileError", "Ignored", "Pending"]
    ours = ["killed", "timeout", "survived", "no_coverage", "crashed", "invalid", "ignored", "pending"]
    assert [elements_schema.STATUSES[name] for name in names] == ours


@pytest.mark.parametrize(
    "struct",
    [
        Mutant,
        IdentifiedMutant,
        Match,
        EntryResult,
        elements_schema.Position,
        elements_schema.Location,
        elements_schema.ReportedMutant,
    ],
)
def test_what_a_large_report_has_many_of_costs_the_garbage_collector_nothing(struct):
    assert struct.__struct_config__.gc is False


@pytest.mark.parametrize("enum", [Miss, RunProblemKind])
def test_no_member_of_an_enum_lacks_a_value(enum):
    assert all(member.value for member in enum)


def test_a_former_edit_cannot_change():
    with pytest.raises(AttributeError):
        FormerEdit(1, 2, "M", "x").start = 0


def test_what_is_not_known_is_none():
    assert (ToolResult().tool_version, RunProblem(RunProblemKind.PENDING, 1, 1).file, Match(None).place) == (None,) * 3
    assert msgspec.to_builtins(Anchor(at=1, above=None, below=None, body="b")) == {"at": 1, "body": "b"}


def test_the_verdicts_of_undetected_mutants():
    assert sorted(UNDETECTED_VERDICTS) == ["debt", "excused", "inherited", "unexcused"]


def test_joined_results_keep_the_filtered_files_of_each():
    joined = join_results(ToolResult(filtered_files=[name], analysed_files=[name * 2]) for name in ("a", "b"))
    assert (joined.filtered_files, joined.analysed_files) == (["a", "b"], ["aa", "bb"])


def test_a_span_is_replaced_by_the_mutants_text_or_by_another():
    mutant = Mutant("a", 1, 3, "Operator", "X", "pending")
    assert (replace_span("abcd", mutant), replace_span("abcd", mutant, "")) == ("aXd", "ad")


def test_a_test_id_is_a_value_that_is_stored_as_a_list():
    one, other = mutant_module.TestId("file", "a"), mutant_module.TestId("file", "b", "[1]")
    assert (sorted({other, one, one}), msgspec.to_builtins(one)) == ([one, other], ["file", "a", ""])
    config = mutant_module.TestId.__struct_config__
    assert (config.cache_hash, config.gc, mutant_module.TestId.__test__) == (True, False, False)


def test_an_engine_need_not_have_observed_anything():
    assert (msgspec.structs.astuple(Observed()), WHOLE_FILE) == (([], [], {}, None), -1)


def test_what_was_stored_without_a_flag_reads_as_false():
    assert LeftOut("a", None, "why").needs_no_mutant is False
    assert Refutation(None, Witness("input", "unmutated", "mutated")).by_call is False
