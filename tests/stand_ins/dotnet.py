"""A `dotnet` whose Stryker.NET replays the recording in $RECORDING. It notes each call in $CALLS.

MSBuild is the real one, at $REAL_DOTNET. Packages cannot be had, so only $RESTORES makes it restore.
"""

import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

arguments, real = sys.argv[1:], os.environ["REAL_DOTNET"]
root = next(folder for folder in (Path.cwd(), *Path.cwd().parents) if (folder / ".git").exists())


def note(**facts):
    with Path(os.environ["CALLS"]).open("a") as calls:
        calls.write(json.dumps({"argv": arguments, "cwd": str(Path.cwd()), "root": str(root), **facts}) + "\n")


def evaluate():
    """Most tests ask about the same few projects, so the answers are shared."""
    project = Path(arguments[1])
    settings = [path.read_text() for path in (project, *sorted(root.rglob("*.pro[pj]*"))) if path.is_file()]
    sources = sorted(str(path) for path in project.parent.rglob("*.cs"))
    key = json.dumps([arguments, settings, sources]).replace(str(root), "/repo")
    kept = Path(os.environ["ANSWERS"], hashlib.sha256(key.encode()).hexdigest())
    if not kept.exists():
        answer = subprocess.run([real, *arguments], capture_output=True, text=True, check=False)
        if answer.returncode:
            sys.exit(answer.stdout + answer.stderr)
        kept.with_suffix(f".{os.getpid()}").write_text(answer.stdout.replace(str(root), "/repo"))
        kept.with_suffix(f".{os.getpid()}").replace(kept)
    print(kept.read_text().replace('"/repo/', f'"{root}/'))


def replay():
    recording = Path(os.environ["RECORDING"])
    run = json.loads((recording / "run.json").read_text())
    if "--help" not in arguments:
        config = json.loads(Path(arguments[arguments.index("-f") + 1]).read_text())["stryker-config"]
        note(config=config, solution=Path(arguments[arguments.index("-s") + 1]).read_text())
    for name in os.environ.get("TOOL_EMPTIES", "").split():
        (root / name).write_text("")
    for name, stream in (("stdout.txt", sys.stdout), ("stderr.txt", sys.stderr)):
        if (recording / name).exists():
            stream.write((recording / name).read_text().replace("/repo", str(root)))
    if run["report"]:
        reports = Path(arguments[arguments.index("-O") + 1], "reports")
        reports.mkdir(parents=True)
        (reports / f"{config.get('report-file-name', 'mutation-report')}.json").write_text(
            (recording / run["report"]).read_text().replace("/repo/", f"{root}/")
        )
    sys.exit(run["exit_code"])


if arguments == ["--list-runtimes"]:
    print("\n".join(f"Microsoft.NETCore.App {version} [/dotnet]" for version in os.environ["RUNTIMES"].split()))
elif arguments == ["--version"]:
    print(os.environ.get("SDK", "10.0.401"))
elif arguments[:2] == ["tool", "list"]:
    manifest = root / "ports/csharp/.config/dotnet-tools.json"
    local = json.loads(manifest.read_text())["tools"] if manifest.exists() else {}
    tools = json.loads(os.environ.get("GLOBAL_TOOLS", "{}")) if "-g" in arguments else local
    print(json.dumps({"version": 1, "data": [{"packageId": name, **tool} for name, tool in tools.items()]}))
elif arguments[0] == "stryker":
    replay()
elif arguments[0] == "msbuild":
    note()
    evaluate()
elif arguments[0] != "restore" or "RESTORES" in os.environ:
    note()
    os.execv(real, [real, *arguments])
