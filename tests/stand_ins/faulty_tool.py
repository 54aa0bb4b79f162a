"""Every mutation tool at once, by the name it is called under. It reports one killed mutant, unless $FAULT says otherwise."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

name, arguments, fault = Path(sys.argv[0]).name, sys.argv[1:], os.environ.get("FAULT")
name = "mutmut" if arguments[:2] == ["-m", "mutmut"] else name
old = fault == "old version"


def option(flag):
    return arguments[arguments.index(flag) + 1]


def elements(file):
    source = Path(file).read_text()
    column = source.index("+") + 1
    location = {"start": {"line": 1, "column": column}, "end": {"line": 1, "column": column + 1}}
    mutant = {"id": "1", "mutatorName": "Arithmetic", "replacement": "-", "location": location, "status": "Killed"}
    return json.dumps({"schemaVersion": "2", "files": {file: {"source": source, "mutants": [mutant]}}})


def reports():
    """Each file that a good run writes. The last one is the report proper."""
    if name == "mutmut":
        spans = {"x_add__mutmut_orig": [1, 1], "x_add__mutmut_1": [2, 2]}
        return {
            "mutants/src/a.py": "def x_add__mutmut_orig(a): return a + a\ndef x_add__mutmut_1(a): return a - a\n",
            "mutants/src/a.py.spans": json.dumps({"spans": spans}),
            "mutants/mutmut-stats.json": "{}",
            "mutants/src/a.py.meta": json.dumps({"exit_code_by_key": {"a.x_add__mutmut_1": 1}}),
        }
    if name == "stryker":
        return {re.search(r'"fileName": "(.*?)"', Path(arguments[1]).read_text())[1]: elements("src/a.ts")}
    if name == "dotnet":
        return {f"{option('-O')}/reports/mutation-report.json": elements("A.cs")}
    if name == "gremlins":
        mutation = {"type": "ARITHMETIC_BASE", "status": "KILLED", "line": 3, "column": 32}
        return {option("-o"): json.dumps({"files": [{"file_name": "a.go", "mutations": [mutation]}]})}
    if name == "cargo":
        span = {"start": {"line": 1, "column": 27}, "end": {"line": 1, "column": 28}}
        mutant = {"file": "src/lib.rs", "span": span, "replacement": "-", "genre": "BinaryOperator"}
        outcomes = {"outcomes": [{"scenario": {"Mutant": mutant}, "summary": "CaughtMutant"}], "total_mutants": 1}
        return {f"{option('--output')}/mutants.out/outcomes.json": json.dumps(outcomes)}
    if name == "mvn":
        print(f"[INFO] --- pitest-maven:{'1.4.0' if old else '1.25.9'}:mutationCoverage (default-cli) ---")
        fields = "<sourceFile>A.java</sourceFile><mutatedClass>A</mutatedClass><lineNumber>1</lineNumber><mutator>Math</mutator>"
        return {
            "target/pit-reports/mutations.xml": f"<mutations><mutation status='KILLED'>{fields}</mutation></mutations>"
        }
    return {"out.json": elements("a.ts").replace('"2"', '"9"' if old else '"2"')}


def evaluation():
    """What MSBuild says of a library, or of its tests."""
    is_test = arguments[1].endswith("Tests.csproj")
    properties = dict.fromkeys(arguments[2].removeprefix("-getProperty:").split(","), "")
    properties |= {"TargetFramework": "net10.0", "TargetPath": "bin/A.dll", "IsTestProject": str(is_test)}
    items = {"Compile": [], "ProjectReference": [], "PackageReference": []}
    if is_test:
        items["ProjectReference"] = [{"FullPath": "../A.csproj"}]
    else:
        items["Compile"] = [{"FullPath": "A.cs"}]
    return json.dumps({"Properties": properties, "Items": items})


def answer_probes():
    version = "0.1.0" if old else None
    if name == "go" and arguments[0] != "test":
        real = subprocess.run([os.environ["REAL_GO"], *arguments], stdout=subprocess.PIPE, text=True, check=False)
        said = re.sub(r'"go1\.[^"]*"', '"go1.12"', real.stdout) if old else real.stdout
        print(said[: len(said) // 2] if fault == "cut report" and arguments[0] == "list" else said)
        sys.exit(real.returncode)
    if name == "python":
        print(f"mutmut-{version or '3.8.1'}.dist-info")
    elif arguments[:2] == ["tool", "list"]:
        print(json.dumps({"data": [{"packageId": "dotnet-stryker", "version": version or "5.1.0"}]}))
    elif name == "dotnet" and arguments[0] != "stryker":
        print(evaluation() if arguments[0] == "msbuild" else "10.0.401")
    elif "--version" in arguments:
        print(name, version or {"gremlins": "0.6.0", "cargo": "27.1.0"}.get(name, "1.0"))
    else:
        return
    sys.exit()


def misbehave():
    sleeper = [sys.executable, "-c", "import time; time.sleep(300)"]
    if fault in ("grandchildren", "hang"):
        subprocess.Popen(sleeper)
        subprocess.Popen(sleeper, start_new_session=True)
    Path(os.environ["STARTED"]).touch()
    if fault == "hang":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        time.sleep(300)
    elif fault == "no report":
        sys.exit()
    elif fault == "flood":
        for _ in range(1100):
            sys.stdout.buffer.write(b"x" * 2**20)
    elif fault == "invalid UTF-8":
        sys.stdout.buffer.write(b"\xff\xfe\x00\x1b[2J\n::error::boom\n")
    elif fault == "environment":
        print(dict(os.environ))
    elif fault == "overlap":
        with Path(os.environ["STARTED"] + ".busy").open("x"):  # fails if another run is in here
            time.sleep(0.5)
        Path(os.environ["STARTED"] + ".busy").unlink()


answer_probes()
misbehave()
if name == "go":
    subprocess.run([os.environ["REAL_GO"], *arguments], check=True)
else:
    written = reports()
    for path, text in written.items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text[: len(text) // 2] if fault == "cut report" and path == list(written)[-1] else text)
if fault == "source edited":
    with Path(os.environ["SOURCE"]).open("a") as source:
        source.write("\n")
if fault == "killed":
    os.kill(os.getpid(), signal.SIGKILL)
