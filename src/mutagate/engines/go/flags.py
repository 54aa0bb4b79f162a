"""Sorting the user's `go test` flags into those for the build and those for the test binary."""

import re
import shlex
from collections.abc import Iterable
from typing import NamedTuple

from mutagate.system.errors import Code, Unsupported

_VALUED_FLAGS = ("run", "skip", "count", "parallel", "cpu", "shuffle", "timeout", "benchtime", "vet", "tags", "pgo")
_PLAIN_TEST_FLAGS = ("short", "v", "fullpath", "benchmem")
_VALUED_BUILD_FLAGS = (
    *("asmflags", "buildmode", "compiler", "gccgoflags", "gcflags", "installsuffix", "ldflags", "mod", "modfile"),
    *("p", "pkgdir", "toolexec"),
)
_BUILD_FLAGS = (
    *_VALUED_BUILD_FLAGS,
    "a",
    "asan",
    "buildvcs",
    "linkshared",
    "modcacherw",
    "msan",
    "race",
    "trimpath",
    "work",
    "x",
)
# The engine sets these itself. A timer in the binary would stop the runtime from seeing a deadlock.
_DROPPED_FLAGS = ("timeout", "failfast", "vet", "pgo")
_REFUSED_FLAGS = re.compile("cover|covermode|coverpkg|coverprofile|overlay|json|bench|fuzz|exec|o|c")


class Flags(NamedTuple):
    """`go test` flags, by who reads them."""

    build: list[str]
    test: list[str]
    run: str  # the user's -run
    tags: list[str]


def split_flags(args: Iterable[str], goflags: str) -> Flags:
    """`go` reads the build flags in GOFLAGS by itself, but a test binary knows nothing of them."""
    inherited = _split([word for word in shlex.split(goflags) if word != "-json"], "GOFLAGS")
    own = _split(args, "`args`")
    return Flags(own.build, inherited.test + own.test, own.run or inherited.run, own.tags or inherited.tags)


def _split(args: Iterable[str], origin: str) -> Flags:
    build: list[str] = []
    test: list[str] = []
    tags: list[str] = []
    run = ""
    words = iter(args)
    for word in words:
        name, equals, value = word.lstrip("-").removeprefix("test.").partition("=")
        if not word.startswith("-"):
            name = ""
        if name in (*_VALUED_FLAGS, *_VALUED_BUILD_FLAGS) and not equals:
            equals, value = "=", next(words, "")
        _refuse_if_unsupported(name, word, origin)
        if name in _DROPPED_FLAGS:
            continue
        if name == "run":
            run = value
        elif name == "tags":
            tags = value.replace(",", " ").split()
        elif name == "args":
            test += words
        elif name in _VALUED_FLAGS or name in _PLAIN_TEST_FLAGS:
            test.append(f"-test.{name}{equals}{value}")
        elif name in _BUILD_FLAGS or word.startswith(".") or "/..." in word:
            build.append(word if "=" in word else f"{word}{equals}{value}")
        else:  # as `go test` does, we take what we do not know for a flag of the tests' own, or for its value
            test.append(word)
    return Flags(build, test, run, tags)


def _refuse_if_unsupported(name: str, word: str, origin: str) -> None:
    if _REFUSED_FLAGS.fullmatch(name):
        message = f"`{word}` does not work with the Go engine. Remove it from {origin}."
        raise Unsupported(Code.UNSUPPORTED_OPTION, message)
