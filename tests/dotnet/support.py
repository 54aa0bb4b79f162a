"""Recordings of Stryker.NET, and a console program in the place of xUnit."""

import json

from tests.support import PROJECT

RECORDINGS = PROJECT / "tests/recordings"
TESTS = "ports/csharp/tests/Turnstile.Tests"
NO_PACKAGE_SOURCES = "<configuration><packageSources><clear /></packageSources></configuration>"
CONSOLE_PROJECT = """\
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <UseAppHost>false</UseAppHost>
    <InvariantGlobalization>true</InvariantGlobalization>
    <IsTestingPlatformApplication>true</IsTestingPlatformApplication>
  </PropertyGroup>
  <ItemGroup>
    <ProjectReference Include="../../src/Turnstile/Turnstile.csproj" />
    <Using Include="Xunit" />
  </ItemGroup>
</Project>
"""


def with_console_suite(repo):
    """The port's own tests then build and run with the real SDK."""
    repo.write(f"{TESTS}/Turnstile.Tests.csproj", CONSOLE_PROJECT)
    repo.write(f"{TESTS}/Xunit.cs", (PROJECT / "tests/stand_ins/Xunit.cs").read_bytes())
    repo.write("nuget.config", NO_PACKAGE_SOURCES)
    repo.monkeypatch.setenv("RESTORES", "yes")
    return repo


def with_report_changed(repo, name, change):
    report = json.loads((RECORDINGS / name / "mutation-report.json").read_text())
    change(report)
    repo.write("../recording/mutation-report.json", json.dumps(report))
    repo.write("../recording/run.json", (RECORDINGS / name / "run.json").read_bytes())
    repo.monkeypatch.setenv("RECORDING", str(repo.outside / "recording"))


def calls(repo, command):
    noted = map(json.loads, (repo.outside / "calls").read_text().splitlines())
    return [call for call in noted if call["argv"][0] == command]


def call(repo):
    """The last start of the tool."""
    return calls(repo, "stryker")[-1]


def where(gate):
    assert gate["complete"], gate.said
    return [
        (mutant["file"].removeprefix("ports/csharp/src/"), mutant["scope"], mutant["original"])
        for mutant in gate.survivors
    ]
