import pytest

from mutagate.system.redaction import redactor


@pytest.mark.parametrize(
    ("name", "value", "is_hidden"),
    [
        ("GITHUB_WORKFLOW", "mutagate", False),
        ("GITHUB_JOB", "Run the gates", False),
        ("DB_PASSWORD", "mutagate", True),
        ("ANYTHING", "c4Fe9x01Zq", True),
    ],
)
def test_ordinary_words_stay_unless_the_name_suggests_a_secret(name, value, is_hidden):
    assert (value not in redactor({name: value})(f"build/{value}/envs")) == is_hidden
