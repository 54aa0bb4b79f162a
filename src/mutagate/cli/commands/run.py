"""`run`, `check`, `merge` and `report`: the commands that make or show a run record."""

from argparse import Namespace

from mutagate.actions.run import check_gate, load_run, merge_runs, resolve_only_file, run_gates
from mutagate.cli.run_output import show_new_run, show_run
from mutagate.cli.terminal import Terminal
from mutagate.project.run_context import RunOptions
from mutagate.project.workspace import Workspace


def run(args: Namespace, terminal: Terminal) -> int:
    workspace = Workspace.find(args.output_dir)
    names = workspace.gate_names(args.gates)
    options = RunOptions(
        since=None if args.since is None else workspace.git.merge_base(args.since),
        only=tuple(sorted({resolve_only_file(workspace, names, given) for given in args.only})),
        shard=args.shard,
        use_cache=not args.no_cache,
        repeat=args.repeat,
        strict=args.strict,
        timeout=args.timeout,
        workers=args.jobs,
        ports=tuple(args.ports),
        record_decisions=args.record,
    )
    return show_new_run(run_gates(workspace, names, options, terminal.progress), args.format, terminal)


def check(args: Namespace, terminal: Terminal) -> int:
    saved = check_gate(Workspace.find(args.output_dir), args.gate, args.report, strict=args.strict)
    return show_new_run(saved, args.format, terminal)


def merge(args: Namespace, terminal: Terminal) -> int:
    saved = merge_runs(Workspace.find(args.output_dir), args.records, strict=args.strict)
    return show_new_run(saved, args.format, terminal)


def report(args: Namespace, terminal: Terminal) -> int:
    show_run(load_run(Workspace.find(args.output_dir), args.run or args.record), args.format, terminal)
    return 0
