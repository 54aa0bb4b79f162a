"""Keeping verdicts from run to run, and telling which of them a change may affect. docs/reuse.md has the rules."""
