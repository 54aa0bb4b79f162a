"""Building a port's driver, and talking to it."""

import contextlib
import json
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

from mutagate.parity.config import ParityGate
from mutagate.project.gate_file import expand
from mutagate.system.errors import MutagateError
from mutagate.system.process.line_channel import LineChannel
from mutagate.system.process.runner import Runner

PROTOCOL = 1


class DriverError(MutagateError):
    """A driver crashed, hung or broke the protocol. That is never an observation."""


class Driver:
    def __init__(self, name: str, gate: ParityGate, root: Path, runner: Runner) -> None:
        self.name = name
        self.config = gate.ports[name]
        self.folder = root / self.config.path
        self.capabilities: list[str] = []
        self._root = root
        self._runner = runner
        self._timeout = gate.reply_timeout
        self.env = {key: expand(value, root) for key, value in self.config.env.items()}

    def argv(self, words: list[str]) -> list[str]:
        return [expand(word, self._root) for word in words]

    def prepare(self, *, setup: bool = True) -> None:
        for words in (*(self.config.setup if setup else ()), *self.config.build):
            self._runner.check(self.argv(words), self.folder, env=self.env)

    def greet(self) -> None:
        with self.started() as session:
            hello = session.ask({"op": "hello"})
        if (
            not isinstance(hello, dict)
            or hello.get("protocol") != PROTOCOL
            or not isinstance(hello.get("capabilities"), list)
        ):
            raise DriverError(
                f'the {self.name} driver must answer `hello` with {{"protocol": {PROTOCOL}, "capabilities": [...]}}.'
            )
        self.capabilities = hello["capabilities"]

    def decide(self, inputs: list[Any]) -> Generator[Any, None, None]:
        with self.started() as session:
            for value in inputs:
                yield session.ask({"op": "decide", "input": value})

    @contextlib.contextmanager
    def started(self) -> Iterator["Session"]:
        with self._runner.open_channel(self.argv(self.config.driver), self.folder, self.env) as channel:
            yield Session(self.name, channel, self._runner, self._timeout)


class Session:
    def __init__(self, name: str, channel: LineChannel, runner: Runner, timeout: float) -> None:
        self._name = name
        self._channel = channel
        self._runner = runner
        self._timeout = timeout

    def ask(self, request: dict[str, Any]) -> Any:
        try:
            line = self._channel.ask(json.dumps(request), self._timeout)
            reply = json.loads(line.removeprefix("\ufeff"))
        except TimeoutError:
            raise self._error(f"gave no answer to `{request['op']}` in {self._timeout:g} s") from None
        except EOFError:
            raise self._error(f"ended without answering `{request['op']}`") from None
        except (ValueError, RecursionError):
            raise self._error(f"printed a line that is not JSON; logs belong on stderr: {line[:200]!r}") from None
        if not isinstance(reply, dict) or "result" not in reply or "error" in reply:
            raise self._error(f"could not do `{request['op']}`: {line[:500]}")
        return reply["result"]

    def _error(self, what: str) -> DriverError:
        said = self._runner.tail(self._channel.stderr)
        return DriverError(self._runner.redact(f"the {self._name} driver {what}.") + (f"\n{said}" if said else ""))
