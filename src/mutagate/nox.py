"""nox sessions for a repository's gates. In a noxfile:

from mutagate.nox import register

register()
"""

import logging

import nox

from mutagate import cli
from mutagate.project.workspace import Workspace
from mutagate.system.errors import MutagateError

__all__ = ["register"]


def register() -> None:
    """Adds `gate-<name>` for each gate file, `gates` for all of them with one summary, and `review`."""
    try:
        names = Workspace.find().gate_names()
    except MutagateError:  # `gates` will say so; the noxfile's other sessions must still load
        names = []
    for name in names:
        _add(f"gate-{name}", f"Run the {name} gate.", ["run", name])
    _add("gates", "Run every gate, with one summary.", ["run"], default=True)
    _add("review", "Decide on the survivors one at a time.", ["review"])


def _add(name: str, description: str, arguments: list[str], *, default: bool = False) -> None:
    def session(session: nox.Session) -> None:
        for library in ("git", "filelock"):  # nox shows every logger's debug lines
            logging.getLogger(library).setLevel(logging.WARNING)
        code = cli.main([*arguments, *session.posargs])
        if code == cli.INTERRUPTED:
            raise KeyboardInterrupt
        if code:  # never session.skip, which nox turns into exit 0
            session.error(f"mutagate exited with {code}")

    session.__doc__ = description
    nox.session(name=name, python=False, default=default)(session)
