import pytest

from tests.support import app

HOSTILE = "</script><img src=x onerror=alert(1)> [red]``` \x1b[2J ##[error]x %0A"


@pytest.fixture
def red(repo):
    app(
        repo,
        f"function f(a) {{\n  return a > 1; // {HOSTILE}\n}}\nconst b = f('😀') < 2;\nconst c = 3 > 1;\n",
        "a, b:c.ts",
    ).check()
    repo("approve", "app", "--scope", "c", "--reason", f"{HOSTILE}\n::error::injected")
    repo.edit(
        "allowlists/app.yaml",
        "entries:\n",
        "entries:\n  - "
        '{file: "x\\n::error::injected", line: "::error::injected", mutator: M, replacement: y, reason: why}\n',
    )
    repo.ids = [mutant["id"] for mutant in repo.check().survivors]
    return repo
