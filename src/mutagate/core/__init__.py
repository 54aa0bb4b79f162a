"""Decisions about mutants and allowlist entries, with no I/O and no clock."""
