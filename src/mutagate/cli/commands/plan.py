"""`plan`."""

from argparse import Namespace

from mutagate.actions.plan import plan_work
from mutagate.cli.terminal import Terminal
from mutagate.mutation.work_plan import total_seconds
from mutagate.project.workspace import Workspace
from mutagate.system.text import pluralize


def plan(args: Namespace, terminal: Terminal) -> int:
    workspace = Workspace.find()
    since = None if args.since is None else workspace.git.merge_base(args.since)
    work = plan_work(workspace, args.gates, since, args.shard_seconds, args.max_shards)
    terminal.answer(work)
    for name, gate in work.gates.items():
        terminal.say((f"{name}: ", "bold"), f"about {total_seconds(gate):.0f} s; {gate.plan.why}")
        for cause in gate.plan.causes:
            terminal.say(f"  {cause}")
    terminal.say(f"That calls for {pluralize(work.shards, 'shard')}. `--format json` prints the plan for `run --plan`.")
    return 0
