"""Turning runs of tests into verdicts. Engines execute; what counts as a kill is decided here and nowhere else.

Private: it may change in any release.
"""
