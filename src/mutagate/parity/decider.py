"""Asking a driver about inputs that may end it."""

import contextlib
from typing import Any, NamedTuple

from mutagate.parity.driver import Driver, DriverError, Session


class Crash(NamedTuple):
    """In place of a decision: why the driver gave none."""

    message: str


class Decider(contextlib.ExitStack):
    """A driver that is started when it is asked, and again after an input has ended it."""

    def __init__(self, driver: Driver, timeout: float | None = None) -> None:
        super().__init__()
        self._driver = driver
        self._timeout = timeout
        self._session: Session | None = None

    def decide(self, value: Any) -> Any:
        """A decision, or a `Crash`."""
        try:
            if self._session is None:
                self._session = self.enter_context(self._driver.started())
                return self._session.ask({"op": "decide", "input": value})
            return self._session.ask({"op": "decide", "input": value}, self._timeout)
        except DriverError as error:
            self.stop()
            return Crash(str(error))

    def stop(self) -> None:
        self.close()
        self._session = None
