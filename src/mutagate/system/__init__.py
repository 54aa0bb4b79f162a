"""Talking to the operating system, git and file formats. Nothing here knows of mutants.

Private: it may change in any release.
"""
