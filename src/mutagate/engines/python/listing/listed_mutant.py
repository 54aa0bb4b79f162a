"""A mutant before it is tested, with what the runner needs to know of its place."""

from msgspec import Struct

from mutagate.core.mutant import Mutant


class EnclosingFunction(Struct):
    """The outermost function whose body holds a mutant."""

    name: str
    first_line: int  # that of its first decorator
    last_line: int
    class_headers: list[str]  # a line `class Name:` for each class around it, with its indentation


class ListedMutant(Struct):
    """The status of `mutant` is `pending`."""

    mutant: Mutant
    statement_lines: tuple[int, int]  # a test reaches the mutant if it runs any line from the first to the last
    function: EnclosingFunction | None
