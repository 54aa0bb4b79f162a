"""What edition 3 would show of full runs of edition 2: how many findings, and whether a proof fits a kill.

Each repository must hold the result of such a run. Nothing is tested again.
"""

import argparse
import random
import time
from collections import Counter
from pathlib import Path

from msgspec import structs

from mutagate.actions.load import load_ports
from mutagate.actions.stored_result import StoredResult
from mutagate.allowlist.reader import read_allowlist
from mutagate.core.mutant import TESTED, ToolResult
from mutagate.mutation.gate_result import gate_record
from mutagate.mutation.ignoring import IgnoreRules
from mutagate.mutation.plan import FULL_RUN
from mutagate.project.port import Port
from mutagate.project.workspace import Workspace
from mutagate.record.convert import restore_mutants
from mutagate.record.schema import MutantRecord
from mutagate.render import labels
from mutagate.render.findings import findings_of


def described(mutant: MutantRecord, port: Port) -> str:
    line = port.checkout[mutant.file].lines[mutant.line - 1].strip()
    return f"{Path(mutant.file).name}:{mutant.line} {mutant.scope} | {line[:110]} | {labels.change(mutant)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, nargs="+")
    parser.add_argument("--findings", type=int, default=0, help="print a sample of so many findings, to be labelled")
    parser.add_argument("--ignored", type=int, default=0, help="print a sample of so many ignored mutants")
    options = parser.parse_args()
    totals: Counter[str] = Counter()
    findings, ignored = [], []
    for repository in options.repositories:
        for old_port in load_ports(Workspace(repository.resolve()), []):
            old = StoredResult(old_port).record
            mutants = restore_mutants(old_port.checkout, old).mutants
            gate = structs.replace(old_port.gate, edition=3)
            port = Port(old_port.workspace, old_port.name, gate, old_port.generated)
            started = time.process_time()
            new = gate_record(port, FULL_RUN, ToolResult(mutants, old.left_out), read_allowlist(port), strict=False)
            counts = Counter(survivors=len(old.survivors), findings=new.counts["findings"])
            counts.update({rule.name: rule.mutants for rule in new.built_in_rules})
            rules = IgnoreRules(port)
            for mutant in filter(lambda mutant: mutant.status in TESTED, mutants):
                rule = rules.built_in_rule_for(mutant)
                counts["tested"] += 1
                if rule and rule.kind == "proof" and mutant.status != "survived":
                    counts["refuted proofs"] += 1
                    print(f"  {rule.name} fits a kill at {port.checkout[mutant.file].location(mutant.start)}")
            print(f"{repository.name} ({time.process_time() - started:.1f} s): {dict(counts)}")
            totals.update(counts)
            findings += [f"{described(item.first, port)} (+{len(item.others)})" for item in findings_of(new)]
            ignored += [
                f"{item.rule or item.detail} {described(item, port)}"
                for item in new.mutants
                if item.status == "ignored"
            ]
    print(f"All: {dict(totals)}; {totals['findings'] / totals['survivors']:.0%} as many findings as survivors")
    for items, size in ((findings, options.findings), (ignored, options.ignored)):
        for number, index in enumerate(sorted(random.Random(0).sample(range(len(items)), min(size, len(items)))), 1):
            print(number, items[index])


if __name__ == "__main__":
    main()
