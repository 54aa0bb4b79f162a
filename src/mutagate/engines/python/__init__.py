"""Running mutants of Python code in forks of pytest."""
