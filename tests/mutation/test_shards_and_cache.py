import json
import random
import sys

import pytest

from tests.stand_ins import marker_tool
from tests.support import app


def shards(repo, count, *options):
    paths = [repo.outside / f"shard-{index}.json" for index in range(1, count + 1)]
    for index, path in enumerate(paths, 1):
        path.write_text(repo("run", "--shard", f"{index}/{count}", "--format", "json", *options).out)
    return paths


def gate_of(path):
    return json.loads(path.read_text())["gates"][0]


@pytest.mark.parametrize("seed", range(8))
def test_shards_are_disjoint_and_merge_to_the_full_run(repo, seed):
    rng = random.Random(seed)
    shapes = [
        "function f{0}() {{\n{1}}}\n",
        "class C{0} {{ size = 1 + 2; m() {{\n{1}}} }}\n",
        "const o{0} = {{ m() {{\n{1}}} }};\n",
        "{1}",
    ]
    app(repo, "")
    for file in range(rng.randint(1, 3)):
        bodies = (
            "".join(f"  a {rng.choice('++><')} {rng.randrange(3)};\n" for _ in range(rng.randint(1, 4)))
            for _ in range(rng.randint(1, 8))
        )
        repo.write(
            f"port/{file}.ts", "".join(rng.choice(shapes).format(n, body) for n, body in enumerate(bodies)) + "b > 1;\n"
        )
    repo.check()
    repo.approve_all()
    repo.write("port/kills", "> 1")
    repo.write("port/new.ts", "c > 9;\n" * (seed % 2))
    full, paths = repo.judged("run", "--strict"), shards(repo, rng.randint(1, 5))
    assert sorted(mutant["id"] for path in paths for mutant in gate_of(path)["mutants"]) == sorted(full.statuses)
    merged = repo.judged("merge", *reversed(paths), "--strict")
    assert {key: merged[key] for key in ("status", "reason", "mutants", "entries", "partial")} == {
        key: full[key] for key in ("status", "reason", "mutants", "entries", "partial")
    }


def test_shards_are_even(repo):
    app(repo, "".join(f"function f{n}() {{\n" + "  a + 1;\n" * (1 + n % 5) + "}\n" for n in range(30)))
    sizes = [len(gate_of(path)["mutants"]) for path in shards(repo, 3)]
    assert max(sizes) - min(sizes) <= 3


def test_merge_refuses_what_is_not_one_whole_run(repo):
    app(repo, "function f() { a + 1; }\nfunction g() { b + 1; }\n").commit()
    first, second = shards(repo, 2)
    assert repo("merge", first, second).code == 0

    def refusal(*paths):
        result = repo("merge", *paths)
        assert result.error == "wrong-shards"
        return result.text

    assert "shard 2/2 of app is missing" in refusal(first)
    assert "shard 1/2 of app is repeated" in refusal(first, first, second)
    old = first.rename(repo.outside / "old.json")
    repo.edit("port/app.ts", "b + 1", "b + 2")
    assert "than this checkout" in refusal(old, second)
    assert "different sources" in refusal(old, shards(repo, 2)[1])
    assert "different splits" in refusal(old, shards(repo, 3)[2])
    repo.edit("gates/app.yaml", sys.executable, "no-such-tool")
    assert "a shard has no result" in refusal(*shards(repo, 2))
    assert repo("merge", repo.write("other.json", "{}")).error == "invalid-record"


def test_shards_of_a_partial_run_merge_to_a_partial_result(repo):
    app(repo, "function f() { a + 1; }\nfunction g() { b + 1; }\n", mutate=["*.ts"]).commit()
    assert repo.judged("merge", *shards(repo, 2, "--since", "HEAD"))["status"] == "skipped"
    repo.edit("port/app.ts", "b + 1", "b + 2")
    merged = repo.judged("merge", *shards(repo, 2, "--since", "HEAD"))
    assert (merged.code, merged["partial"]["parts"]) == (0, {"port/app.ts": ["g"]})


@pytest.fixture
def cached(repo):
    """A gate whose tool has a version, and so a cache, after one run."""
    repo.write("port/src/lib.rs", "fn add(a: i32) -> i32 { a + a }\n")
    repo.write(".gitignore", "ignored.txt\n")
    repo.write("common/data.txt", "")
    repo.gate(
        "app",
        tool="cargo-mutants",
        verify=False,
        path="port",
        inputs=["common"],
        setup=[["touch", str(repo.outside / "set-up")]],
    )
    repo.install("faulty_tool.py", "cargo", "rustc")
    repo.monkeypatch.setenv("STARTED", str(repo.outside / "started"))
    assert repo.judged("run")["reused"] is False
    (repo.outside / "set-up").unlink()
    return repo


def test_an_allowlist_edit_alone_costs_no_run_and_no_set_up(cached):
    cached.write("allowlists/app.yaml", "entries:\n- {file: gone.rs, line: x, mutator: M, replacement: y, reason: why}")
    gate = cached.judged("run")
    assert (gate["reused"], gate.states, gate["tool_version"], (cached.outside / "set-up").exists()) == (
        True,
        ["stale"],
        "27.1.0",
        False,
    )
    assert "reused" in cached("run").out
    assert not cached.judged("run", "--no-cache")["reused"]


@pytest.mark.parametrize(
    "file",
    ["port/src/lib.rs", "port/tests/new.rs", "port/ignored.txt", "common/data.txt", "Cargo.lock"],
)
def test_any_change_that_may_matter_is_a_miss(cached, file):
    cached.write(file, (cached.read(file) if (cached.root / file).exists() else "") + "fn more() {}\n")
    assert not cached.judged("run")["reused"]


def test_another_tool_version_or_a_damaged_entry_is_a_miss(cached):
    next(cached.root.glob("build/mutagate/cache/*.json")).write_text("{")
    assert [cached.judged("run")["reused"] for _ in range(2)] == [False, True]
    cargo = cached.outside / "bin/cargo"
    cargo.write_text(cargo.read_text().replace("27.1.0", "27.2.0"))
    assert not cached.judged("run")["reused"]


def test_the_verdicts_of_a_run_that_ends_in_an_error_are_not_kept(cached):
    cargo = cached.outside / "bin/cargo"
    working = cargo.read_text()
    cargo.write_text(working.replace("CaughtMutant", "Timeout"))
    cached.write("common/data.txt", "new")
    assert cached("run").code == 2
    cargo.write_text(working)
    assert cached("run").code == 0


def test_repeat_names_a_mutant_whose_verdict_varies(repo):
    flip = "import pathlib, sys; k = pathlib.Path('kills'); k.write_text('' if k.read_text() else 'a > 1'); exec(open(sys.argv.pop(1)).read())"
    tool = [sys.executable, "-c", flip, marker_tool.__file__, str(repo.outside / "run.json")]
    app(repo, "a > 1;\n", command=tool).write("port/kills", "")
    result = repo("run", "--repeat", "3")
    assert (result.code, result.out.count("detected in 2 of 3 runs")) == (1, 1)


def test_compare(repo):
    app(repo, "a > 1;\nb > 1;\nc > 1;\n").write("port/kills", "a >")
    old = repo("run", "--format", "json").json["run_id"]
    repo.write("port/app.ts", "\n\na > 1;\nb > 1;\nd > 1;\n")
    repo.write("port/kills", "b >")
    repo("run")
    [gate] = repo("compare", old, "latest", "--format", "json").json["gates"]
    assert [[m["line"] for m in gate[key]] for key in ("newly_surviving", "newly_killed", "added", "removed")] == [
        [3],
        [4],
        [5],
        [3],
    ]
    assert "1 newly surviving, 1 newly killed, 1 added, 1 removed" in repo("compare", old, "latest").out


def test_shards_that_leave_a_function_out_do_not_merge(repo):
    app(repo, "".join(f"function f{n}(a) {{\n  return a + {n};\n}}\n" for n in range(6)))
    paths = shards(repo, 2)
    record = json.loads(paths[0].read_text())
    [gate] = record["gates"]
    gate["partial"]["parts"]["port/app.ts"].pop()
    paths[0].write_text(json.dumps(record))
    result = repo("merge", *paths)
    assert (result.code, "port/app.ts" in result.text) == (2, True)
