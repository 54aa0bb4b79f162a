"""The shapes of Python projects that `init` has to gate with no edit."""

import pytest
import yaml

from mutagate.adapters.mutmut.project.declarations import locked_versions
from mutagate.adapters.mutmut.project.manifests import Manifests
from mutagate.adapters.mutmut.project.requirements import requirements_for_tests, without_unsupported_pytest

CODE = "def is_big(n):\n    return n > 9\n"
TEST = "from shapes import is_big\n\ndef test_big():\n    assert is_big(99)\n"
PROJECT = '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n[project]\nname = "shapes"\nversion = "1"\n'
OTHER_NAMES = ["-o", "python_files=test*.py *_test.py *_tests.py"]

LAYOUTS = {
    "flat": ({"pyproject.toml": PROJECT, "shapes/__init__.py": CODE, "tests/test_a.py": TEST}, ["shapes"], None),
    "src": ({"pyproject.toml": PROJECT, "src/shapes/__init__.py": CODE, "tests/test_a.py": TEST}, ["src"], None),
    "one module": ({"pyproject.toml": PROJECT, "shapes.py": CODE, "release.py": CODE, "test.py": TEST}, ["shapes.py"], OTHER_NAMES),
    "tests inside": ({"setup.py": "setup(name='shapes')", "shapes/__init__.py": CODE, "shapes/tests/test_a.py": TEST}, ["shapes"], None),
    "application": ({"requirements.txt": "", "shapes.py": CODE, "web/__init__.py": CODE, "test_a.py": TEST}, ["web", "shapes.py"], None),
    "src is C": ({"pyproject.toml": PROJECT, "src/a.c": "", "shapes/__init__.py": CODE, "tests/test_a.py": TEST}, ["shapes"], None),
    "examples": ({"pyproject.toml": PROJECT, "shapes/__init__.py": CODE, "tests/test_a.py": TEST, "examples/__init__.py": "", "examples/test_b.py": TEST}, ["shapes"], ["tests"]),
}  # fmt: skip


@pytest.mark.parametrize(("files", "mutate", "args"), LAYOUTS.values(), ids=LAYOUTS)
def test_finds_the_sources_and_the_tests(repo, files, mutate, args):
    repo.write_all(files)
    assert repo("init").code == 0
    gate = yaml.safe_load(repo.read("gates/python.yaml"))
    assert (gate["mutate"], gate.get("args")) == (mutate, args)


DECLARATIONS = {
    "extra": ({"pyproject.toml": PROJECT + '[project.optional-dependencies]\ntests = ["a"]\ndev = ["b"]\ndocs = ["used"]'}, ["-e .", "a"]),
    "groups": ({"pyproject.toml": '[dependency-groups]\nx = ["a"]\ndev = [{include-group = "x"}, "ruff", "sphinx-rtd-theme"]'}, ["a"]),
    "optional feature": ({"pyproject.toml": PROJECT + '[project.optional-dependencies]\ncli = ["python-used", "b"]'}, ["-e .", "python-used"]),
    "poetry": ({"pyproject.toml": '[tool.poetry.dependencies]\npython = "^3"\na = "^0.2.1"\n[tool.poetry.group.test.dependencies]\nb = {version = "~1.2", extras = ["c"]}'}, ["a>=0.2.1,==0.2.*", "b[c]>=1.2,==1.2.*"]),
    "pdm": ({"pyproject.toml": '[tool.pdm.dev-dependencies]\ntest = ["a"]\nlint = ["b"]'}, ["a"]),
    "hatch": ({"pyproject.toml": '[tool.hatch.envs.hatch-test]\nextra-dependencies = ["a"]'}, ["a"]),
    "tox": ({"tox.ini": "[testenv]\ndeps =\n  a\n  old: b==1\n  -r{toxinidir}/more.txt", "more.txt": "c"}, ["a", "c"]),
    "files": ({"requirements.txt": "\ufeffa==1 \\\r\n  --hash=sha256:00\r\nflake8\r\n", "requirements-docs.txt": "b", "requirements/testing.in": "c # why"}, ["a==1", "c"]),
    "setup.py": ({"setup.py": "needs = ['a']\nsetup(name='x', tests_require=needs)"}, ["-e .", "a"]),
    "plugins": ({"pyproject.toml": '[dependency-groups]\ntest = ["a"]\ndev = ["pytest-mock", "pytest-flake8", "b"]'}, ["a", "pytest-mock"]),
}  # fmt: skip


@pytest.mark.parametrize(("files", "expected"), DECLARATIONS.values(), ids=DECLARATIONS)
def test_installs_what_the_tests_need_and_no_linter(repo, files, expected):
    repo.write_all(files)
    assert requirements_for_tests(Manifests(repo.root), {"used"}) == expected


def test_a_lock_file_pins_what_comes_from_an_index_in_one_version(repo):
    packages = [("a", "1", "registry"), ("b", "1", "registry"), ("b", "2", "registry"), ("own", "1", "editable")]
    packages += [("pytest", "6.2.5", "registry")]
    repo.write(
        "uv.lock",
        "".join(f'[[package]]\nname = "{n}"\nversion = "{v}"\nsource = {{{s} = "x"}}\n' for n, v, s in packages),
    )
    assert without_unsupported_pytest(locked_versions([repo.root / "member", repo.root])) == ["a==1"]


def test_three_commands_gate_a_project_that_needs_its_own_metadata(repo):
    repo.write("pyproject.toml", PROJECT + '[dependency-groups]\ntest = ["iniconfig"]\n')
    repo.write(
        "src/shapes/__init__.py",
        f"import importlib.metadata\n\nVERSION = importlib.metadata.version(__name__)\n\n{CODE}",
    )
    repo.write("tests/test_a.py", TEST)
    assert repo("init").code == 0
    assert "python: not checked" in repo("doctor").out
    assert "python: ok" in repo("init", "--install").out
    assert [repo(command).code for command in ("run", "baseline", "run")] == [1, 0, 0]

    repo.write("pyproject.toml", repo.read("pyproject.toml") + "[tool.ruff]\nline-length = 99\n")
    assert "python: ok" in repo("doctor").out
    repo.write("tests/test_b.py", "import six\n")
    first_line, cause = repo("doctor").out.splitlines()[:2]
    assert "`six` is not installed. Declare it in the project's `test` group" in first_line
    assert "No module named 'six'" in cause
    repo.edit("pyproject.toml", '"iniconfig"', '"six"')
    assert "python: not checked" in repo("doctor").out
    assert repo("run").code == 0


def test_writes_no_noxfile_that_the_projects_doctests_would_import(repo):
    config = '[tool.pytest.ini_options]\naddopts = "--doctest-modules"\n'
    repo.write_all({"pyproject.toml": PROJECT + config, "shapes.py": CODE, "test_a.py": TEST})
    assert "No noxfile.py was written" in repo("init").text
    assert not (repo.root / "noxfile.py").exists()
