"""Building a port's driver, and talking to it."""

import contextlib
import json
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import Any

from mutagate.parity.config import ParityGate
from mutagate.project.gate_file import expand_env, expand_words
from mutagate.system.errors import Code, MutagateError
from mutagate.system.process.line_channel import LineChannel
from mutagate.system.process.runner import Runner

PROTOCOL = 1


class DriverError(MutagateError):
    """A driver crashed, hung or broke the protocol. That is never an observation."""

    def __init__(self, message: str) -> None:
        super().__init__(Code.DRIVER_ERROR, message)


class Driver:
    """The program through which a parity gate talks to one port."""

    def __init__(self, name: str, gate: ParityGate, root: Path, runner: Runner) -> None:
        self.name = name
        self.config = gate.ports[name]
        self.folder = root / self.config.path
        self.env = expand_env(self.config.env, root)
        self._root = root
        self._runner = runner
        self._timeout = gate.reply_timeout

    def argv(self, words: list[str]) -> list[str]:
        return expand_words(words, self._root)

    def set_up(self) -> None:
        for words in self.config.setup:
            self._runner.check(self.argv(words), self.folder, env=self.env)

    def build(self) -> None:
        for words in self.config.build:
            self._runner.check(self.argv(words), self.folder, env=self.env)

    def ask_capabilities(self) -> list[str]:
        with self.started() as session:
            hello = session.ask({"op": "hello"})
        if (
            isinstance(hello, dict)
            and hello.get("protocol") == PROTOCOL
            and isinstance(hello.get("capabilities"), list)
        ):
            return list(hello["capabilities"])
        raise DriverError(
            f'the {self.name} driver must answer `hello` with {{"protocol": {PROTOCOL}, "capabilities": [...]}}.'
        )

    def decide(self, inputs: Iterable[Any]) -> Generator[Any, None, None]:
        with self.started() as session:
            for value in inputs:
                yield session.ask({"op": "decide", "input": value})

    @contextlib.contextmanager
    def started(self) -> Iterator["Session"]:
        with self._runner.open_channel(self.argv(self.config.driver), self.folder, self.env) as channel:
            yield Session(self.name, channel, self._runner, self._timeout)


class Session:
    """A running process of a driver."""

    def __init__(self, name: str, channel: LineChannel, runner: Runner, timeout: float) -> None:
        self._name = name
        self._channel = channel
        self._runner = runner
        self._timeout = timeout

    def ask(self, request: dict[str, Any], timeout: float | None = None) -> Any:
        timeout = min(timeout or self._timeout, self._timeout)
        try:
            line = self._channel.ask(json.dumps(request), timeout)
            reply = json.loads(line.removeprefix("\ufeff"))
        except TimeoutError:
            raise self._error(f"gave no answer to `{request['op']}` in {timeout:g} s") from None
        except EOFError:
            raise self._error(f"ended without answering `{request['op']}`") from None
        except (ValueError, RecursionError):
            raise self._error(f"printed a line that is not JSON; logs belong on stderr: {line[:200]!r}") from None
        if not isinstance(reply, dict) or "result" not in reply or "error" in reply:
            raise self._error(f"could not do `{request['op']}`: {line[:500]}")
        return reply["result"]

    def _error(self, what: str) -> DriverError:
        message = self._runner.redact(f"the {self._name} driver {what}.")
        return DriverError(f"{message}\n{self._runner.excerpt(self._channel.stderr)}".rstrip())
