"""Records the calls that the tests make into the port. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import dis
import inspect
import json
import os
import sys
import time
from collections.abc import Iterator
from types import FrameType
from typing import Any

import pytest

from .catalogue import Catalogue, Entry, key_of
from .effects import effect_of
from .signatures import parameters_of
from .values import Encoder, Unbuildable

_MOST_CALLS = 40_000
_MOST_CALLS_OF_A_TEST = 300
_LEAVES_WITH_A_VALUE = ("RETURN_", "YIELD_", "RESUME", "INSTRUMENTED_")


class _Recorder:
    """Where the arguments of a call cannot be built again, the calls that it makes in turn are recorded instead."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self._settings = settings
        self._deadline = time.monotonic() + settings["seconds"]
        self._calls: list[dict[str, Any]] = []
        self._last_call_of_the_test = 0
        self._results: dict[int, tuple[object, int]] = {}  # by id. The object is kept, so that its id stays its own
        self._open: tuple[FrameType, object] | None = None  # the call under way, and the object that it constructs
        self._signatures: dict[str, list[inspect.Parameter]] = {}
        self._test_files: list[tuple[str, bool]] = []
        sys.dont_write_bytecode = True
        sys.addaudithook(self._audit)

    def pytest_collection_finish(self, session: Any) -> None:
        self._catalogue = Catalogue(self._settings["modules"])
        self._encoder = Encoder(self._catalogue, self._result_for)
        for item in session.items:
            if isinstance(item, pytest.Function):
                self._test_files.append((str(item.path), hasattr(item, "_testcase")))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: Any) -> Iterator[None]:
        self._last_call_of_the_test = len(self._calls) + _MOST_CALLS_OF_A_TEST
        sys.setprofile(self._profile)
        yield
        sys.setprofile(None)
        self._open = None
        if time.monotonic() > self._deadline or len(self._calls) > _MOST_CALLS:
            item.session.shouldstop = "enough calls are recorded"

    def pytest_sessionfinish(self, session: Any) -> None:
        recording = {
            "calls": self._calls,
            "imported": [name for name in self._settings["modules"] if name in sys.modules],
            "import_path": sys.path,
            "test_files": self._test_files,
            "name_patterns": session.config.getini("python_files"),
        }
        with open(self._settings["output"], "w", encoding="utf-8") as output:
            json.dump(recording, output)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self._open and (effect := effect_of(event, arguments)):
            self._calls[-1]["problem"] = effect

    def _profile(self, frame: FrameType, event: str, result: object) -> None:
        if self._open:
            if event == "return" and frame is self._open[0]:
                self._finish(frame, self._open[1] if self._open[1] is not None else result)
        elif event == "call" and frame.f_code in self._catalogue.by_code:
            if len(self._calls) >= self._last_call_of_the_test:
                sys.setprofile(None)
            elif frame.f_lineno == frame.f_code.co_firstlineno or not frame.f_code.co_flags & inspect.CO_GENERATOR:
                self._begin(frame, self._catalogue.by_code[frame.f_code])

    def _begin(self, frame: FrameType, entry: Entry) -> None:
        values, constructed = dict(frame.f_locals), None
        if entry.style == "constructor":
            first = values.get(frame.f_code.co_varnames[0])
            classes = self._catalogue.port_classes(first if isinstance(first, type) else type(first))
            if not classes or classes[0] not in self._catalogue.constructors:
                return
            entry, constructed = self._catalogue.constructors[classes[0]], None if isinstance(first, type) else first
            if entry.function.__code__ is not frame.f_code:
                return
        try:
            arguments = list(self._arguments(entry, values))
        except Unbuildable:
            return
        self._calls.append({"call": {"function": entry.key, "arguments": arguments}})
        self._open = frame, constructed

    def _arguments(self, entry: Entry, values: dict[str, Any]) -> Iterator[dict[str, Any]]:
        if entry.key not in self._signatures:
            self._signatures[entry.key] = parameters_of(entry)
        for parameter in self._signatures[entry.key]:
            value = values.get(parameter.name, parameter.default)
            is_variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
            if value is not parameter.default and not (is_variadic and not value):
                yield {"name": parameter.name, "value": self._encoder.encoded(value)}

    def _finish(self, frame: FrameType, result: object) -> None:
        self._open = None
        if not dis.opname[frame.f_code.co_code[frame.f_lasti]].startswith(_LEAVES_WITH_A_VALUE):
            self._calls[-1]["failed"] = True
        elif result is not None:
            self._remember(result)

    def _remember(self, result: object) -> None:
        self._calls[-1]["made"] = [list(map(key_of, self._catalogue.port_classes(type(result))))]
        self._results.setdefault(id(result), (result, len(self._calls) - 1))

    def _result_for(self, value: object) -> dict[str, Any] | None:
        constructor = self._catalogue.constructors.get(type(value))
        if id(value) not in self._results and constructor and not parameters_of(constructor):
            self._calls.append({"call": {"function": constructor.key, "arguments": []}})
            self._remember(value)
        return {"type": "Result", "call": self._results[id(value)][1]} if id(value) in self._results else None


def pytest_configure(config: Any) -> None:
    if settings := os.environ.pop("MUTAGATE_RECORD_CALLS", None):
        config.pluginmanager.register(_Recorder(json.loads(settings)))
