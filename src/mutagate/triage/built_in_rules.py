"""The rules that come with mutagate. docs/noise.md describes each."""

from collections.abc import Callable
from typing import NamedTuple

from mutagate.core.rules import RuleKind, RuleName
from mutagate.triage import noise, proofs
from mutagate.triage.syntax import Site


class BuiltInRule(NamedTuple):
    """For a proof, `reason` is its argument."""

    name: RuleName
    kind: RuleKind
    reason: str
    fits: Callable[[Site], bool]


BUILT_IN_RULES = (
    BuiltInRule(
        "cast-type",
        "proof",
        "`typing.cast` returns its second argument and never looks at the first.",
        proofs.changes_the_type_of_a_cast,
    ),
    BuiltInRule("codec-case", "proof", "Python looks a codec up by its name in lower case.", proofs.respells_a_codec),
    BuiltInRule(
        "false-to-none",
        "proof",
        "The variable is only ever tested for truth, and None is as false as False.",
        proofs.makes_a_flag_none,
    ),
    BuiltInRule(
        "negative-count",
        "proof",
        "Go's `Replace` and `SplitN` take every negative count to mean no limit.",
        proofs.keeps_a_count_negative,
    ),
    BuiltInRule("generated", "noise", "A program wrote this code.", noise.is_generated),
    BuiltInRule("logging", "noise", "Logs are for people to read.", noise.changes_only_logging),
    BuiltInRule("error-message", "noise", "Only the wording of an error changes.", noise.rewords_an_error),
    BuiltInRule("warning-message", "noise", "Only the wording of a warning changes.", noise.rewords_a_warning),
    BuiltInRule("help-text", "noise", "Only the help for a command or a field changes.", noise.rewords_help),
    BuiltInRule("stacklevel", "noise", "Only the line that a warning names changes.", noise.changes_a_stack_level),
    BuiltInRule("metadata", "noise", "It states a fact about the package.", noise.changes_package_metadata),
    BuiltInRule(
        "debug-text",
        "noise",
        "Only how an object is shown for debugging changes.",
        noise.changes_a_debug_representation,
    ),
    BuiltInRule("capacity", "noise", "Only how much memory is reserved changes.", noise.changes_a_capacity),
    BuiltInRule("type-alias", "noise", "Only type checkers read it.", noise.changes_a_type_alias),
)
