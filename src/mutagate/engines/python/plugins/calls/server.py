"""Imports the port, with one mutant or none, and runs each list of scripts in a fork. One line asks, one answers."""

from __future__ import annotations

import contextlib
import importlib
import importlib.machinery
import json
import os
import resource
import signal
import sys
import warnings
from typing import Any

from .catalogue import Catalogue
from .execution import Executor
from .signatures import described

_SECONDS_FOR_A_SCRIPT = 2
_MOST_STOPPED_SCRIPTS = 2
_STOPPED = {"problem": "it takes too long", "is_stopped": True}


class _Server:
    """It runs no script itself, so each fork starts from the state after the imports."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self._settings = settings
        sys.path[:] = settings["import_path"]
        if settings["mutated"]:
            _load_in_place_of(*settings["mutated"])
        for name in settings["imported"]:
            importlib.import_module(name)
        self._catalogue = Catalogue(settings["imported"])

    def answer(self, request: dict[str, Any]) -> Any:
        if request["op"] == "describe":
            entries = self._catalogue.entries.values()
            return [described(entry, self._catalogue, self._settings["root"]) for entry in entries]
        if request["op"] == "try importing":
            return self._in_a_fork([request["module"]], self._import)
        outcomes: list[Any] = []
        scripts = request["scripts"]
        for _ in range(_MOST_STOPPED_SCRIPTS):  # a script that ends its fork takes no other with it
            if len(outcomes) < len(scripts):
                outcomes += [*self._in_a_fork(scripts[len(outcomes) :], self._outcome), _STOPPED]
        return (outcomes + [_STOPPED] * len(scripts))[: len(scripts)]

    def _outcome(self, executor: Executor, script: dict[str, Any]) -> dict[str, Any]:
        return executor.outcome(script, self._catalogue, is_original=not self._settings["mutated"])

    def _import(self, _executor: Executor, module: str) -> None:
        """Ends the fork if a module that no test imports has an effect, or fails."""
        importlib.import_module(module)

    def _in_a_fork(self, items: list[Any], work: Any) -> list[Any]:
        """The answers for those of the items that the fork got through."""
        reading, writing = os.pipe()
        child = os.fork()
        if child == 0:
            try:
                with os.fdopen(writing, "w") as answers:
                    self._work_on(items, work, answers)
            finally:
                os._exit(0)
        os.close(writing)
        with os.fdopen(reading) as answers:
            lines = answers.readlines()
        os.waitpid(child, 0)
        return [json.loads(line) for line in lines if line.endswith("\n")]

    def _work_on(self, items: list[Any], work: Any, answers: Any) -> None:
        with contextlib.suppress(ValueError, OSError):  # macOS has no such limit
            resource.setrlimit(resource.RLIMIT_DATA, (self._settings["memory"], self._settings["memory"]))
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        os.environ.clear()  # so that no test pins a value of this machine, or a secret
        executor = Executor(self._settings["first_points"])
        for item in items:
            signal.alarm(_SECONDS_FOR_A_SCRIPT)
            print(json.dumps(work(executor, item)), file=answers, flush=True)


def _load_in_place_of(path: str, mutated_file: str) -> None:
    loader: Any = importlib.machinery.SourceFileLoader
    get_code = loader.get_code

    def mutated_code(self: Any, name: str) -> Any:
        if os.path.realpath(self.path) != path:
            return get_code(self, name)
        with open(mutated_file, "rb") as source:
            return self.source_to_code(source.read(), self.path)

    loader.get_code = mutated_code


def main() -> None:
    requests, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    warnings.simplefilter("ignore")
    server = _Server(json.loads(requests.readline()))
    print("{}", file=answers, flush=True)
    for line in requests:
        print(json.dumps(server.answer(json.loads(line))), file=answers, flush=True)


if __name__ == "__main__":
    main()
