import random

import pytest

from mutagate.source.positions import CSHARP_BREAKS, JAVASCRIPT_BREAKS, LF, Positions
from mutagate.source.text import normalize
from tests.support import app

PIECES = ["a", " ", "\t", "é", "😀", "中", "\n", "\r\n", "\u2028", "\x85", "\x0c"]


@pytest.mark.parametrize(
    ("unit", "breaks"),
    [("utf-16-le", JAVASCRIPT_BREAKS), ("utf-16-le", CSHARP_BREAKS), ("utf-8", LF), ("characters", LF)],
)
def test_a_tools_position_leads_to_the_character_that_it_means(unit, breaks):
    for seed in range(300):
        rng = random.Random(seed)
        before = rng.choice(["", "\ufeff"]) + "".join(rng.choices(PIECES, k=rng.randrange(30)))
        line, column = 1, 1
        for character in before:
            size = {"utf-16-le": 1 + (ord(character) > 0xFFFF), "utf-8": len(character.encode()), "characters": 1}[unit]
            line, column = (line + 1, 1) if character in breaks else (line, column + size)
        text = normalize(before + "X" + "".join(rng.choices(PIECES, k=5)))
        positions = Positions(text, unit, breaks, counts_bom=before.startswith("\ufeff"))
        assert positions.offset(line, column) == text.index("X"), seed
        assert positions.position(text.index("X")) == (line, column), seed


def test_a_column_past_the_end_is_cut_to_the_line():
    assert Positions("ab\ncd", "characters").offset(1, 99) == 2


def test_the_record_counts_characters_whatever_the_file_is_saved_as(repo):
    plain = app(repo, "const ok = f('😀') > 1;\nconst no = 2 > 1;\n").check()
    repo.write("port/app.ts", "\ufeffconst ok = f('😀') > 1;\r\nconst no = 2 > 1;\r\n".encode())
    assert repo.check()["mutants"] == plain["mutants"]
    assert [(mutant["line"], mutant["column"], mutant["original"]) for mutant in plain.survivors] == [
        (1, 19, ">"),
        (2, 14, ">"),
    ]
