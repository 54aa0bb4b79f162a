"""mutagate, with its Python runner held to the mutants that a JSON file names: only_named_mutants.py FILE run ..."""

import json
import sys
from pathlib import Path

from mutagate.adapters.mutmut import own_runner
from mutagate.cli import main

names = set(json.loads(Path(sys.argv[1]).read_text()))
all_mutants = own_runner.cached_mutants
own_runner.cached_mutants = lambda *arguments: [item for item in all_mutants(*arguments) if item.mutant.name in names]
sys.exit(main(sys.argv[2:]))
