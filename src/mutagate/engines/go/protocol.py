"""The JSON that the engine's Go half reads and writes. engine/main.go has the same types."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

Edition1Operator = Literal[
    "ConditionalBoundary",
    "ConditionalNegation",
    "Arithmetic",
    "UnarySign",
    "IncrementDecrement",
    "Logical",
    "Bitwise",
    "Assignment",
    "BitwiseAssignment",
    "SelfAssignment",
    "LoopControl",
    "ConditionTrue",
    "ConditionFalse",
    "NegationRemoval",
    "BooleanLiteral",
    "IntegerLiteral",
    "CallRemoval",
    "ErrorToNil",
    "BranchRemoval",
]

Edition2Operator = Literal[
    "BodyRemoval",
    "BodyPanic",
    "ReturnValue",
    "AssignmentRemoval",
    "SendRemoval",
    "ReceiveRemoval",
    "GoRemoval",
    "OperandRemoval",
    "LoopSkip",
    "StringLiteral",
    "FloatLiteral",
    "ErrorWrap",
    "FieldRemoval",
    "OppositeCall",
]
Operator = Literal[Edition1Operator, Edition2Operator]


class Request(Struct, rename="pascal", kw_only=True):
    """A package to find the mutants of."""

    dir: str
    import_path: str
    files: list[str]  # every file that is compiled, relative to `dir`
    test_files: list[str]
    seen_outside: bool  # other packages are linked into the test binaries, and may use its constants
    mutate: list[str]
    exports: dict[str, str]  # the export data of each import
    go_version: str
    go_arch: str
    operators: Sequence[Operator]
    keep_names: bool  # a mutant is valid even if it leaves a name unused
    isolate: bool
    first_site: int
    out: str  # the folder for the instrumented files


class PlannedMutant(Struct, rename="pascal"):
    """A mutant, and how it is to be tested. Offsets are in bytes."""

    file: str
    start: int
    end: int
    operator: str
    replacement: str
    plan: Literal["switched", "separate", "invalid"]
    detail: str
    noise: str  # the built-in rule that its types put it under
    site: int  # the switch that turns it on
    choice: int
    edge: int  # for a boundary mutant, a site that is reached when the two sides are equal


class Listing(Struct, rename="pascal"):
    """The answer to a request. Go writes an empty list as null."""

    mutants: list[PlannedMutant] | None  # not checked for validity yet, and with no switches
    generated: list[str] | None
    problem: str  # why the package could not be parsed or type-checked


class Plans(Struct, rename="pascal"):
    """The answer to a list of wanted mutants, given by their indexes in the listing."""

    mutants: list[PlannedMutant]
    overlay: dict[str, str]  # the instrumented file for each real one
