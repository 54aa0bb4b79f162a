"""The shapes of Python projects that `init` has to gate with no edit."""

import shutil

import pytest
import yaml

from mutagate.adapters.mutmut.project.groups import groups_for_tests
from mutagate.adapters.mutmut.project.installers import find_installer
from mutagate.adapters.mutmut.project.manifests import Manifests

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
    "namespace": ({"requirements.txt": "", "shapes/flat/__init__.py": CODE, "web/__init__.py": CODE, "data/a.py": "", "test_a.py": TEST}, ["web", "shapes"], None),
    "examples": ({"pyproject.toml": PROJECT, "shapes/__init__.py": CODE, "tests/test_a.py": TEST, "examples/__init__.py": "", "examples/test_b.py": TEST}, ["shapes"], ["tests"]),
}  # fmt: skip


@pytest.mark.parametrize(("files", "mutate", "args"), LAYOUTS.values(), ids=LAYOUTS)
def test_finds_the_sources_and_the_tests(repo, files, mutate, args):
    repo.write_all(files)
    assert repo("init").code == 0
    gate = yaml.safe_load(repo.read("gates/python.yaml"))
    assert (gate["mutate"], gate.get("args")) == (mutate, args)


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("manage.py", "os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'site.settings')"),
        ("runtests.py", "os.environ['DJANGO_SETTINGS_MODULE'] = 'site.settings'"),
        ("tox.ini", "[testenv]\ncommands = coverage run -m django test --settings=site.settings {posargs}"),
    ],
)
def test_finds_the_settings_of_djangos_own_test_runner(repo, file, text):
    repo.write_all(LAYOUTS["flat"][0] | {file: text})
    repo("init")
    assert yaml.safe_load(repo.read("gates/python.yaml"))["env"] == {"DJANGO_SETTINGS_MODULE": "site.settings"}


DECLARATIONS = {
    "extra": ({"pyproject.toml": PROJECT + '[project.optional-dependencies]\ntests = ["a"]\ndev = ["b"]\ndocs = ["used"]'}, "pip install --quiet -e .[tests]"),
    "groups": ({"pyproject.toml": '[dependency-groups]\nx = ["a"]\ndev = [{include-group = "x"}, "ruff"]'}, "install --quiet --group=dev"),
    "optional feature": ({"pyproject.toml": PROJECT + '[project.optional-dependencies]\ncli = ["python-used", "b"]'}, "-e .[cli]"),
    "application": ({"pyproject.toml": '[project]\nname = "a"\n[project.optional-dependencies]\ntest = ["b"]'}, "-r pyproject.toml --extra=test"),
    "uv": ({"uv.lock": "", "pyproject.toml": PROJECT + '[dependency-groups]\ntests = ["a"]\ndev = ["b"]'}, "--no-default-groups --frozen --group=tests"),
    "poetry": ({"pyproject.toml": '[tool.poetry.group.test.dependencies]\nb = "~1.2"\n[tool.poetry.group.doc.dependencies]\nc = "1"'}, "poetry install --no-interaction --without=doc --with=test --no-root"),
    "pdm": ({"pyproject.toml": '[tool.pdm.dev-dependencies]\ntest = ["a"]\nlint = ["b"]'}, "pdm install --frozen-lockfile --group=test"),
    "pipenv": ({"Pipfile": "", "Pipfile.lock": ""}, "pipenv sync --dev"),
    "hatch": ({"pyproject.toml": '[tool.hatch.envs.hatch-test]\nextra-dependencies = ["a", "Own"]\n[tool.uv.sources]\nown = {path = "b"}'}, "--quiet a"),
    "tox": ({"tox.ini": "[testenv]\ndeps =\n  a\n  old: b==1\n  -r{toxinidir}/more.txt"}, "--quiet a -r ./more.txt"),
    "files": ({"requirements.txt": "\ufeffa==1\r\n", "requirements-docs.txt": "b", "requirements/testing.in": "c"}, "--quiet -r requirements.txt -r requirements/testing.in"),
    "tox beside a file": ({"tox.ini": "[testenv]\ndeps =\n  a\n  b", "requirements/test.txt": "a"}, "-r requirements/test.txt a b"),
    "namespace": ({"pyproject.toml": PROJECT + '[project.optional-dependencies]\nvault = ["azure-identity"]'}, "-e .[vault]"),
    "setup.py": ({"setup.py": "needs = ['a']\nsetup(name='x', tests_require=needs)"}, "-e . a"),
    "plugins": ({"pyproject.toml": '[dependency-groups]\ntest = ["a"]\nci = ["pytest-flake8"]\ndev = ["pytest-mock"]'}, "--quiet --group=test --group=dev"),
}  # fmt: skip


@pytest.mark.parametrize(("files", "expected"), DECLARATIONS.values(), ids=DECLARATIONS)
def test_the_projects_installer_is_asked_for_what_the_tests_need(repo, files, expected):
    repo.write_all(files)
    installer = find_installer(Manifests(repo.root), [repo.root])
    assert " ".join(installer.command(groups_for_tests(installer.groups, {"used", "azure"}, set()))).endswith(expected)


FORK = {
    "vendor/six/pyproject.toml": PROJECT.replace("shapes", "six"),
    "vendor/six/six.py": "OURS = 1\n",
    "shapes.py": CODE,
    "tests/test_a.py": f"from six import OURS\n{TEST}",
}
WITH_A_LOCAL_SOURCE = {
    "uv": '[project]\nname = "shapes"\nversion = "1"\ndependencies = ["six"]\n[tool.uv.sources]\nsix = {path = "vendor/six"}\n',
    "poetry": '[tool.poetry]\npackage-mode = false\n[tool.poetry.dependencies]\npython = "^3.9"\nsix = {path = "vendor/six"}\n',
}


@pytest.mark.parametrize("manifest", WITH_A_LOCAL_SOURCE.values(), ids=WITH_A_LOCAL_SOURCE)
def test_a_local_source_is_not_taken_from_the_index_and_no_lock_file_is_left(repo, manifest):
    repo.write_all(FORK | {"pyproject.toml": manifest})
    assert "python: ok" in repo("init", "--install").out
    assert not list(repo.root.glob("*.lock"))


def test_pips_index_is_used(repo):
    repo.write_all({"requirements.txt": "", "shapes.py": CODE, "test_a.py": TEST})
    (repo.outside / "index").mkdir()
    repo.monkeypatch.setenv(
        "PIP_CONFIG_FILE", str(repo.write("../pip.conf", f"[global]\nindex-url = {repo.outside.as_uri()}/index"))
    )
    for name in (
        "PIP_FIND_LINKS",
        "PIP_INDEX_URL",
        "PIP_EXTRA_INDEX_URL",
        "UV_INDEX",
        "UV_DEFAULT_INDEX",
        "UV_INDEX_URL",
    ):
        repo.monkeypatch.delenv(name, raising=False)
    assert "pytest was not found in the package registry" in " ".join(
        repo("init", "--install").out.replace("│", "").split()
    )


def test_a_pin_of_the_project_itself_gives_way_and_a_cached_environment_writes_its_version_file(repo):
    repo.write_all({"shapes/__init__.py": f"import shapes._version\n{CODE}", "test_a.py": TEST})
    repo.write("pyproject.toml", PROJECT + '[tool.hatch.build.hooks.version]\npath = "shapes/_version.py"\n')
    repo.write("requirements-test.txt", "shapes==0.1\n")
    assert "python: ok" in repo("init", "--install").out
    (repo.root / "shapes/_version.py").unlink()
    shutil.rmtree(repo.root / "build/mutagate/installed")
    assert "python: ok" in repo("init", "--install").out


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
