"""The literals in a port's code."""

import re

from mutagate.inputs.literals import Literals, literals_in
from mutagate.parity.source_state import files_under
from mutagate.project.workspace import Workspace
from mutagate.source.checkout import Checkout
from mutagate.source.languages import language_of

_TEST_FILE = re.compile(r"(?:^|[/_.])(?:tests?|specs?)[/_.]|Tests?[/.]")


def literals_of_port(workspace: Workspace, path: str) -> Literals:
    checkout = Checkout(workspace.root)
    code = []
    for file in workspace.git.not_ignored(files_under(workspace.root, workspace.root / path)):
        if language_of(file) and not _TEST_FILE.search(file.removeprefix(path)):
            code.append(checkout[file].code)
    return literals_in("\n".join(code))
