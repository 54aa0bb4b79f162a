"""Finding the test runner in a package's scripts, and the StrykerJS settings that start it in the same way."""

import fnmatch
import itertools
import re
import shlex
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from mutagate.adapters.stryker.js_project.package import Package

PLUGIN_RUNNERS = {"vitest": range(2, 999), "jest": range(22, 999), "mocha": range(8, 12)}  # with their major versions

_OTHER_RUNNERS = ("ava", "tape", "tap", "uvu", "jasmine", "borp", "qunit", "lab", "bnt", "brittle")
_RUNNERS = (*PLUGIN_RUNNERS, *_OTHER_RUNNERS)
_NODES = ("node", "tsx", "ts-node")
_COVERAGE_TOOLS = ("nyc", "c8", "istanbul")
_LAUNCHERS = ("npx", "cross-env", "env", "exec")
_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_SCRIPT_RUNNERS = ("run-s", "run-p", "npm-run-all", "npm-run-all2", "concurrently")
_COVERAGE_FLAG = re.compile(r"--(experimental-test-coverage|test-coverage-.*|(check-)?coverage(\..*|=.*)?|100|watch)")
_CURRENT_FOLDER = re.compile(r"\$\(pwd\)|\$\{?PWD\b\}?|`pwd`")
_OPTION_OF_THE_GATE = re.compile(r"-[mc]|--(mutate|incremental\w*|force|reporters|concurrency|dashboard\..*|inPlace)")
_MOCHA_OPTIONS = {
    "--require": "require",
    "-r": "require",
    "--ignore": "ignore",
    "--exclude": "ignore",
    "--file": "file",
}
_MOCHA_SETTINGS = {"--config": "config", "--ui": "ui", "-u": "ui"}
_MOCHA_IGNORED_VALUES = ("--reporter", "-R", "--timeout", "-t", "--slow", "-s")
_MOCHA_IGNORED_FLAGS = ("--bail", "-b", "--check-leaks", "--exit", "--colors", "-c", "--full-trace", "--inline-diffs")


class TestCommand(NamedTuple):
    """The part of a `test` script that runs the tests, without the linters and the coverage tool around it."""

    words: list[str]
    variables: list[str]  # as `NAME=value`


def find_test_command(package: Package) -> TestCommand | None:
    scripts = package.scripts
    names = [name for name in ("test", "test:unit", "unit", "test:node", "tests") if name in scripts]
    for name in names:
        for words in _commands(scripts, name, seen=()):
            if command := _as_test_command(words):
                return command
    for runner in _RUNNERS:
        if runner in package.dependencies:
            return TestCommand([runner], [])
    return None


def stryker_script_keys(package: Package) -> dict[str, object]:
    """The gate's `config`, `args` and `env`, from the script with which the package starts StrykerJS itself."""
    for name in package.scripts:
        for words in _commands(package.scripts, name, seen=()):
            starts = [index for index, pair in enumerate(itertools.pairwise(words)) if pair == ("stryker", "run")]
            if not starts:
                continue
            here = f"{{root}}/{package.folder.relative_to(package.root).as_posix()}"
            settings = [_CURRENT_FOLDER.sub(here, word) for word in words[: starts[0]] if re.match(r"\w+=", word)]
            variables = dict(word.split("=", 1) for word in settings if "$" not in word)  # no shell expands the others
            arguments = words[starts[0] + 2 :]
            config = arguments.pop(0) if arguments and not arguments[0].startswith("-") else None
            keys = {"config": config, "args": _without_options_of_the_gate(arguments), "env": variables}
            return {key: value for key, value in keys.items() if value}
    return {}


def _without_options_of_the_gate(arguments: list[str]) -> list[str]:
    kept = []
    is_dropped = False
    for word in _option_pairs(arguments):
        if word.startswith("-"):
            is_dropped = bool(_OPTION_OF_THE_GATE.fullmatch(word))
        if not is_dropped:
            kept.append(word)
    return kept


def runner_settings(command: TestCommand, package: Package) -> dict[str, Any]:
    """A plugin measures coverage, and is much quicker. It is used wherever it can do as the command does."""
    runner, *arguments = command.words
    node_options = []
    for variable in command.variables:
        if variable.startswith("NODE_OPTIONS="):
            node_options = variable.partition("=")[2].split()
    settings = None
    if runner in PLUGIN_RUNNERS and _has_supported_version(package, runner):
        settings = _mocha_settings(arguments) if runner == "mocha" else _config_settings(runner, arguments)
    if settings is None:
        return {"testRunner": "command", "commandRunner": {"command": _shell_text(command)}}
    if node_options:
        settings["testRunnerNodeArgs"] = node_options
    # StrykerJS finds a plugin by itself only where node_modules is flat.
    return {"testRunner": runner, "plugins": [f"@stryker-mutator/{runner}-runner"], **settings}


def _commands(scripts: dict[str, str], name: str, seen: tuple[str, ...]) -> Iterator[list[str]]:
    """The simple commands of a script, with those of the scripts that it calls."""
    if name in seen:
        return
    for text in re.split(r"&&|\|\|?|;", scripts[name]):
        try:
            words = shlex.split(text)
        except ValueError:
            continue
        called = _called_scripts(words, scripts)
        for script in called:
            yield from _commands(scripts, script, (*seen, name))
        if words and not called:
            yield words


def _called_scripts(words: list[str], scripts: dict[str, str]) -> list[str]:
    for index, word in enumerate(words):
        arguments = [item.removeprefix("npm:") for item in words[index + 1 :] if not item.startswith("-")]
        if word in _SCRIPT_RUNNERS:
            return [name for pattern in arguments for name in fnmatch.filter(scripts, pattern)]
        if word == "bun" and arguments[:1] == ["test"]:
            return []
        if word in _MANAGERS or words[index : index + 2] == ["node", "--run"]:
            names = [item for item in arguments if item not in ("run", "run-script")]
            if names and (pattern := re.fullmatch(r"/(.+)/", names[0])):  # pnpm's way to run several
                return list(filter(re.compile(pattern[1]).search, scripts))
            return [name for name in names[:1] if name in scripts]
    return []


def _as_test_command(words: list[str]) -> TestCommand | None:
    variables = []
    words = _without_coverage(words)
    while words and (words[0] in _LAUNCHERS or re.match(r"\w+=", words[0])):
        word = words.pop(0)
        if "=" in word:
            variables.append(word)
    programs = [PurePosixPath(word).name.removesuffix(".js").removeprefix("_") for word in words]
    if not programs:
        return None
    if programs[0] in (*_COVERAGE_TOOLS, *_MANAGERS) and programs[:2] != ["bun", "test"]:
        starts = [index for index, program in enumerate(programs) if program in (*_RUNNERS, *_NODES)]
        inner = _as_test_command(words[starts[0] :]) if starts else None
        return inner and TestCommand(inner.words, variables + inner.variables)
    if programs[0] in _RUNNERS:
        return TestCommand([programs[0], *[word for word in words[1:] if word != "--"]], variables)
    if programs[0] == "node" and "jest" in programs:  # the usual way to give Jest an option of Node.js
        start = programs.index("jest")
        return TestCommand(["jest", *words[start + 1 :]], [*variables, f"NODE_OPTIONS={' '.join(words[1:start])}"])
    runs_a_test_file = programs[0] in (*_NODES, "bun") and any(re.search("test|spec", word) for word in words[1:])
    if runs_a_test_file or (programs[1:2] and programs[1] in _RUNNERS):  # the latter is a wrapper, as in `beemo jest`
        return TestCommand(words, variables)
    return None


def _without_coverage(words: list[str]) -> list[str]:
    """A threshold would fail a run in which a mutant only makes some code unreachable."""
    kept = []
    for before, word in itertools.pairwise(["", *words]):
        is_value = before == "--coverage-exclude" or (before == "--coverage" and word.isdigit())
        if not is_value and word != "--coverage-exclude" and not _COVERAGE_FLAG.fullmatch(word):
            kept.append(word)
    return kept


def _has_supported_version(package: Package, runner: str) -> bool:
    major = re.match(r"[\^~=v]*(\d+)", package.available_dependencies.get(runner, ""))
    return major is None or int(major[1]) in PLUGIN_RUNNERS[runner]


def _option_pairs(arguments: list[str]) -> list[str]:
    """`--a=b` as `--a b`."""
    words = []
    for word in arguments:
        words += word.split("=", 1) if word.startswith("--") else [word]
    return words


def _config_settings(runner: str, arguments: list[str]) -> dict[str, Any]:
    """For vitest and Jest."""
    options = {}
    for flag, value in itertools.pairwise(_option_pairs(arguments)):
        if flag in ("--config", "-c"):
            options["configFile"] = value
        elif flag == "--dir" and runner == "vitest":
            options["dir"] = value
    return {runner: options} if options else {}


def _mocha_settings(arguments: list[str]) -> dict[str, Any] | None:
    """None if there is an option that the plugin does not take."""
    options: dict[str, Any] = {}
    is_recursive = "--recursive" in arguments
    words = iter(_option_pairs(arguments))
    for word in words:
        if word in _MOCHA_OPTIONS:
            options.setdefault(_MOCHA_OPTIONS[word], []).append(next(words, ""))
        elif word in _MOCHA_SETTINGS:
            options[_MOCHA_SETTINGS[word]] = next(words, "")
        elif word in _MOCHA_IGNORED_VALUES:
            next(words, "")
        elif not word.startswith("-"):
            options.setdefault("spec", []).append(word)
        elif word not in (*_MOCHA_IGNORED_FLAGS, "--recursive"):
            return None
    if is_recursive:
        folders = options.get("spec", ["test"])
        options["spec"] = [
            item if "." in item.removeprefix("./") else f"{item.rstrip('/')}/**/*.js" for item in folders
        ]
    return {"mochaOptions": options} if options else {}


def _shell_text(command: TestCommand) -> str:
    """A glob is left for the shell to expand, as most scripts have it, unless only the runner would understand it."""
    words = list(command.words)
    if words[0] == "vitest" and "run" not in words:
        words.insert(1, "run")
    if words[0] == "tap":
        words.append("--disable-coverage")
    quoted_words = []
    for word in words:
        is_simple_glob = re.fullmatch(r"[\w./*-]+", word) and "**" not in word
        quoted_words.append(word if is_simple_glob else shlex.quote(word))
    variables = [f"{name}={shlex.quote(value)}" for name, value in (item.split("=", 1) for item in command.variables)]
    return " ".join(variables + quoted_words)
