"""Listing, tracing and running mutants ourselves. An engine reports how a trial ended, and never names a verdict.

Private: it may change in any release.
"""
