"""The content of a file with a mutant in it."""

import warnings
from collections.abc import Callable

from mutagate.core.mutant import Mutant
from mutagate.engines.by_edit.encoding import with_edit
from mutagate.project.port import Port
from mutagate.source.outline import outline
from mutagate.system.errors import Code, MutagateError

Apply = Callable[[str, Mutant], str]

BROKEN = b"this is not ) code"
"""A command that does not notice this in a file does not run the copy, as with an editable install."""


class DoesNotParse(MutagateError):
    """The edit gives text that is not valid code, so a failure of the tests would prove nothing."""

    def __init__(self) -> None:
        super().__init__(Code.CANNOT_CHALLENGE, "the mutant does not compile")


def edited_content(port: Port, mutant: Mutant, apply: Apply) -> bytes:
    text = port.checkout[mutant.file].text
    mutated = apply(text, mutant)
    if _parses(mutant.file, text) and not _parses(mutant.file, mutated):
        raise DoesNotParse
    return with_edit((port.root / mutant.file).read_bytes(), mutated)


def _parses(file: str, text: str) -> bool:
    if not file.endswith(".py"):
        return outline(file, text).parses
    try:  # the grammar accepts much that Python does not, such as a positional argument after a keyword
        with warnings.catch_warnings(action="ignore"):
            compile(text, file, "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return False
    return True
