"""`run`, `check`, `merge` and `report`: the commands that make or show a run record."""

from argparse import Namespace

from mutagate.actions.focus import FocusRequest, find_focus
from mutagate.actions.load import load_ports
from mutagate.actions.run import SavedRun, check_gate, load_run, merge_runs, resolve_only_file, run_gates
from mutagate.cli.run_output import show_new_run, show_run
from mutagate.cli.terminal import Terminal
from mutagate.project.run_context import Exploration, RunOptions
from mutagate.project.selection import Target
from mutagate.project.workspace import Workspace
from mutagate.render import labels
from mutagate.system.errors import Code, MutagateError

_EXPLORE_SECONDS = 30


def run(args: Namespace, terminal: Terminal) -> int:
    workspace = Workspace.find(args.output_dir)
    names = workspace.gate_names(args.gates)
    focus = _find_focus(args, workspace)
    if focus is not None:
        names = list(focus)
    if args.plan and (args.since or args.only):
        raise MutagateError(Code.BAD_ARGUMENT, "--plan says what to test. Give --since to `mutagate plan` instead.")
    options = RunOptions(
        since=None if args.since is None else workspace.git.merge_base(args.since),
        only=tuple(sorted({resolve_only_file(workspace, names, given) for given in args.only})),
        focus=focus,
        shard=args.shard,
        work_plan=args.plan,
        use_cache=not args.no_cache,
        repeat=args.repeat,
        strict=args.strict,
        explain=args.explain,
        max_time=args.max_time,
        timeout=args.timeout,
        workers=args.jobs,
        ports=tuple(args.ports),
        record_decisions=args.record,
        exploration=_exploration(args),
    )
    saved = run_gates(workspace, names, options, terminal.progress)
    if focus is not None and args.format == "text":
        _show_outcomes(saved, terminal)
    return show_new_run(saved, args.format, terminal)


def _exploration(args: Namespace) -> Exploration | None:
    if args.explore or args.explore_time or args.add_to_corpus:
        return Exploration(args.explore_time or _EXPLORE_SECONDS, args.seed, args.add_to_corpus)
    return None


def _find_focus(args: Namespace, workspace: Workspace) -> dict[str, tuple[Target, ...]] | None:
    request = FocusRequest(args.mutant, args.scope, args.survivors)
    if not any(request):
        return None
    if args.since or args.only or args.shard or args.plan:
        message = "--mutant, --scope and --survivors say what to test. Leave out --since, --only, --shard and --plan."
        raise MutagateError(Code.BAD_ARGUMENT, message)
    focus = find_focus(load_ports(workspace, args.gates), request)
    if not focus:
        raise MutagateError(Code.UNKNOWN_MUTANT, "the latest result has no unexcused survivor. Run the whole gate.")
    return focus


def _show_outcomes(saved: SavedRun, terminal: Terminal) -> None:
    for gate in saved.record.gates:
        for mutant in gate.mutants:
            style = "red" if mutant.verdict == "unexcused" else "green"
            terminal.say(
                (mutant.id, "yellow"),
                f"  {mutant.location}  {labels.change(mutant)}  ",
                (labels.outcome(mutant), style),
            )


def check(args: Namespace, terminal: Terminal) -> int:
    saved = check_gate(Workspace.find(args.output_dir), args.gate, args.report, strict=args.strict)
    return show_new_run(saved, args.format, terminal)


def merge(args: Namespace, terminal: Terminal) -> int:
    saved = merge_runs(Workspace.find(args.output_dir), args.records, strict=args.strict)
    return show_new_run(saved, args.format, terminal)


def report(args: Namespace, terminal: Terminal) -> int:
    show_run(load_run(Workspace.find(args.output_dir), args.run or args.record), args.format, terminal)
    return 0
