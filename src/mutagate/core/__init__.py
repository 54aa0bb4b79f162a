"""Decisions about mutants and allowlist entries, with no I/O and no clock.

Private: it may change in any release.
"""
