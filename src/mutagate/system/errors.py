"""The failures that a user can mend. Each message names the cause and the remedy."""

from typing import ClassVar, Literal


class MutagateError(Exception):
    """No verdict can be given. `status` is what becomes of the gate that met it."""

    status: ClassVar[Literal["error", "not_run", "unsupported"]] = "error"


class NotRun(MutagateError):
    """A prerequisite is missing."""

    status = "not_run"


class NotInstalledYet(NotRun):
    """A prerequisite is missing that a run provides by itself."""


class Unsupported(MutagateError):
    """The tool is there, in a version or a mode whose results cannot be trusted."""

    status = "unsupported"


def explain(error: MutagateError | OSError) -> str:
    if isinstance(error, MutagateError):
        return str(error)
    where = f"{error.filename}: " if error.filename else ""
    return f"{where}{error.strerror or error}. Check the path, its permissions and the free disk space."
