"""The shapes of C# repositories that `init` has to gate with no edit."""

import json

import pytest
import yaml

pytestmark = pytest.mark.needs("dotnet")

LIBRARY = '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net6.0</TargetFramework></PropertyGroup></Project>'


def project_of_tests(package="Microsoft.NET.Test.Sdk", frameworks="net48;net6.0;net8.0"):
    return (
        f'<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFrameworks>{frameworks}</TargetFrameworks></PropertyGroup><ItemGroup>'
        f'<PackageReference Include="{package}"/><ProjectReference Include="..\\..\\src\\Lib\\Lib.csproj"/></ItemGroup></Project>'
    )


@pytest.fixture
def gate_for(repo, dotnet):
    def init(files, runtimes="6.0.36 10.0.1", folder=""):
        repo.monkeypatch.setenv("RUNTIMES", runtimes)
        usual = {"src/Lib/Lib.csproj": LIBRARY, "test/Lib.Tests/Lib.Tests.csproj": project_of_tests()}
        repo.write_all({folder + name: text for name, text in (usual | files).items()})
        assert repo("init").code == 0
        assert [path.name for path in (repo.root / "gates").iterdir()] == ["csharp.yaml"]
        return yaml.safe_load(repo.read("gates/csharp.yaml"))

    return init


def test_a_gate_names_its_project_and_no_benchmark_gets_one(repo, gate_for):
    gate = gate_for({"All.sln": "", "test/Lib.Benchmarks/Lib.Benchmarks.csproj": project_of_tests()})
    assert (gate["project"], gate["mutate"], gate["framework"]) == ("src/Lib/Lib.csproj", ["src/Lib"], "net6.0")
    assert "dotnet-stryker" in json.loads(repo.read(".config/dotnet-tools.json"))["tools"]


def referencing(*names, more=""):
    references = "".join(f'<ProjectReference Include="../../{name}/{name.split("/")[1]}.csproj"/>' for name in names)
    return LIBRARY.replace("</Project>", f"<ItemGroup>{references}{more}</ItemGroup></Project>")


def test_each_library_that_tests_reach_gets_a_gate_and_each_other_project_a_reason(dotnet):
    runner_by_condition = (
        "<Project><ItemGroup Condition=\"$(MSBuildProjectDirectory.Contains('/checks/'))\">"
        '<PackageReference Include="Microsoft.NET.Test.Sdk"/></ItemGroup></Project>'
    )
    dotnet.monkeypatch.setenv("RUNTIMES", "6.0.36")
    dotnet.write_all(
        {
            "Directory.Build.targets": runner_by_condition,
            "checks/Behaviour/Behaviour.csproj": referencing("src/Package", "checks/Dummies"),
            "checks/Dummies/Dummies.csproj": LIBRARY,
            "src/Package/Package.csproj": referencing("src/Core"),
            "src/Package/Page.razor": "@code { int a; }",
            "src/Core/Core.csproj": referencing(more='<Compile Include="../Shared/*.cs"/>'),
            "src/Shared/Linked.cs": "",
            "src/Alone/Alone.csproj": LIBRARY,
            "src/Broken/Broken.csproj": "<Project",
        }
    )
    notes = "\n".join(dotnet("init", "--format", "json").json["notes"])
    assert sorted(path.stem for path in (dotnet.root / "gates").iterdir()) == ["csharp-core", "csharp-package"]
    assert yaml.safe_load(dotnet.read("gates/csharp-core.yaml"))["mutate"] == ["src/Core", "src/Shared/Linked.cs"]
    assert yaml.safe_load(dotnet.read("gates/csharp-core.yaml"))["exclude"] == ["src/Broken/Broken.csproj"]
    for part in ("serves the tests: checks/Dummies", "no test reaches: src/Alone", "MSB4025", "Page.razor"):
        assert part in notes


def test_an_older_sdk_gets_the_tool_that_it_can_run(repo, gate_for):
    repo.monkeypatch.setenv("SDK", "8.0.404")
    gate_for({})
    assert "4.16.0" in repo.read(".config/dotnet-tools.json")


@pytest.mark.parametrize("keys", [{"package": "xunit.v3"}, {"package": "TUnit"}])
def test_chooses_the_testing_platform_where_vstest_fails(gate_for, keys):
    assert gate_for({"test/Lib.Tests/Lib.Tests.csproj": project_of_tests(**keys)})["args"] == ["-t", "mtp"]


def test_rolls_forward_when_no_runtime_of_the_tests_is_installed(gate_for):
    gate = gate_for({}, runtimes="10.0.1")
    assert (gate["framework"], gate["env"]) == ("net8.0", {"DOTNET_ROLL_FORWARD": "Major"})


def test_uses_a_manifest_of_a_parent_folder(repo, gate_for):
    repo.write("dotnet-tools.json", '{"version": 1, "tools": {}}')
    assert gate_for({}, folder="net/")["path"] == "net"
    assert not (repo.root / "net/.config").exists()
    assert "dotnet tool install dotnet-stryker --version 5.1.0)\nThat changes dotnet-tools.json." in repo("init").out
