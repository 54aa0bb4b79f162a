"""Driving mutagate as a user would, in a repository of the test's own."""

import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
import time
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest
import yaml

from mutagate.cli import main
from tests.stand_ins import marker_tool

PROJECT = Path(__file__).parents[1]
REASON = "Both sides give the same result."
BUILT = shutil.ignore_patterns("node_modules", "dist", "bin", "obj", "__pycache__", ".pytest_cache")

LIVE_PORTS = [
    "python",
    pytest.param("go", marks=pytest.mark.needs("go")),
    pytest.param("typescript", marks=pytest.mark.needs("node", "npm")),
]


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def text(self):
        return self.out + self.err

    @property
    def error(self):
        """The code of the error that ended the command."""
        assert self.code == 2, self.text
        return re.search(r" \[([a-z][a-z0-9-]+)\]$", self.text, re.MULTILINE)[1]

    @property
    def json(self):
        return json.loads(self.out)


class Judged(dict):
    """A gate of a run record, with the exit code."""

    code: int

    @property
    def error(self):
        """The code of the error that ended the gate, which its message must show too."""
        assert self.code == 2, self["status"]
        assert f"[{self['error_code']}]" in self["reason"]
        return self["error_code"]

    @property
    def survivors(self):
        return [mutant for mutant in self["mutants"] if mutant["verdict"] == "unexcused"]

    @property
    def states(self):
        return [entry["state"] for entry in self["entries"]]

    @property
    def statuses(self):
        return {mutant["id"]: mutant["status"] for mutant in self["mutants"]}

    @property
    def said(self):
        return " ".join([self["reason"] or "", *self["notes"]])


class Repo:
    def __init__(self, root, monkeypatch, capfd):
        self.root, self.monkeypatch, self.capfd = root, monkeypatch, capfd
        self.outside = root.parent
        self.git("init", "-q", "-b", "main")
        self.git("config", "user.name", "tester")
        self.git("config", "user.email", "tester@example.invalid")

    def __call__(self, *arguments):
        self.capfd.readouterr()
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as exit:
            code = exit.code
        result = Result(code, *self.capfd.readouterr())
        assert "[internal-error]" not in result.text, _tracebacks(result.text)
        return result

    def judged(self, *arguments):
        result = self(*arguments, "--format", "json")
        assert result.out, result.err
        [gate] = result.json["gates"]
        judged = Judged(gate)
        judged.code = result.code
        return judged

    def start(self, *arguments, **options):
        command = [sys.executable, "-m", "mutagate", *map(str, arguments)]
        return subprocess.Popen(
            command, cwd=self.root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
        )

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return path

    def write_all(self, files):
        for name, content in files.items():
            self.write(name, content.encode())

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def edit(self, name, old, new, count=1):
        text = self.read(name)
        assert old in text, f"{name} does not hold {old!r}"
        self.write(name, text.replace(old, new, count).encode())

    def gate(self, name, **keys):
        self.write(f"gates/{name}.yaml", yaml.safe_dump(keys, sort_keys=False))

    def entries(self, name="app"):
        return yaml.safe_load(self.read(f"allowlists/{name}.yaml"))["entries"] or []

    def add_port(self, name):
        shutil.copytree(PROJECT / "ports" / name, self.root / "ports" / name, ignore=BUILT)
        self.write(f"allowlists/{name}.yaml", (PROJECT / f"allowlists/{name}.yaml").read_bytes())

    def add_tree(self, name):
        shutil.copytree(PROJECT / "tests/trees" / name, self.root / "port")

    def git(self, *arguments, check=True):
        return subprocess.run(["git", *arguments], cwd=self.root, check=check, capture_output=True, text=True).stdout

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "change", "--allow-empty")

    def install(self, script, *names):
        """Puts a stand-in on PATH under each name."""
        folder = self.outside / "bin"
        folder.mkdir(exist_ok=True)
        for name in names:
            (folder / name).write_text(f"#!{sys.executable}\n" + (PROJECT / "tests/stand_ins" / script).read_text())
            (folder / name).chmod(0o755)
        self.monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)

    def check(self, *options, name="app"):
        """Judges what the marker tool makes of port/ as it is now."""
        return self.judged("check", name, "--report", self.marked_report(), *options)

    def marked_report(self):
        report = self.outside / "report.json"
        report.write_text(json.dumps(marker_tool.report(self.root / "port")))
        return report

    def approve_all(self, *options, name="app", reason=REASON):
        result = self("approve", name, "--file", "**", "--reason", reason, *options)
        assert result.code == 0, result.text


def app(repo, source, file="app.ts", **keys):
    """A gate `app` for the marker tool, with one mutant elsewhere that is killed."""
    repo.write(f"port/{file}", source)
    repo.write("port/other.ts", "export const sum = (a, b) => a + b;\n")
    command = [sys.executable, marker_tool.__file__, str(repo.outside / "run.json")]
    repo.gate("app", **{"tool": "report", "path": "port", "command": command, "report": command[-1]} | keys)
    return repo


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def tree_state(root):
    """Every byte of a repository but its build folder. git rewrites its index when it finds only new times there."""
    paths = [path for path in root.rglob("*") if path.relative_to(root).parts[0] != "build"]
    return {path: path.is_file() and path.read_bytes() for path in paths if path != root / ".git/index"}


def processes_under(folder):
    """The live processes, other than this one, whose working folder is in `folder`."""
    found = psutil.process_iter(["cwd", "status", "cmdline"])
    return [p.info["cmdline"] for p in found if p.pid != os.getpid() and (p.info["cwd"] or "").startswith(str(folder))]


def _tracebacks(text):
    return (
        "\n".join(Path(path).read_text() for path in re.findall(r"with (\S+\.log)", text) if Path(path).exists())
        or text
    )
