"""An engine whose tests do what a function says, and which writes down all that it is asked."""

import contextlib
import time
from pathlib import Path

from mutagate.core import mutant as core
from mutagate.lab.lab import Lab
from mutagate.lab.limits import LimitRule
from mutagate.lab.ordering import Ranking
from mutagate.lab.trial import Reach, Trial
from mutagate.lab.trust import Trust
from mutagate.source.file import Source
from mutagate.system.process.log import CommandLog
from mutagate.system.process.runner import Runner

MEMORY = 1000
SOURCE = Source("a.py", "def first(a):\n    a += 1\n    return a\n\nclass C:\n    def _second(a):\n        return a\n")


def named(name, suite="file"):
    return core.TestId(suite, name)


def mutant(name="m", start=20):
    return core.Mutant("a.py", start, start + 1, "Operator", name, "pending")


class Place:
    def __init__(self):
        self.litter = set()

    def restore(self):
        self.litter.clear()


class Places:
    def __init__(self, count):
        self.count = count
        self.lent = 0

    @contextlib.contextmanager
    def lend(self):
        self.lent += 1
        yield Place()


class Engine:
    """`script(test, mutant, run)` gives each test's ending, or None for a pass. Tests and mutants are their names."""

    name = "the suite"

    def __init__(self, script, tests="a", *, reach=None, further="", seconds=0.1, workers=1, flaky="", **about_reach):
        self.script = script
        self.seconds = dict.fromkeys(map(named, tests), seconds)
        self.whole_seconds = 10 * seconds
        self.further = None if further is None else tuple(map(named, further))
        self.reach_of_all = Reach(list(map(named, tests if reach is None else reach)), 0.1, **about_reach)
        self.requests = []
        self.events = []
        self.running = 0
        self.places = Places(workers)
        ranking = Ranking(self, lambda _: SOURCE, lambda _: ())
        runner = Runner(CommandLog(Path("unused")), {}, 60)
        self.lab = Lab(self, self.places, Trust(map(named, flaky)), ranking, LimitRule(MEMORY), runner)

    def label(self, test):
        return test.name.upper()

    def how_to_leave_out(self, test):
        return f"skip {test and test.name}"

    def reach(self, mutant):
        assert mutant.file == "a.py"
        return self.reach_of_all

    def executor(self, workplace):
        return Executor(self, workplace)

    def decide(self, name="m"):
        return self.lab.test_one(mutant(name))

    def statuses(self, names):
        return {item.mutant.replacement: item.decision.status for item in self.lab.test(list(map(mutant, names)))}

    @property
    def trials(self):
        """Such as `m:ab` for a mutant and `-:*` for a control of the whole suite. A `+` marks one that continues."""
        words = []
        for request in self.requests:
            tests = "*" if request.tests is None else "".join(test.name for test in request.tests)
            words.append(
                f"{'+' * request.continues}{'-' if request.is_control else request.mutant.replacement}:{tests}"
            )
        return " ".join(words)


class Executor:
    def __init__(self, engine, place):
        self.engine = engine
        self.litter = place.litter
        self.earlier = []  # the tests that ran in this process

    def run(self, request):
        engine = self.engine
        engine.requests.append(request)
        engine.events.append("run")
        self.request = request
        mutant = None if request.is_control else request.mutant.replacement
        tests = request.tests
        if tests is None:
            tests = [test for test in engine.seconds if test not in request.skipped]
        engine.running += 1
        try:
            for test in tests or [None]:
                ending = engine.script(test and test.name, mutant, self)
                self.earlier.append(test and test.name)
                if ending:
                    return ending if isinstance(ending, Trial) else Trial(ending, test, output="the output")
            return Trial("passed")
        finally:
            engine.running -= 1

    def has_company(self):
        time.sleep(0.002)
        return self.engine.running > 1

    def further_tests(self, mutant):
        assert (mutant.file, self.litter) == ("a.py", set())
        return self.engine.further

    def settle(self):
        self.engine.events.append("settle")
        self.earlier = []

    def close(self):
        self.engine.events.append("close")


def fails(tests="a", ending="failed"):
    """A script for tests that do what they should."""
    return lambda test, mutant, _: ending if mutant and test in tests else None


def in_turn(*endings):
    """A script for one test, which passes once these are used up."""
    remaining = iter(endings)
    return lambda *_: next(remaining, None)
