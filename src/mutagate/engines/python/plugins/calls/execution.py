"""Running one script, with its effects blocked, and noting which of the port's lines it reaches."""

from __future__ import annotations

import dis
import sys
import time
from types import FrameType
from typing import Any

from .catalogue import Catalogue
from .effects import effect_of
from .facts import facts_about, facts_about_an_error

_MOST_STEPS = 20_000
_WORK_FOR_A_STEP = 2
_READS_THE_CLOCK_OR_CHANCE = {"time", "time_ns", "monotonic", "perf_counter", "now", "utcnow", "today", "urandom"}
_READS_THE_CLOCK_OR_CHANCE |= {"random", "getrandbits", "getcwd", "getpid", "localtime"}


class _Blocked(BaseException):
    """Raised in place of an effect, or of one step too many."""


class Executor:
    """Creating it blocks effects for the rest of the process's life."""

    def __init__(self, first_points: dict[str, int]) -> None:
        """`first_points` has the number that is added to those of the lines, for each of the port's files."""
        self._first_points = first_points
        self._effect = ""
        self._steps = self._calls_elsewhere = 0
        self._reached: set[int] = set()
        self._is_unsteady = False
        sys.dont_write_bytecode = True
        sys.addaudithook(self._audit)
        time.sleep = lambda _: None

    def outcome(self, script: dict[str, Any], catalogue: Catalogue, *, is_original: bool) -> dict[str, Any]:
        self._effect, self._steps, self._reached, self._is_unsteady = "", 0, set(), False
        self._calls_elsewhere = 0
        variables = {name.partition(".")[0]: __import__(name) for name in script["modules"]}
        try:
            outcome = self._outcome(script, variables, catalogue, is_original=is_original)
        except (_Blocked, MemoryError):
            outcome = {"problem": "it takes too long", "is_stopped": True}
        finally:
            sys.settrace(None)
            sys.setprofile(None)
        if self._effect:
            return {"problem": self._effect, "is_unsafe": True}
        work = 100 + _WORK_FOR_A_STEP * (self._steps + self._calls_elsewhere)
        return outcome | {"reached": sorted(self._reached), "work": work}

    def _outcome(
        self, script: dict[str, Any], variables: dict[str, Any], catalogue: Catalogue, *, is_original: bool
    ) -> dict[str, Any]:
        *preparation, call = (compile(statement, "<call>", "exec") for statement in script["statements"])
        sys.settrace(self._trace)
        if script["is_alone"]:  # it is slow, and every difference is tried alone in the end
            sys.setprofile(self._watch_for_the_clock)
        try:
            for statement in preparation:
                exec(statement, variables)
        except (Exception, SystemExit):
            return {"problem": "it fails before its last call"}
        try:
            exec(call, variables)
        except (Exception, SystemExit) as error:
            if is_original and not _was_raised_on_purpose(error):
                return {"problem": "it crashes"}
            facts = list(facts_about_an_error(error, catalogue))
        else:
            facts = [{"probe": "error", "value": ""}]
            for name in script["observed"]:
                facts += facts_about(name, variables[name], catalogue)
        if self._is_unsteady:  # a value that is right today may be wrong tomorrow
            facts = [fact for fact in facts if fact["probe"] == "error" or fact["value"] in ("True", "None")]
        return {"facts": facts}

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if effect := effect_of(event, arguments):
            self._effect = effect
            raise _Blocked

    def _trace(self, frame: FrameType, event: str, _argument: object) -> Any:
        first_point = self._first_points.get(frame.f_code.co_filename)
        if first_point is None:
            self._calls_elsewhere += 1
            return None
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise _Blocked
        if event == "line":
            self._reached.add(first_point + frame.f_lineno)
        return self._trace

    def _watch_for_the_clock(self, _frame: FrameType, event: str, function: Any) -> None:
        if event == "c_call" and function.__name__ in _READS_THE_CLOCK_OR_CHANCE:
            self._is_unsteady = True


def _was_raised_on_purpose(error: BaseException) -> bool:
    """A test should not pin a crash on an argument of the wrong type."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    return last is not None and dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] in ("RAISE_VARARGS", "RERAISE")
