"""`python -m mutagate`."""

import sys

from mutagate.cli import main

sys.exit(main())
