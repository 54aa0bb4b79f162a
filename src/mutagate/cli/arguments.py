"""The command line's grammar. It imports nothing heavy, so that `--help` is quick."""

import re
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import NoReturn, Protocol

from mutagate import __version__

FORMATS = ("text", "json", "survivors", "markdown", "github", "sarif", "gitlab", "junit", "elements", "html")
SCHEMAS = (
    "gate",
    "allowlist",
    "scenario",
    "record",
    "survivors",
    "show",
    "plan",
    "compare",
    "review",
    "approve",
    "baseline",
    "prune",
    "lint",
    "import",
    "challenge",
    "suggest",
    "init",
    "doctor",
)
KINDS = ("equivalent", "unreachable", "debt")


def _positive(text: str) -> int:
    if not re.fullmatch(r"[1-9]\d{0,8}", text):
        raise ArgumentTypeError(f"`{text}` must be a positive integer")
    return int(text)


def _seconds(text: str) -> float:
    if not re.fullmatch(r"\d*\.?\d+", text) or not float(text):
        raise ArgumentTypeError(f"`{text}` must be a positive number of seconds")
    return float(text)


def _shard(text: str) -> tuple[int, int]:
    numbers = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)
    if not numbers or not 1 <= int(numbers[1]) <= int(numbers[2]):
        raise ArgumentTypeError(f"`{text}` must be K/N with K from 1 to N, such as 1/3")
    return int(numbers[1]), int(numbers[2])


def _date(text: str) -> str:
    from mutagate.allowlist.reader import iso_date

    try:
        return iso_date(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None


_SHARED: dict[str, tuple[str, dict[str, object]]] = {
    "gate": ("gate", {"metavar": "GATE"}),
    "gates": ("gates", {"metavar": "GATE", "nargs": "*", "help": "default: every gate"}),
    "format": ("--format", {"choices": FORMATS, "default": "text", "metavar": "F", "help": ", ".join(FORMATS)}),
    "json": ("--format", {"choices": ("text", "json"), "default": "text", "help": "default: text"}),
    "since": ("--since", {"metavar": "REF", "help": "test only what changed since the merge base with REF"}),
    "strict": (
        "--strict",
        {"action": "store_true", "help": "fail on stale entries, and on parity cells that could not run"},
    ),
    "output": (
        "--output-dir",
        {"type": Path, "metavar": "DIR", "help": "where run records are (default: build/mutagate)"},
    ),
    "from": ("--from", {"dest": "record", "metavar": "RECORD", "help": "use this report.json, not the latest result"}),
    "by": ("--by", {"metavar": "NAME", "help": "who approves (default: git's user.name)"}),
    "kind": ("--kind", {"choices": KINDS, "type": str.lower, "help": "default: from the mutant's status"}),
    "expires": ("--expires", {"type": _date, "metavar": "DATE", "help": "the last day on which the entry holds"}),
    "seed": ("--seed", {"type": int, "default": 0, "metavar": "N", "help": "for the generated inputs (default: 0)"}),
    "corpus": ("--add-to-corpus", {"action": "store_true", "help": "keep a generated input that shows a difference"}),
    "dry": ("--dry-run", {"action": "store_true", "help": "show what would change, and write nothing"}),
}


class _Parser(ArgumentParser):
    """An argument parser whose errors carry a code, like all others."""

    def error(self, message: str) -> NoReturn:
        super().error(f"{message} [bad-argument]")


class _AddCommand(Protocol):
    """A function that adds a command. `handler` is "module.function" in commands/, and `shared` has keys of _SHARED."""

    def __call__(self, name: str, handler: str, summary: str, shared: str = "") -> ArgumentParser: ...


def build_parser() -> ArgumentParser:
    parser = _Parser("mutagate", description="One mutation-testing gate for every port.", allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"mutagate {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)

    def command(name: str, handler: str, summary: str, shared: str = "") -> ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        sub.set_defaults(handler=handler)
        for key in shared.split():
            flag, options = _SHARED[key]
            sub.add_argument(flag, **options)  # type: ignore[arg-type]
        return sub

    _add_run_command(command)
    _add_result_commands(command)
    _add_allowlist_commands(command)
    _add_search_commands(command)
    _add_set_up_commands(command)
    return parser


def _add_run_command(command: _AddCommand) -> None:
    run = command(
        "run", "run.run", "run the gates' tools and judge the results", "gates format strict output since seed corpus"
    )
    run.add_argument("--only", metavar="FILE", action="append", default=[], help="test only this file; may be repeated")
    run.add_argument("--shard", metavar="K/N", type=_shard, help="test the Kth of N parts, for `merge`")
    run.add_argument("--plan", metavar="FILE", type=Path, help="test, and split, what `mutagate plan` wrote")
    run.add_argument("--mutant", metavar="ID", action="append", default=[], help="test only this one; may be repeated")
    run.add_argument("--scope", metavar="NAME", action="append", default=[], help="test only this function or type")
    run.add_argument("--survivors", action="store_true", help="test only the unexcused survivors of the latest result")
    run.add_argument("--no-cache", action="store_true", help="reuse no verdict, and replace the stored ones")
    run.add_argument("--explain", action="store_true", help="say why mutants were tested and not reused")
    run.add_argument("--max-time", metavar="S", type=_seconds, help="stop after S seconds, and keep what was tested")
    run.add_argument(
        "--repeat", metavar="N", type=_positive, default=1, help="run N times, and name the mutants that vary"
    )
    run.add_argument("--timeout", metavar="S", type=_seconds, help="seconds for each command, in place of the gate's")
    run.add_argument("--jobs", metavar="N", type=_positive, help="the most workers that a tool may use")
    run.add_argument(
        "--ports",
        metavar="A,B",
        type=lambda text: re.split(r"\s*,\s*", text),
        default=[],
        help="parity: only these ports",
    )
    run.add_argument("--record", action="store_true", help="parity: rewrite the corpus's decisions from the reference")
    run.add_argument("--explore", action="store_true", help="parity: also compare the ports on generated inputs")
    run.add_argument("--explore-time", metavar="S", type=_seconds, help="seconds for each corpus (default: 30)")

    plan = command("plan", "plan.plan", "estimate a run's work, and choose the number of shards", "gates json since")
    plan.add_argument(
        "--shard-seconds", metavar="S", type=_seconds, default=300, help="the work for one shard (default: 300)"
    )
    plan.add_argument("--max-shards", metavar="N", type=_positive, default=8, help="default: 8")


def _add_result_commands(command: _AddCommand) -> None:
    show = command("show", "show.show", "print one mutant of the latest result", "json from output")
    show.add_argument("id", metavar="ID", help="a mutant's id, or a prefix that only it has")
    show.add_argument("--gate", metavar="GATE", help="default: the first gate that has it")

    check = command(
        "check", "run.check", "judge a report that the gate's tool already wrote", "gate format strict output"
    )
    check.add_argument("--report", metavar="FILE", type=Path, required=True, help="the tool's report")

    verify = command(
        "verify", "verify.verify", "check a result's verdicts against the project's own tests", "gate from output"
    )
    verify.add_argument("ids", metavar="ID", nargs="*", help="a mutant's id, or a prefix that only it has")
    amount = verify.add_mutually_exclusive_group()
    amount.add_argument(
        "--sample", metavar="N", type=_positive, help="check N random mutants (default: 30, with no ID)"
    )
    amount.add_argument("--all", action="store_true", help="check every mutant")
    verify.add_argument("--format", choices=("text", "json"), default="text", help="json prints the updated record")

    merge = command("merge", "run.merge", "judge the records of all shards as one run", "format strict output")
    merge.add_argument("records", metavar="RECORD", nargs="+")

    report = command("report", "run.report", "show a finished run again", "format from output")
    report.add_argument("run", metavar="RUN", nargs="?", help="a run id or a report.json (default: the latest run)")

    compare = command("compare", "compare.compare", "show what changed between two runs", "json output")
    compare.add_argument("old", metavar="RUN", help="the earlier run: an id or a report.json")
    compare.add_argument("new", metavar="RUN", help="the later run")


def _add_allowlist_commands(command: _AddCommand) -> None:
    review = command("review", "review.review", "decide on the survivors one at a time", "gates by from output")
    review.add_argument("--recheck", action="store_true", help="walk the entries whose function has changed")
    review.add_argument(
        "--since", metavar="REF", help="instead, list the entries changed since the merge base with REF"
    )
    review.add_argument("--format", choices=("markdown", "json"), help="list, and do not ask; markdown needs --since")

    approve = command(
        "approve", "approve.approve", "write entries for survivors", "gate kind by expires from dry output json"
    )
    approve.add_argument("ids", metavar="ID", nargs="*", help="a mutant's id, or a prefix that only it has")
    approve.add_argument("--reason", metavar="TEXT", help="why no test can kill it")
    approve.add_argument("--finding", metavar="ID", help="select the unexcused survivors of this mutant's finding")
    approve.add_argument("--file", metavar="GLOB", help="select the unexcused survivors in these files")
    approve.add_argument("--scope", metavar="NAME", help="select those in this function or type")
    approve.add_argument("--mutator", metavar="NAME", help="select those of this mutator")
    approve.add_argument("--like", metavar="ID", help="select those of the same pattern as this one")
    approve.add_argument("--siblings", action="store_true", help="also approve the same survivors in the other ports")

    baseline = command(
        "baseline", "approve.baseline", "record all current survivors as debt", "by expires from output json"
    )
    baseline.add_argument("gate", metavar="GATE", nargs="?", help="default: every mutation gate")
    baseline.add_argument("--reason", metavar="TEXT", help="for every new entry")
    baseline.add_argument(
        "--grow", action="store_true", help="add to the debt that there is already, and adopt what a branch introduced"
    )

    prune = command(
        "prune",
        "prune.prune",
        "remove stale entries, update the others, resolve conflicts",
        "gates from dry output json",
    )
    prune.add_argument("--follow", action="store_true", help="also apply the moves in which the code is unchanged")
    prune.add_argument("--all", action="store_true", help="with --follow: apply every move, and list it for recheck")

    command("lint", "lint.lint", "check gate files and allowlists against the source, with no tool", "gates json")

    convert = command(
        "import", "import_.import_allowlist", "convert a TOML or JSON allowlist", "gate kind by from dry output json"
    )
    convert.add_argument("file", metavar="FILE", type=Path)
    convert.add_argument(
        "--table", metavar="NAME", default="equivalent", help="the TOML array of tables (default: equivalent)"
    )
    convert.add_argument("--base", metavar="DIR", help="where the items' paths start (default: the gate's path)")


def _add_search_commands(command: _AddCommand) -> None:
    suggest = command(
        "suggest",
        "suggest.suggest",
        "find calls that kill the survivors, and write tests",
        "gate from output json seed",
    )
    suggest.add_argument("ids", metavar="ID", nargs="*", help="only these (default: unexcused survivors and debt)")
    suggest.add_argument("--write", action="store_true", help="add the tests to the project, in new files")
    suggest.add_argument(
        "--calls", metavar="N", type=_positive, default=1000, help="about the most for each mutant (default: 1000)"
    )

    challenge = command(
        "challenge",
        "challenge.challenge",
        "try to refute the entries with the corpus, a command or a search",
        "from output json seed corpus",
    )
    challenge.add_argument("gate", metavar="GATE", nargs="?", help="default: every mutation gate")
    challenge.add_argument("ids", metavar="ID", nargs="*", help="only these mutants (default: all that have an entry)")
    challenge.add_argument(
        "--explore-time",
        metavar="S",
        type=_seconds,
        default=2,
        help="seconds of generated inputs for each (default: 2)",
    )
    challenge.add_argument(
        "--survivors", action="store_true", help="also find inputs that kill unexcused survivors and debt"
    )


def _add_set_up_commands(command: _AddCommand) -> None:
    init = command("init", "init.init", "write gate files for the ports in this repository", "json")
    init.add_argument("folders", metavar="FOLDER", nargs="*", type=Path, help="gate only the ports in these folders")
    init.add_argument("--ci", choices=("github", "gitlab"), help="also write a workflow")
    init.add_argument("--install", action="store_true", help="also install the tools, and run each port's tests once")

    command("doctor", "doctor.doctor", "check that each gate can get to its first mutant", "gates json")

    schema = command(
        "schema", "schema.schema", "print the JSON Schema of a kind of file, or of a command's JSON", "json"
    )
    schema.add_argument("kind", choices=SCHEMAS)
