"""Reports that tools wrote for other people's projects. They embed that source, so they are not kept in this one."""

import csv
import json
import os
import re
from collections import Counter

import pytest

from mutagate.adapters.elements import STATUSES
from tests.support import SHARED

FOLDER = SHARED / "reports"
ERRORS = {"net-2019-elements-windows.json": "unknown status", "net-2026-baseline-macos.json": "`since` filter"}


@pytest.mark.skipif(not FOLDER.is_dir(), reason="the public reports are not beside the checkout")
def test_each_public_report_gives_its_counts(repo):
    with (FOLDER / "index.tsv").open() as index:
        rows = {row["file"]: row for row in csv.DictReader(index, delimiter="\t")}
    paths = sorted((FOLDER / "schema").iterdir())
    assert paths
    for path in paths:
        report = json.loads(path.read_bytes())
        root = (report.get("projectRoot") or "").replace("\\", "/")
        for key, file in report["files"].items():
            name = key.replace("\\", "/")
            repo.write(
                f"{path.stem}/{os.path.relpath(name, root) if re.match('/|.:', name) else name}",
                file["source"].encode(),
            )
        repo.gate(path.stem, tool="report", path=path.stem)
        gate = repo.judged("check", path.stem, "--report", path)
        if path.name in ERRORS:
            assert (gate.code, ERRORS[path.name] in gate["reason"]) == (2, True)
            continue
        expected = {
            STATUSES[name]: int(count) for name, count in re.findall(r"(\w+)=(\d+)", rows[path.name]["statuses"])
        }
        assert (gate.code, Counter(gate.statuses.values())) == (1, expected), path.name
        repo.approve_all(name=path.stem)
        assert repo.judged("check", path.stem, "--report", path).code == 0
