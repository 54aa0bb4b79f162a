"""A `dotnet` that replays the recording in $RECORDING, and notes how it was called in $CALLS."""

import json
import os
import sys
from pathlib import Path

if sys.argv[1:] == ["--list-runtimes"]:
    print("\n".join(f"Microsoft.NETCore.App {version} [/dotnet]" for version in os.environ["RUNTIMES"].split()))
    sys.exit()
recording, root, arguments = Path(os.environ["RECORDING"]), os.environ["REPLAY_ROOT"], sys.argv[1:]
run = json.loads((recording / "run.json").read_text())

if arguments == ["--version"]:
    print("10.0.401")
elif arguments[:2] == ["tool", "list"]:
    manifest = Path(root, "ports/csharp/.config/dotnet-tools.json")
    local = json.loads(manifest.read_text())["tools"] if manifest.exists() else {}
    tools = json.loads(os.environ.get("GLOBAL_TOOLS", "{}")) if "-g" in arguments else local
    print(json.dumps({"version": 1, "data": [{"packageId": name, **tool} for name, tool in tools.items()]}))
else:
    config = json.loads(Path(arguments[arguments.index("-f") + 1]).read_text())["stryker-config"]
    Path(os.environ["CALLS"]).write_text(json.dumps({"argv": arguments, "cwd": str(Path.cwd()), "config": config}))
    for name, stream in (("stdout.txt", sys.stdout), ("stderr.txt", sys.stderr)):
        if (recording / name).exists():
            stream.write((recording / name).read_text().replace("/repo", root))
    if run["report"]:
        reports = Path(arguments[arguments.index("-O") + 1], "reports")
        reports.mkdir(parents=True)
        (reports / f"{config.get('report-file-name', 'mutation-report')}.json").write_text(
            (recording / run["report"]).read_text().replace("/repo/", f"{root}/")
        )
    sys.exit(run["exit_code"])
