"""The part of a failed command's output that says why it failed."""

import re

_MOST_LINES = 15
_NOISE = re.compile(
    r"^\s+at .*(:\d+(:\d+)?\)?|\(.*\))( \{)?$"  # stack frames of Node.js and .NET
    r"|^\s*[⠀-⣿]"  # a spinner's frames
    r"|^[^a-zA-Z0-9]*$"  # rules, logos and blank lines
    r"|\bYN00(00|02|13|60): "  # Yarn's progress and warnings
    r"|^npm (warn|WARN|notice)|^npm (error|ERR!)( code \w+| A complete log.*|\s*\[-.*|\s*)$"
)
_USAGE = re.compile(r"^npm (error|ERR!) (Usage:|Clean install a project)")
# The first that matches any line wins, so that a warning with the word "error" in it does not hide the cause.
_CAUSES = (
    re.compile(r"^E   +\S|^\s*--- FAIL|^panic: |^\S+\.go:\d+:\d+: |\berror (CS|TS|NU|MSB|NETSDK)\d+"),
    re.compile(r"\bERROR DryRunExecutor\b"),  # StrykerJS names the failed tests here, and throws later
    re.compile(r"^\s*(\w+\.)*\w*(Error|Exception)( \[\w+\])?: |^\s*(error|fatal)(\[\w+\])?: |^\s*× |\bERR_[A-Z]"),
    re.compile(r"\b(ERROR|ERR|FAIL|FAILED)\b|^npm (error|ERR!)|^error |: error: "),
)


def failure_excerpt(lines: list[str]) -> list[str]:
    """From the first line that states an error; the last lines if there is none."""
    kept: list[str] = []
    for line in lines:
        if _USAGE.match(line):
            break
        if not _NOISE.search(line) and [line] != kept[-1:]:
            kept.append(line)
    for cause in _CAUSES:
        for index, line in enumerate(kept):
            if cause.search(line):
                return kept[index : index + _MOST_LINES]
    return kept[-_MOST_LINES:]
