"""The proof that a mutant is not equivalent."""

from msgspec import Struct

from mutagate.core.entry import Entry


class Witness(Struct):
    """An input for which a mutant behaves differently from the unmutated code."""

    input: str
    unmutated: str
    mutated: str


class Refutation(Struct):
    """A witness with its mutant. That is described as an entry would, and so is followed through edits as one is."""

    mutant: Entry
    witness: Witness
    by_call: bool = False  # found by calling the code, and not through a driver or a command
