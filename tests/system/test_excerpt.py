import pytest

from mutagate.system.process.excerpt import failure_excerpt


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (["npm error code EUSAGE", "npm error", "npm error no lock file", "npm error Usage:", "npm error npm ci"], ["npm error no lock file"]),
        (["   _____ _", "⠙ Analysing", "A.cs(1,2): error CS1002: ; expected"], ["A.cs(1,2): error CS1002: ; expected"]),
        (["INFO start", "TypeError: a is null", "    at f (/a.js:1:2)", "    at async g (/b.js:3:4) {", "done"], ["TypeError: a is null", "done"]),
        (["INFO start", "ERROR DryRunExecutor failed:", "\tadds", "ConfigError: a"], ["ERROR DryRunExecutor failed:", "\tadds", "ConfigError: a"]),
        (["ERROR collecting a.py", "    import b", "E   ImportError: b"], ["E   ImportError: b"]),
        ([f"line {number}" for number in range(20)], [f"line {number}" for number in range(5, 20)]),
    ],
)  # fmt: skip
def test_leads_with_the_cause(output, expected):
    assert failure_excerpt(output) == expected
