"""A repository's own test data as the corpus: reading it, adding to it, and what a branch takes from it."""

import json

import pytest

from mutagate.parity.cases.appending import add_case
from mutagate.parity.cases.corpus import Corpus
from mutagate.parity.cases.weakenings import case_weakenings
from mutagate.parity.config import KnownDifference, ParityGate, Scenario, ScenarioFile
from mutagate.parity.known import ports_known_to_differ
from mutagate.project.workspace import Workspace
from mutagate.system.errors import MutagateError

FILES = {
    "cases.yml": "# kept\n- text: 'a b'\n  result: \"x\"  # too\n\n- text: c\n  result: y\n",
    "cases.json": '[\n  {"text": "a b", "result": "x"},\n  {"text": "c", "result": "y"}\n]\n',
    "cases.jsonl": '{"text": "a b", "result": "x"}\n\n{"text":"c","result":"y"}',
    "cases.csv": "Text,result\na b,x\n,\nc,y\n",
}
AS_SAVED = {
    "plain": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
}
AWKWARD = "\t\"quoted\", 'and' #: \\ \u0085\ufeff😀\n- next"


def corpus_of(root, cases, **keys):
    scenario = Scenario(kind="corpus", cases=cases, **{"input": "text", "expected": "result"} | keys)
    return Corpus(root, ScenarioFile("corpus", root / "corpus.yaml", scenario))


def contents(corpus):
    return [(case.input, case.expected_json and json.loads(case.expected_json)) for case in corpus.cases]


@pytest.mark.parametrize("saved", AS_SAVED)
@pytest.mark.parametrize("name", FILES)
def test_each_format_is_read_and_a_new_case_changes_none_of_its_bytes(tmp_path, name, saved):
    before = AS_SAVED[saved](FILES[name]).encode()
    (tmp_path / name).write_bytes(before)
    assert contents(corpus_of(tmp_path, name)) == [("a b", "x"), ("c", "y")]

    add_case(corpus_of(tmp_path, name), AWKWARD, "no")
    add_case(corpus_of(tmp_path, name), AWKWARD, "no")
    assert contents(corpus_of(tmp_path, name)) == [("a b", "x"), ("c", "y"), (AWKWARD, "no")]
    after, kept = (tmp_path / name).read_bytes(), len(before.rstrip(b"]\r\n"))
    assert after.startswith(before[:kept])
    assert after.endswith(before[kept:])


def test_nested_cases_inherit_the_fields_around_them(tmp_path):
    (tmp_path / "a.yml").write_text("- text: a\n  tests:\n    - {n: 1, result: x}\n    - {n: 2, result: y}\n")
    keys = {"each": "tests", "input": ["text", "n"]}
    add_case(corpus_of(tmp_path, "*.yml", **keys), {"text": "b", "n": 3}, "z")
    assert contents(corpus_of(tmp_path, "*.yml", **keys)) == [
        ({"text": "a", "n": 1}, "x"),
        ({"text": "a", "n": 2}, "y"),
        ({"text": "b", "n": 3}, "z"),
    ]


def test_where_each_case_has_a_file_a_new_one_gets_its_own(tmp_path):
    (tmp_path / "first.yaml").write_text("---\ntext: a\nresult: x\n")
    add_case(corpus_of(tmp_path, "*.yaml"), "b", "y")
    assert (tmp_path / "first.yaml").read_text() == "---\ntext: a\nresult: x\n"
    assert sorted(contents(corpus_of(tmp_path, "*.yaml"))) == [("a", "x"), ("b", "y")]


@pytest.mark.parametrize(
    ("name", "text", "line", "named"),
    [
        ("a.yml", "- {text: a, result: x}\n- {txt: b, result: y}\n", 2, "`text`"),
        ("a.yml", "- {text: a, result: x}\n\n- just words\n", 3, "`text`"),
        ("a.json", '[\n{"text": "a", "result": 1},\n{"text": "b"}]', 3, "`result`"),
        ("a.jsonl", '{"text": "a", "result": 1}\n{"text": ', 2, "JSON"),
        ("a.csv", "text;result\na;x\n", 2, "commas"),
        ("a.json", "[]", 1, "no case"),
    ],
)
def test_an_unexpected_shape_is_named_with_its_file_line_and_field(tmp_path, name, text, line, named):
    (tmp_path / name).write_text(text)
    with pytest.raises(MutagateError, match=f"{name}:{line}\\b.*{named}"):
        contents(corpus_of(tmp_path, name))


def test_a_case_may_lack_an_input_field_but_not_every_case(tmp_path):
    (tmp_path / "a.yml").write_text("- {text: a, result: x}\n- {text: b, flags: 1, result: y}\n")
    assert contents(corpus_of(tmp_path, "a.yml", input=["text", "flags"]))[0] == ({"text": "a"}, "x")
    with pytest.raises(MutagateError, match=r"a\.yml:1.*`flag`"):
        contents(corpus_of(tmp_path, "a.yml", input=["text", "flag"]))


def test_a_glob_that_leaves_the_repository_or_matches_nothing_is_an_error(tmp_path):
    with pytest.raises(MutagateError, match="outside the repository"):
        corpus_of(tmp_path, "../*.yml")
    with pytest.raises(MutagateError, match="matches no file"):
        contents(corpus_of(tmp_path, "*.yml"))


def test_a_cell_of_csv_is_compared_in_the_type_of_the_decision(tmp_path):
    (tmp_path / "a.csv").write_text("text,result\na,1\nb,TRUE\n")
    corpus = corpus_of(tmp_path, "a.csv")
    number, truth = corpus.cases
    assert [corpus.differences(*pair) for pair in ((number, 1), (number, "1"), (truth, True))] == [[], [], []]
    assert corpus.differences(number, True) != []


def test_a_removed_or_changed_case_is_a_weakening_and_a_moved_or_added_one_is_not(repo):
    repo.write("scenarios/a.yaml", "kind: corpus\ncases: '{root}/data/*.yml'\ninput: text\nexpected: result\n")
    repo.write("data/a.yml", "".join(f"- {{text: {text}, result: x}}\n" for text in ("moved", "gone", "changed")))
    repo.commit()
    repo.write("data/a.yml", "- {text: added, result: x}\n- {text: changed, result: y}\n")
    repo.write("data/b.yml", "- result: 'x'\n  text: moved\n")
    gate = ParityGate(tool="parity", reference="a", scenarios="scenarios", ports={"a": None})
    weakenings = case_weakenings(Workspace(repo.root), "HEAD", "parity", gate)
    assert [(item.file, item.line, item.code) for item in weakenings] == [
        ("data/a.yml", 2, ('- "changed" → "x"', '+ "changed" → "y"')),
        ("data/a.yml", 2, ('- "gone" → "x"',)),
    ]


@pytest.mark.parametrize(
    ("known", "value", "exempt"),
    [
        ({"matches": "\\t"}, {"text": ["a\tb"]}, {"a", "b"}),
        ({"matches": "\\t"}, {"text": "a b"}, set()),
        ({"input": 1, "ports": ["b"]}, 1, {"b"}),
        ({"input": 1}, True, set()),
        ({"numbers_beyond": 10}, [1, -11], {"a", "b"}),
        ({"numbers_beyond": 10}, [10], set()),
        ({"numbers_beyond": 10, "matches": "x"}, [11, "y"], set()),
    ],
)
def test_a_known_difference_exempts_only_what_it_names(known, value, exempt):
    scenario = Scenario(kind="corpus", known=[KnownDifference(reason="They differ.", **known)])
    assert ports_known_to_differ(scenario, value, ["a", "b"]) == exempt
