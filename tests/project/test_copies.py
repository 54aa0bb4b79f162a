"""Private copies, and the user's own tree as a last resort."""

import os
import shutil
import subprocess
import sys
from collections import namedtuple
from pathlib import Path

import pytest

from mutagate.project.copies import change_watch
from mutagate.project.copies.tree import CopyRules
from mutagate.project.copies.workplaces import PrivateCopies
from mutagate.project.gate_file import MutationGate
from mutagate.project.port import Port
from mutagate.project.walk import GeneratedFolders
from mutagate.project.workspace import Workspace
from mutagate.system.errors import MutagateError

HARM = [
    "echo new > litter; mkdir -p a/b; echo new > a/b/c",
    "echo ONE > src/one.txt",
    "rm -r src",
    "mv src elsewhere",
    "rm -r src; echo file > src",
    "rm src/one.txt; mkdir src/one.txt",
    "chmod 000 src/one.txt; chmod 500 src",
    "rm link; ln -s /nowhere link",
    "mv src ../moved; ln -s ../moved src",
    "git reset --hard; git clean -fdx; git commit --allow-empty -m more",
    'rm -rf "$PWD"',
]


def copies_of(repo, root=None, rules=None):
    port = Port(Workspace(root or repo.root), "app", MutationGate(tool="report", path="."), GeneratedFolders())
    scratch = repo.outside / f"scratch-{len(list(repo.outside.iterdir()))}"
    scratch.mkdir()
    return PrivateCopies(port, rules or CopyRules(), 2, scratch, repo.outside / "moved")


def content(root):
    found = {}
    for path in root.rglob("*"):
        if path.relative_to(root).parts[0] != ".git":
            is_link = path.is_symlink()
            found[path.relative_to(root)] = (
                path.readlink() if is_link else (path.stat().st_mode, path.is_file() and path.read_text())
            )
    return found


def shell(script, place):
    env = os.environ | place.env(os.environ)
    return subprocess.run(script, shell=True, cwd=place.root, env=env, capture_output=True, text=True).stdout


@pytest.fixture
def project(repo):
    repo.write_all({"src/one.txt": "one\n", "src/deep/two.txt": "two\n", ".gitignore": ".env\n"})
    (repo.root / "link").symlink_to("src/one.txt")
    repo.commit()
    repo.write_all({".env": "secret", "src/deep/two.txt": "not committed\n"})
    return repo


@pytest.mark.parametrize("is_watched", [True, False])
def test_a_copy_is_put_back_in_order_after_any_harm(project, monkeypatch, is_watched):
    if not is_watched:
        monkeypatch.setattr(change_watch.ChangeWatch, "add", lambda watch, *_: watch.close())
    before, head = content(project.root), project.git("rev-parse", "HEAD")
    with copies_of(project) as copies, copies.lend() as copy:
        for harm in HARM * 2:
            shell(f"touch $TMPDIR/litter; {harm}", copy)
            copy.restore()
            assert (content(copy.root), shell("git rev-parse HEAD", copy), list(copy.temp.iterdir())) == (
                before,
                head,
                [],
            ), harm
    assert (content(project.root), project.git("rev-parse", "HEAD")) == (before, head)


def test_a_copy_has_the_users_history_and_no_remote(project):
    project.git("tag", "v1")
    project.git("remote", "add", "origin", str(project.outside))
    with copies_of(project) as copies, copies.lend() as copy:
        asked = (
            "git describe --tags; git branch --show-current; git status --porcelain; git remote; git config user.name"
        )
        assert shell(asked, copy).splitlines() == ["v1", "main", " M src/deep/two.txt", "tester"]


def test_a_second_run_copies_only_what_changed_and_repairs_what_a_killed_run_left(project):
    with copies_of(project) as copies, copies.lend() as copy:
        untouched = (copy.root / ".env").stat().st_ctime_ns
        copy.write("src/one.txt", b"a mutant")
        shell("echo > litter", copy)
    project.write("src/new.txt", "new")
    shutil.rmtree(project.root / "src/deep")
    with copies_of(project) as copies, copies.lend() as again:
        assert (again.root, content(again.root)) == (copy.root, content(project.root))
        assert (again.root / ".env").stat().st_ctime_ns == untouched


def test_workers_and_runs_never_share_a_copy(project):
    with copies_of(project) as one, copies_of(project) as other, one.lend() as a, one.lend() as b, other.lend() as c:
        assert len({a.root, b.root, c.root}) == len({a.temp, b.temp, c.temp}) == 3


def test_the_copy_of_a_repository_that_is_gone_is_removed(project):
    project.write("../other/file", "")
    with copies_of(project, project.outside / "other") as copies, copies.lend() as copy:
        assert (copy.root / "file").exists()
    shutil.rmtree(project.outside / "other")
    with copies_of(project) as copies, copies.lend():
        assert not copy.root.exists()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells which files are opened")
def test_a_test_runners_cache_is_not_among_the_files_that_tests_read(project):
    caches = ["node_modules/.vite/vitest/results.json", "web/node_modules/.cache/babel/a.json"]
    inputs = ["node_modules/.prisma/client.js", "dist/.vite/manifest.json"]
    project.write_all(dict.fromkeys(caches + inputs, "{}"))
    with copies_of(project) as copies, copies.lend() as copy:
        shell(f"cat .git/HEAD {' '.join(caches + inputs)}", copy)
    assert copies.reads.files == set(inputs)


def test_no_link_and_no_variable_leads_back_to_the_users_files(project):
    project.write_all({".venv/pyvenv.cfg": "", "node_modules/dep/index.js": ""})
    (project.root / "absolute").symlink_to(project.root / "src")
    with copies_of(project) as copies, copies.lend() as copy:
        assert (copy.root / "absolute").resolve() == copy.root / "src"
        assert ((copy.root / ".venv").exists(), (copy.root / "node_modules/dep").is_symlink()) == (False, True)
        env = copy.env({"A": f"{project.root}/out:{project.root}/.venv/bin", "B": f"{project.root}2/x"})
        assert (env["A"], "B" in env) == (f"{copy.root}/out:{project.root}/.venv/bin", False)


def test_around_the_root_only_tracked_files_are_copied(project):
    with copies_of(project, project.root / "src/deep") as copies, copies.lend() as copy:
        assert [(copy.root / name).exists() for name in ("two.txt", "../one.txt", "../../.env")] == [True, True, False]


def test_what_is_held_or_built_outlasts_a_restore(project):
    with copies_of(project, rules=CopyRules(built=GeneratedFolders(names=("obj",)))) as copies, copies.lend() as copy:
        assert not copy.hold()
        shell("mkdir obj; touch obj/a held $TMPDIR/held", copy)
        assert copy.hold()
        shell("touch later", copy)
        paths = (copy.root / "obj/a", copy.root / "held", copy.temp / "held", copy.root / "later")
        copy.restore()
        assert list(map(Path.exists, paths)) == [True, True, True, False]
        copy.release()
        assert list(map(Path.exists, paths)) == [True, False, False, False]


def test_a_full_disk_is_named_before_anything_is_copied(project, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(1))
    with copies_of(project) as copies, pytest.raises(MutagateError) as raised, copies.lend():
        pass
    assert raised.value.code == "disk-full"


def test_a_disk_that_fills_up_is_named_too(project, monkeypatch):
    monkeypatch.setattr(shutil, "copy2", lambda *_, **__: Path("/dev/full").write_text("x"))
    with copies_of(project) as copies, pytest.raises(MutagateError) as raised, copies.lend():
        pass
    assert raised.value.code == "disk-full"


@pytest.mark.parametrize("harm", HARM[:8])
def test_the_users_own_tree_is_put_back_too(project, harm):
    before = content(project.root)
    with copies_of(project) as copies, copies.own_tree.lend() as own:
        shell(harm, own)
    assert content(project.root) == before


def test_nothing_is_deleted_in_the_users_own_tree(project):
    with copies_of(project) as copies, copies.own_tree.lend() as own:
        for text in ("first", "first", "second"):
            shell(f"printf {text} > litter; touch .env", own)
            own.restore()
    assert {path.name: path.read_text() for path in (project.outside / "moved").iterdir()} == {
        "litter": "first",
        "litter.1": "second",
    }
