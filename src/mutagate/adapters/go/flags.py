"""Sorting the user's `go test` flags into those for the build and those for the test binary."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from mutagate.system.errors import Code, Unsupported

_VALUED_TEST_FLAGS = ("run", "skip", "count", "parallel", "cpu", "shuffle", "timeout")
_PLAIN_TEST_FLAGS = ("short", "v", "fullpath")
_REFUSED_FLAGS = re.compile("cover|covermode|coverpkg|coverprofile|overlay|json|bench|fuzz|exec|o|c")


class Flags(NamedTuple):
    """`go test` flags, by who reads them."""

    build: list[str]
    test: list[str]
    run: str  # the user's -run


def split_flags(args: Iterable[str]) -> Flags:
    build: list[str] = []
    test: list[str] = []
    run = ""
    words = iter(args)
    for word in words:
        name, equals, value = word.lstrip("-").removeprefix("test.").partition("=")
        if not word.startswith("-"):
            name = ""
        if name in _VALUED_TEST_FLAGS and not equals:
            equals, value = "=", next(words, "")
        if _REFUSED_FLAGS.fullmatch(name):
            raise Unsupported(
                Code.UNSUPPORTED_OPTION, f"`{word}` does not work with the Go engine. Remove it from `args`."
            )
        if name in ("timeout", "failfast"):
            continue  # the engine sets both; a timer in the binary would stop the runtime from seeing a deadlock
        if name == "run":
            run = value
        elif name == "args":
            test += words
        elif name in _VALUED_TEST_FLAGS or name in _PLAIN_TEST_FLAGS:
            test.append(f"-test.{name}{equals}{value}")
        else:
            build.append(word)
    return Flags(build, test, run)
