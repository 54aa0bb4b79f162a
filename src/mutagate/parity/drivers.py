"""The drivers of one parity run, each built when it is first needed."""

from collections.abc import Iterable
from typing import NamedTuple

from mutagate.parity.config import ParityGate
from mutagate.parity.driver import Driver
from mutagate.project.workspace import Workspace, lock_folder
from mutagate.system import files
from mutagate.system.errors import Code, MutagateError, NotRun, Unsupported
from mutagate.system.process.runner import Runner
from mutagate.system.progress import Progress


class _BuiltDriver(NamedTuple):
    """A driver that has been built, and has said what it can do."""

    driver: Driver
    capabilities: list[str]


class Drivers:
    """A cache of built drivers, and of the errors of those that could not be built."""

    def __init__(self, workspace: Workspace, gate: ParityGate, runner: Runner, progress: Progress) -> None:
        self._workspace = workspace
        self._gate = gate
        self._runner = runner
        self._progress = progress
        self._built: dict[str, _BuiltDriver | MutagateError] = {}

    def get(self, name: str, capabilities: Iterable[str]) -> Driver:
        if name not in self._built:
            try:
                self._built[name] = self._build(name)
            except MutagateError as error:
                self._built[name] = error
        built = self._built[name]
        if isinstance(built, MutagateError):
            raise built
        for capability in capabilities:
            if capability not in built.capabilities:
                raise Unsupported(Code.MISSING_CAPABILITY, f"the {name} driver lacks the capability `{capability}`.")
        return built.driver

    def has(self, name: str, capabilities: Iterable[str]) -> bool:
        try:
            self.get(name, capabilities)
        except MutagateError:
            return False
        return True

    def _build(self, name: str) -> _BuiltDriver:
        driver = Driver(name, self._gate, self._workspace.root, self._runner)
        self._progress(f"building the {name} driver")
        path = files.within(self._workspace.root, driver.folder) or "."
        try:
            with lock_folder(self._workspace, path, self._progress):
                driver.set_up()
                driver.build()
        except MutagateError as error:
            message = f"the {name} driver is not built: {error}"
            if isinstance(error, NotRun):  # only a missing toolchain leaves a hole; a broken build is an error
                raise NotRun(error.code, message) from None
            raise MutagateError(Code.BUILD_FAILED, message) from None
        return _BuiltDriver(driver, driver.ask_capabilities())
