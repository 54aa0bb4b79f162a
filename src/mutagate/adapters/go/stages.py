"""Which tests a switched mutant meets, and in what order. Each stage is one run of the test binary."""

from collections import Counter

from mutagate.adapters.go.baseline import SuiteBaseline

_START_SECONDS = 0.01  # below this, the time of a test is mostly that of starting the binary
_LEAST_STAGE_SECONDS = 0.05


def stages_for(baseline: SuiteBaseline, site: int, kills: Counter[str]) -> list[list[str]]:
    """`kills` counts those of each test in the mutant's function."""

    def cost_of_a_kill(test: str) -> tuple[float, int]:
        alone = baseline.alone[test]
        return max(alone.outcome.seconds, _START_SECONDS) / (1 + 4 * kills[test]), len(alone.sites)

    covering = [test for test in baseline.covering(site) if test not in baseline.needs_company]
    ranked = sorted(covering, key=cost_of_a_kill)
    stages = [ranked[:1]] if ranked else []
    if not baseline.is_quick:
        stages += _grouped(baseline, ranked[1:])
    # State may pass from one test to the next. In a slow suite, that is left to the confirmation of survivors.
    if baseline.is_quick or baseline.needs_company or not ranked:
        stages.append(baseline.tests)
    return stages


def _grouped(baseline: SuiteBaseline, tests: list[str]) -> list[list[str]]:
    """Cheap tests share a process. Each group takes about as long as all before it."""
    groups: list[list[str]] = []
    total = limit = 0.0
    for test in tests:
        seconds = baseline.alone[test].outcome.seconds
        if not groups or total + seconds > limit:
            groups.append([])
            limit = 2 * total + _LEAST_STAGE_SECONDS
        groups[-1].append(test)
        total += seconds
    return groups
