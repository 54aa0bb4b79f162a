"""mutagate's own way to test Python mutants. docs/python.md describes it; plugins/ has its other half."""
