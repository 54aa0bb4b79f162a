"""Deciding which mutants are worth a person's time: noise, proofs of equivalence, and findings.

All of it goes by the syntax of one file, and does no I/O.

Private: it may change in any release.
"""
